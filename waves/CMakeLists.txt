taro_module(waves taro_base)
