add_compile_definitions(DESIGNS="${CMAKE_CURRENT_SOURCE_DIR}/designs")
taro_unit_tests(mutate taro_verilator)
