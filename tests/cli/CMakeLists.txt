# The command line, as users meet it.
file(GLOB benches CONFIGURE_DEPENDS benches/*.c)
foreach(source ${benches} ${PROJECT_SOURCE_DIR}/netlists/speck/bench.c)
  get_filename_component(stem ${source} NAME_WE)
  add_library(cli_bench_${stem} MODULE ${source})
  target_include_directories(cli_bench_${stem} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(cli_bench_${stem} PROPERTIES PREFIX "" OUTPUT_NAME ${stem})
endforeach()

add_library(failing_gpu SHARED failing_gpu.c failing_gpu_rest.c)
target_include_directories(failing_gpu PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(failing_gpu PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/failing_gpu)

taro_python_tests(cli)
