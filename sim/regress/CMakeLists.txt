taro_module(regress taro_netlist dep::elf dep::yajl dep::zlib)
