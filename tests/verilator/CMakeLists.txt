taro_python_tests(verilator)
# The tests share a cache, so Verilator's runtime is compiled once: by the first, for which the
# others wait.
set_tests_properties(verilator_compare verilator_bench verilator_socs verilator_cores verilator_signals
  verilator_departures verilator_host_code verilator_harness verilator_classes
  PROPERTIES DEPENDS verilator_examples)

# taro-sim compiles this example itself. It is here for the warnings, and for clang-tidy.
add_library(lockstep_model OBJECT ${PROJECT_SOURCE_DIR}/netlists/lockstep/model.c)
target_include_directories(lockstep_model PRIVATE ${PROJECT_SOURCE_DIR}/sim/dpi/include)
