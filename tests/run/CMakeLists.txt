taro_unit_tests(run taro_run gpu_presence)
