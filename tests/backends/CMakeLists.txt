# Each test compares one back end, which its argument names, with the reference interpreter.
add_library(backends_support STATIC lockstep.c subject.c)
target_link_libraries(backends_support PUBLIC netlist_support taro_cpu taro_gpu gpu_presence)

foreach(name operators netlists)
  add_executable(test_backends_${name} test_${name}.c)
  target_link_libraries(test_backends_${name} PRIVATE backends_support)
  foreach(backend cpu cpu_sliced cpu_scalar gpu gpu_sliced)
    add_test(NAME backends_${name}_${backend} COMMAND test_backends_${name} ${backend})
    set_tests_properties(backends_${name}_${backend} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
      ENVIRONMENT TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endforeach()
endforeach()

# As under a display's watchdog, with a deadline so near that it stops lanes after any step.
foreach(backend gpu gpu_sliced)
  add_test(NAME backends_netlists_${backend}_deadline COMMAND test_backends_netlists ${backend})
  set_tests_properties(backends_netlists_${backend}_deadline PROPERTIES TIMEOUT 600
    SKIP_RETURN_CODE 77
    ENVIRONMENT "TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache;TARO_LAUNCH_MS=0.005")
endforeach()
