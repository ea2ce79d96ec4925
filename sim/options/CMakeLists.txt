taro_module(options taro_netlist)
