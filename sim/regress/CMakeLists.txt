taro_module(regress taro_stimulus dep::yajl dep::zlib)
taro_subfolders(regress report)
