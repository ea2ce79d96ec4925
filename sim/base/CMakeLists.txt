taro_module(base dep::cjson dep::stb dep::xxhash dep::zlib)
