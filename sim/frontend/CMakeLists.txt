taro_module(frontend taro_netlist dep::yajl dep::cjson dep::xxhash dep::zlib Threads::Threads m)
file(GLOB rewriting CONFIGURE_DEPENDS rewrite/*.c)
target_sources(taro_frontend PRIVATE ${rewriting})
taro_embed(rewrite/rewrite.c sim/frontend/rewrite/marks.sv)
