# libtaro.so: the modules that define what include/taro declares, and all that they need.
add_library(taro SHARED $<TARGET_OBJECTS:taro_run> $<TARGET_OBJECTS:taro_regress> $<TARGET_OBJECTS:taro_options>
  $<TARGET_OBJECTS:taro_campaign> $<TARGET_OBJECTS:taro_batch>
  $<TARGET_OBJECTS:taro_verilator> $<TARGET_OBJECTS:taro_taskgraph>
  $<TARGET_OBJECTS:taro_taskgraph_cuda>)
target_link_libraries(taro PRIVATE taro_batch taro_campaign taro_verilator)
target_include_directories(taro INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(taro PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(taro PROPERTIES LINK_DEPENDS ${exports} LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
