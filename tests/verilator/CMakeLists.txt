taro_python_tests(verilator)
# The tests share a cache, so Verilator's runtime is compiled once: by the first, for which the
# others wait.
set_tests_properties(verilator_compare verilator_bench verilator_socs verilator_cores verilator_signals
  verilator_departures PROPERTIES DEPENDS verilator_examples)
