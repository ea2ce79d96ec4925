taro_module(interp taro_netlist dep::elf)
