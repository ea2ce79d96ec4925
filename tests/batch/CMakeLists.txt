# These tests see only the public headers and the shared library.
add_compile_definitions(DESIGNS="${CMAKE_CURRENT_SOURCE_DIR}")
taro_unit_tests(batch taro gpu_presence Threads::Threads)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME batch_examples COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py)
set_tests_properties(batch_examples PROPERTIES TIMEOUT 300
  ENVIRONMENT "TARO_BUILD=${PROJECT_BINARY_DIR};TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache")
