find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME random_designs COMMAND Python3::Interpreter -B
  ${CMAKE_CURRENT_SOURCE_DIR}/compare_designs.py ${PROJECT_BINARY_DIR}/taro-sim --count 20)
set_tests_properties(random_designs PROPERTIES TIMEOUT 600
  ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
