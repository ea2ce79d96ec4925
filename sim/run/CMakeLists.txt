taro_module(run taro_frontend taro_yosys taro_cpu taro_gpu taro_regress taro_taskgraph taro_waves ${CMAKE_DL_LIBS})
taro_subfolders(run ../options ../bind ../engine ../stimulus ../replay)
