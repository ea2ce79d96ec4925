taro_unit_tests(netlist taro_interp)
