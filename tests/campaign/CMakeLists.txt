# Campaigns of faults and mutants, beside Verilator.
set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/regress)
taro_python_tests(campaign)
