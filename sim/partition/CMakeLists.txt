taro_module(partition taro_slice)
