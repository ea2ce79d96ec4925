taro_module(verilator taro_run taro_frontend dep::cjson dep::xxhash)
taro_embed(build.c sim/verilator/harness/harness.cpp sim/verilator/harness/dut.h
  sim/verilator/harness/lane.h sim/verilator/harness/peak.h sim/verilator/harness/postponed.h
  sim/verilator/harness/alone.h sim/verilator/harness/files.h sim/verilator/harness/solver.h
  sim/verilator/harness/solutions.h sim/verilator/harness/turns.h
  sim/verilator/harness/trace.h sim/verilator/harness/test.h sim/netlist/mix.h
  sim/engine/signature.h)
taro_subfolders(verilator rules witness)
taro_embed(witness/main_build.c sim/verilator/witness/witness.cpp sim/verilator/witness/hooks.h
  sim/verilator/witness/waves.h)
taro_embed(rules/rules.c sim/verilator/rules/declarations.sv sim/verilator/rules/solutions.sv)

# A cached model is stale once any rule that rewrites its sources has changed.
file(GLOB rewriting CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  rules/* ../frontend/rewrite/* glue.c scheduler.c verilate.c)
set(sums ${CMAKE_CURRENT_BINARY_DIR}/rules.sums)
add_custom_command(OUTPUT ${sums} COMMAND ${CMAKE_COMMAND} -E sha256sum ${rewriting} > ${sums}
  DEPENDS ${rewriting} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
set_source_files_properties(rules/identity.c PROPERTIES
  OBJECT_DEPENDS ${sums} COMPILE_DEFINITIONS EMBED_ROOT="${CMAKE_CURRENT_BINARY_DIR}")
