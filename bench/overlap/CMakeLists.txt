add_library(overlap_bench MODULE bench.c)
target_include_directories(overlap_bench PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(overlap_bench PRIVATE -O3)
set_target_properties(overlap_bench PROPERTIES PREFIX "" OUTPUT_NAME overlap)
