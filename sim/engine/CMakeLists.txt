taro_module(engine taro_bind taro_cpu taro_gpu)
taro_subfolders(engine procedures)
