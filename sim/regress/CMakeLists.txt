taro_module(regress taro_interp dep::elf dep::yajl dep::zlib)
