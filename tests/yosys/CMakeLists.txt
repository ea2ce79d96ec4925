find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME yosys COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_yosys.py)
set_tests_properties(yosys PROPERTIES TIMEOUT 300
  ENVIRONMENT "TARO_SIM=${PROJECT_BINARY_DIR}/taro-sim;TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache")
