taro_module(yosys taro_netlist)
