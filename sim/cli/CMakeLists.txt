file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(taro-sim ${sources})
target_link_libraries(taro-sim PRIVATE taro_campaign taro_verilator)
set_target_properties(taro-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
