taro_module(host taro_engine)
