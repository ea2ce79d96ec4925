# The rule for skipping tests that need a GPU, and taro-sim on mocks of GPUs that few machines have.
add_library(gpu_presence STATIC presence.c)
target_include_directories(gpu_presence PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gpu_presence PUBLIC ${CMAKE_DL_LIBS})

add_library(mock_node SHARED mock_node.c mock_rest.c)
target_include_directories(mock_node PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_node PRIVATE taro_interp)
set_target_properties(mock_node PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_library(mock_nvrtc SHARED mock_nvrtc.c)

set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
taro_python_tests(gpu)
