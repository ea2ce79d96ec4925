taro_module(solve taro_netlist dep::picosat)
taro_subfolders(solve bits host device)
# A fused multiply-add would round differently, and give other tables on another machine.
target_compile_options(taro_solve PRIVATE -ffp-contract=off)
