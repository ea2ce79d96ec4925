taro_unit_tests(fusion taro_cpu taro_gpu gpu_presence)

# Every kind of kernel again, with the oldest NVRTC that is supported and no nvJitLink.
set(old_nvrtc ${PROJECT_SOURCE_DIR}/.deps/nvrtc-12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12)
if(EXISTS ${old_nvrtc})
  set(environment TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache TARO_NVRTC=${old_nvrtc}
      TARO_NVJITLINK=/dev/null)
  add_test(NAME fusion_source_cuda12 COMMAND test_fusion_source)
  set_tests_properties(fusion_source_cuda12 PROPERTIES TIMEOUT 300 DEPENDS fusion_source
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION SKIPPED)
endif()
