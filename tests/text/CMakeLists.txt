taro_unit_tests(text taro_text netlist_support)
