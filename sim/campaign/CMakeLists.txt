taro_module(campaign taro_run)
taro_subfolders(campaign report)
