find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Each file is one test. They share a cache, so that Verilator's runtime is compiled once: by the
# first, for which the others wait.
foreach(name examples compare bench socs cores signals departures)
  add_test(NAME verilator_${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(verilator_${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "TARO_CACHE=${PROJECT_BINARY_DIR}/test-cache;TARO_SIM=$<TARGET_FILE:taro-sim>")
endforeach()
set_tests_properties(verilator_compare verilator_bench verilator_socs verilator_cores verilator_signals
  verilator_departures PROPERTIES DEPENDS verilator_examples)
