# Regressions, through the command line.
set(unpacked ${PROJECT_SOURCE_DIR}/.deps/debian/usr/lib/python3/dist-packages)
set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${unpacked})
taro_python_tests(regress)
