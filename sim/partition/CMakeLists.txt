taro_module(partition taro_slice)
taro_subfolders(partition word sliced)
