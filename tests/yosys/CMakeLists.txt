set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
taro_test(yosys Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_yosys.py)
