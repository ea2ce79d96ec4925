taro_unit_tests(fusion taro_cpu taro_gpu)
