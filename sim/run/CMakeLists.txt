taro_module(run taro_replay taro_host taro_frontend taro_yosys)
