# Regressions, through the command line. Each test_*.py is one test of ctest's.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(unpacked ${PROJECT_SOURCE_DIR}/.deps/debian/usr/lib/python3/dist-packages)
set(environment TARO_BUILD=${PROJECT_BINARY_DIR} TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${unpacked})

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(stem ${source} NAME_WE)
  string(REGEX REPLACE "^test" regress name ${stem})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${source})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment}")
endforeach()
