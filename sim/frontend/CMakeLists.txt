taro_module(frontend taro_netlist dep::yajl dep::cjson dep::xxhash dep::zlib Threads::Threads m)
