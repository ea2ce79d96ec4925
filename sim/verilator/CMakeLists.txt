taro_module(verilator taro_run taro_frontend dep::cjson dep::xxhash)
taro_embed(build.c sim/verilator/harness/harness.cpp sim/verilator/harness/dut.h
  sim/verilator/harness/lane.h sim/verilator/harness/peak.h
  sim/verilator/harness/trace.h sim/verilator/harness/test.h sim/netlist/mix.h
  sim/run/signature.h)
