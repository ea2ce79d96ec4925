# Each test compares one back end, which its argument names, with the reference interpreter.
add_library(backends_support STATIC lockstep.c subject.c)
target_link_libraries(backends_support PUBLIC netlist_support taro_cpu taro_gpu gpu_presence)

foreach(name operators netlists)
  add_executable(test_backends_${name} test_${name}.c)
  target_link_libraries(test_backends_${name} PRIVATE backends_support)
  foreach(backend cpu cpu_sliced cpu_scalar cpu_flat gpu gpu_sliced)
    taro_test(backends_${name}_${backend} test_backends_${name} ${backend})
  endforeach()
endforeach()

add_executable(test_backends_tilings test_tilings.c)
target_link_libraries(test_backends_tilings PRIVATE backends_support)
taro_test(backends_tilings test_backends_tilings)

# A change of tier at every launch, and the flat program on the rows of a single lane.
foreach(backend cpu_tiers cpu_tiers_sliced cpu_flat_scalar)
  taro_test(backends_netlists_${backend} test_backends_netlists ${backend})
endforeach()

# As under a display's watchdog, with a deadline so near that it stops lanes after any step.
set(test_environment TARO_LAUNCH_MS=0.005)
foreach(backend gpu gpu_sliced)
  taro_test(backends_netlists_${backend}_deadline test_backends_netlists ${backend})
endforeach()
