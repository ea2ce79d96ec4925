taro_module(netlist taro_base dep::cjson dep::libgmp m)
taro_subfolders(netlist file host variation)
