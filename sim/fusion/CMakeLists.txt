taro_module(fusion taro_backend)
file(GLOB kernel_texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernel/*)
taro_embed(source.c ${kernel_texts} sim/backend/abi.h sim/backend/pages.h)
