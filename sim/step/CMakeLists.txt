taro_module(step taro_netlist)
