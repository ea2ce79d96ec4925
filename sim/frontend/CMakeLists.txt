taro_module(frontend taro_dpi taro_solve dep::yajl dep::cjson dep::xxhash dep::zlib Threads::Threads m)
taro_subfolders(frontend mutate rewrite tree draft execute process clock builtin objects constraint covergroup host tabulate)
taro_embed(rewrite/rewrite.c sim/frontend/rewrite/marks.sv)
