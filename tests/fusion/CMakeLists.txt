taro_unit_tests(fusion taro_cpu taro_gpu gpu_presence netlist_support)

# Every kind of kernel again, with the oldest NVRTC that is supported and no nvJitLink.
set(old_nvrtc ${PROJECT_SOURCE_DIR}/.deps/nvrtc-12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12)
if(EXISTS ${old_nvrtc})
  set(test_environment TARO_NVRTC=${old_nvrtc} TARO_NVJITLINK=/dev/null)
  taro_test(fusion_source_cuda12 test_fusion_source)
  set_tests_properties(fusion_source_cuda12 PROPERTIES DEPENDS fusion_source
    FAIL_REGULAR_EXPRESSION SKIPPED)
endif()
