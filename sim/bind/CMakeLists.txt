taro_module(bind taro_options taro_backend taro_waves)
