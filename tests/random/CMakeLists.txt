set(compare Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_designs.py
  ${PROJECT_BINARY_DIR}/taro-sim)
taro_test(random_clocked ${compare} --count 20)
taro_test(random_timed ${compare} --count 6 --timed)
