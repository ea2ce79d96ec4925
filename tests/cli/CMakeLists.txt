# The command line, as users meet it. Each test_*.py is one test of ctest's.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB benches CONFIGURE_DEPENDS benches/*.c)
foreach(source ${benches} ${PROJECT_SOURCE_DIR}/netlists/speck/bench.c)
  get_filename_component(stem ${source} NAME_WE)
  add_library(cli_bench_${stem} MODULE ${source})
  target_include_directories(cli_bench_${stem} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(cli_bench_${stem} PROPERTIES PREFIX "" OUTPUT_NAME ${stem})
endforeach()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(stem ${source} NAME_WE)
  string(REGEX REPLACE "^test" cli name ${stem})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${source})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "TARO_BUILD=${PROJECT_BINARY_DIR};TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache")
endforeach()
