# The command line, as users meet it.
file(GLOB benches CONFIGURE_DEPENDS benches/*.c)
foreach(source ${benches} ${PROJECT_SOURCE_DIR}/netlists/speck/bench.c)
  get_filename_component(stem ${source} NAME_WE)
  add_library(cli_bench_${stem} MODULE ${source})
  target_include_directories(cli_bench_${stem} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(cli_bench_${stem} PROPERTIES PREFIX "" OUTPUT_NAME ${stem})
endforeach()

taro_python_tests(cli)
