# The CUDA awaiters, with the driver's table: a library that needs nothing of the simulator.
add_library(taro_taskgraph_cuda STATIC driver.c await/await.c await/pool.c)
target_link_libraries(taro_taskgraph_cuda PUBLIC taro_taskgraph ${CMAKE_DL_LIBS})

add_library(taro_gpu STATIC
  gpu_backend.c gpu_batch.c gpu_window.c lent_files.c link.c nvrtc.c probe.c target.c toolkit.c)
target_link_libraries(taro_gpu PUBLIC taro_fusion taro_taskgraph_cuda)
