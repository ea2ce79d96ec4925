find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(compare Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_designs.py
  ${PROJECT_BINARY_DIR}/taro-sim)
add_test(NAME random_clocked COMMAND ${compare} --count 20)
add_test(NAME random_timed COMMAND ${compare} --count 6 --timed)
set_tests_properties(random_clocked random_timed PROPERTIES TIMEOUT 600
  ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
