# The rule for skipping tests that need a GPU, and taro-sim on mocks of GPUs that few machines have.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(gpu_presence STATIC presence.c)
target_include_directories(gpu_presence PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gpu_presence PUBLIC ${CMAKE_DL_LIBS})

add_library(mock_node SHARED mock_node.c mock_node_rest.c)
target_include_directories(mock_node PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_node PRIVATE taro_interp)
set_target_properties(mock_node PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

set(environment TARO_BUILD=${PROJECT_BINARY_DIR} TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)

foreach(name launches skipping toolkits)
  add_test(NAME gpu_${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(gpu_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
