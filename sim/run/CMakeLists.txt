taro_module(run taro_replay taro_frontend taro_yosys)
