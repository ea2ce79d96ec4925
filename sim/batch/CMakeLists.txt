taro_module(batch taro_run)
