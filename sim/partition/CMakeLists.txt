taro_module(partition taro_step)
