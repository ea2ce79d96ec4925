taro_module(cpu taro_fusion ${CMAKE_DL_LIBS})
