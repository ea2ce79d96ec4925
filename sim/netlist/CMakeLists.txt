taro_module(netlist taro_base dep::cjson dep::gmp m)
