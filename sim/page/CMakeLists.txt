taro_module(page taro_base dep::deflate)
file(GLOB web CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} web/*)
taro_embed(page.c ${web})
