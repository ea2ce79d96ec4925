taro_module(frontend taro_netlist dep::yajl dep::cjson dep::xxhash dep::zlib Threads::Threads m)
file(GLOB phases CONFIGURE_DEPENDS rewrite/*.c tree/*.c draft/*.c execute/*.c process/*.c builtin/*.c)
target_sources(taro_frontend PRIVATE ${phases})
taro_embed(rewrite/rewrite.c sim/frontend/rewrite/marks.sv)
