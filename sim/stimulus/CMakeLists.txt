taro_module(stimulus taro_engine ${CMAKE_DL_LIBS})
