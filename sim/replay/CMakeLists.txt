taro_module(replay taro_regress)
