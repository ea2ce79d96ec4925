taro_module(regress taro_run dep::yajl dep::zlib)
taro_subfolders(regress report)
