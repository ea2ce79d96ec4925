taro_module(taskgraph dep::boost_context Threads::Threads)
