# Installations, packages and the manual, as a new user meets them.
set(test_environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/gpu
    CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND})
taro_python_tests(install)
# The README's scripts run the build again. Its comparisons find Verilator's runtime compiled.
set_tests_properties(install_manual install_packages PROPERTIES RESOURCE_LOCK build
  DEPENDS verilator_examples)
