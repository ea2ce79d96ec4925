taro_module(base dep::stb dep::xxhash dep::zlib)
