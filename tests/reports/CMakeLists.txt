# The results files of campaigns, and the HTML pages in a browser.
set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/regress)
taro_python_tests(reports)
taro_unit_tests(reports taro_campaign)
