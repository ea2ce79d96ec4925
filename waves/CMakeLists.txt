# libfstwriter, GTKWave's writer of FST, comes as source with Verilator.
find_program(TARO_VERILATOR verilator HINTS ${PROJECT_SOURCE_DIR}/.deps/verilator/bin REQUIRED)
execute_process(COMMAND ${TARO_VERILATOR} --getenv VERILATOR_ROOT OUTPUT_VARIABLE verilator_root
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(VERILATOR_ROOT ${verilator_root} PARENT_SCOPE)
set(fstcpp ${verilator_root}/include/fstcpp)
add_library(fstwriter STATIC ${fstcpp}/fstcpp_writer.cpp ${fstcpp}/fstcpp_variable_info.cpp)
target_include_directories(fstwriter SYSTEM PUBLIC ${verilator_root}/include)
target_compile_options(fstwriter PRIVATE -w)
target_link_libraries(fstwriter PUBLIC dep::lz4 dep::zlib)
target_link_options(fstwriter INTERFACE -static-libstdc++ -static-libgcc)

taro_module(waves taro_base taro_taskgraph fstwriter dep::deflate)
target_sources(taro_waves PRIVATE fst_library.cpp)
