taro_module(bind taro_dpi taro_text taro_options taro_backend taro_waves)
taro_subfolders(bind harness campaign)
