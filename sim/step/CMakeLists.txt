taro_module(step taro_netlist)
taro_subfolders(step events)
