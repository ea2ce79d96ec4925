taro_module(host taro_engine taro_dpi taro_solve ${CMAKE_DL_LIBS})
taro_subfolders(host code)
