taro_module(fusion taro_partition taro_interp taro_taskgraph)
file(GLOB kernel_texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernel/*)
taro_embed(source.c ${kernel_texts})
