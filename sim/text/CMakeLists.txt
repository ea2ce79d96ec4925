taro_module(text taro_netlist)
