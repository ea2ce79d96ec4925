taro_module(taskgraph dep::boost_context Threads::Threads)

add_executable(checksum_engine examples/checksum_engine.c)
target_link_libraries(checksum_engine PRIVATE taro_taskgraph)
