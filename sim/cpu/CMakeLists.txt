taro_module(cpu taro_netlist)
