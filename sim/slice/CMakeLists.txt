taro_module(slice taro_step)
