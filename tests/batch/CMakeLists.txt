# These tests see only the public headers and the shared library.
add_compile_definitions(DESIGNS="${CMAKE_CURRENT_SOURCE_DIR}")
taro_unit_tests(batch taro gpu_presence Threads::Threads)
taro_python_tests(batch)
