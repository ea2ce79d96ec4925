taro_unit_tests(taskgraph taro_taskgraph_cuda gpu_presence)

# The CUDA tests run on the GPU where there is one, and everywhere on a mock of the driver.
function(add_mock_driver target)
  add_library(${target} SHARED mock/driver.c mock/stream.c ../gpu/mock_rest.c)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE Threads::Threads)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target})
endfunction()

function(add_mock_test name mock)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120
    ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/${mock})
endfunction()

add_mock_driver(mock_cuda)
foreach(name taskgraph_cuda taskgraph_cuda_fault)
  add_dependencies(test_${name} mock_cuda)
  add_mock_test(${name}_mock mock_cuda test_${name})
endforeach()

add_test(NAME taskgraph_example COMMAND checksum_engine)
set_tests_properties(taskgraph_example PROPERTIES TIMEOUT 60)

# The stress test, with the library and the mock compiled again for each sanitizer.
file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/taskgraph/*.c
  ${PROJECT_SOURCE_DIR}/sim/gpu/driver.c ${PROJECT_SOURCE_DIR}/sim/gpu/await/*.c)
set(tsan_flags -fsanitize=thread)
set(asan_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
foreach(sanitizer tsan asan)
  set(program taskgraph_stress_${sanitizer})
  add_executable(${program} stress/stress.c gpu.c support.c ${library})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${program} PRIVATE dep::boost_context dep::cmocka Threads::Threads
    gpu_presence)
  add_mock_driver(mock_cuda_${sanitizer})
  add_dependencies(${program} mock_cuda_${sanitizer})
  foreach(target ${program} mock_cuda_${sanitizer})
    target_compile_options(${target} PRIVATE -O1 ${${sanitizer}_flags})
    target_link_options(${target} PRIVATE ${${sanitizer}_flags})
  endforeach()
  foreach(workers 1 2 16)
    add_mock_test(${program}_${workers} mock_cuda_${sanitizer} ${program} ${workers})
  endforeach()
endforeach()
