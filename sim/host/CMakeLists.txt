taro_module(host taro_engine taro_dpi ${CMAKE_DL_LIBS})
taro_subfolders(host code)
