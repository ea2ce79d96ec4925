taro_module(regress taro_stimulus taro_page dep::yajl dep::zlib)
taro_subfolders(regress report)
