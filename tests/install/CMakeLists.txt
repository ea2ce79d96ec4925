# Installations, packages and the manual, as a new user meets them.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(environment TARO_BUILD=${PROJECT_BINARY_DIR} TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/gpu
    CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND})

foreach(name doctor help links manual packages)
  add_test(NAME install_${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(install_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
# The README's scripts run the build again. Its comparisons find Verilator's runtime compiled.
set_tests_properties(install_manual install_packages PROPERTIES RESOURCE_LOCK build
  DEPENDS verilator_examples)
