#include "sim/dpi/carried.h"

#include "sim/base/embed.h"

EMBED(dpi_abi_h, "sim/dpi/runtime/abi.h");
EMBED(dpi_channel_h, "sim/dpi/runtime/channel.h");
EMBED(dpi_state_h, "sim/dpi/runtime/state.h");
EMBED(dpi_runtime_h, "sim/dpi/runtime/runtime.h");
EMBED(dpi_library_ld, "sim/dpi/runtime/library.ld");
EMBED(dpi_svdpi_h, "sim/dpi/include/svdpi.h");
EMBED(dpi_vpi_user_h, "sim/dpi/include/vpi_user.h");
EMBED(dpi_sv_vpi_user_h, "sim/dpi/include/sv_vpi_user.h");
EMBED(dpi_verilated_h, "sim/dpi/include/verilated.hpp");
EMBED(dpi_arrays_c, "sim/dpi/runtime/arrays.c");
EMBED(dpi_calls_c, "sim/dpi/runtime/calls.c");
EMBED(dpi_context_c, "sim/dpi/runtime/context.c");
EMBED(dpi_failures_c, "sim/dpi/runtime/failures.c");
EMBED(dpi_files_c, "sim/dpi/runtime/files.c");
EMBED(dpi_heap_c, "sim/dpi/runtime/heap.c");
EMBED(dpi_library_c, "sim/dpi/runtime/library.c");
EMBED(dpi_options_c, "sim/dpi/runtime/options.c");
EMBED(dpi_statics_c, "sim/dpi/runtime/statics.c");
EMBED(dpi_streams_c, "sim/dpi/runtime/streams.c");
EMBED(dpi_process_c, "sim/dpi/runtime/process.c");
EMBED(dpi_harness_rows_h, "sim/netlist/host/harness_rows.h");
EMBED(dpi_harness_h, "sim/dpi/runtime/harness.h");
EMBED(dpi_taro_harness_h, "sim/dpi/include/taro_harness.h");
EMBED(dpi_verilatedos_h, "sim/dpi/include/verilatedos.hpp");
EMBED(dpi_taro_context_h, "sim/dpi/include/taro_context.hpp");
EMBED(dpi_taro_model_h, "sim/dpi/include/taro_model.hpp");
EMBED(dpi_taro_trace_h, "sim/dpi/include/taro_trace.hpp");
EMBED(dpi_harness_c, "sim/dpi/runtime/harness.c");
EMBED(dpi_mirror_c, "sim/dpi/runtime/mirror.c");
EMBED(dpi_witness_c, "sim/dpi/runtime/witness.c");
EMBED(dpi_taro_witness_h, "sim/dpi/include/taro_witness.h");
EMBED(dpi_plain_c, "sim/dpi/runtime/plain.c");
EMBED(dpi_trace_c, "sim/dpi/runtime/trace.c");

const carried_file dpi_carried[] = {
    {"runtime/abi.h", dpi_abi_h, CARRIED_HEADER},
    {"runtime/channel.h", dpi_channel_h, CARRIED_HEADER},
    {"runtime/state.h", dpi_state_h, CARRIED_HEADER},
    {"runtime/runtime.h", dpi_runtime_h, CARRIED_HEADER},
    {"runtime/library.ld", dpi_library_ld, CARRIED_HEADER},
    {"include/svdpi.h", dpi_svdpi_h, CARRIED_HEADER},
    {"include/vpi_user.h", dpi_vpi_user_h, CARRIED_HEADER},
    {"include/sv_vpi_user.h", dpi_sv_vpi_user_h, CARRIED_HEADER},
    {"include/verilated.h", dpi_verilated_h, CARRIED_HEADER},
    {"runtime/arrays.c", dpi_arrays_c, CARRIED_IN_BOTH},
    {"runtime/calls.c", dpi_calls_c, CARRIED_IN_BOTH},
    {"runtime/context.c", dpi_context_c, CARRIED_IN_BOTH},
    {"runtime/failures.c", dpi_failures_c, CARRIED_IN_BOTH},
    {"runtime/files.c", dpi_files_c, CARRIED_IN_BOTH},
    {"runtime/heap.c", dpi_heap_c, CARRIED_IN_LIBRARY},
    {"runtime/library.c", dpi_library_c, CARRIED_IN_LIBRARY},
    {"runtime/options.c", dpi_options_c, CARRIED_IN_LIBRARY},
    {"runtime/statics.c", dpi_statics_c, CARRIED_IN_LIBRARY},
    {"runtime/streams.c", dpi_streams_c, CARRIED_IN_LIBRARY},
    {"runtime/process.c", dpi_process_c, CARRIED_IN_PROCESS},
    {"sim/netlist/host/harness_rows.h", dpi_harness_rows_h, CARRIED_HEADER},
    {"runtime/harness.h", dpi_harness_h, CARRIED_HEADER},
    {"include/taro_harness.h", dpi_taro_harness_h, CARRIED_HEADER},
    {"include/verilatedos.h", dpi_verilatedos_h, CARRIED_HEADER},
    {"include/taro_context.h", dpi_taro_context_h, CARRIED_HEADER},
    {"include/taro_model.h", dpi_taro_model_h, CARRIED_HEADER},
    {"include/taro_trace.h", dpi_taro_trace_h, CARRIED_HEADER},
    {"runtime/harness.c", dpi_harness_c, CARRIED_FOR_HARNESS},
    {"runtime/mirror.c", dpi_mirror_c, CARRIED_FOR_HARNESS},
    {"include/taro_witness.h", dpi_taro_witness_h, CARRIED_HEADER},
    {"runtime/witness.c", dpi_witness_c, CARRIED_FOR_HARNESS},
    {"runtime/plain.c", dpi_plain_c, CARRIED_FOR_HARNESS},
    {"runtime/trace.c", dpi_trace_c, CARRIED_FOR_HARNESS},
    {"include/verilated_cov.h", "#include \"verilated.h\"\n", CARRIED_HEADER},
    {"include/verilated_config.h", "#include \"verilated.h\"\n", CARRIED_HEADER},
    {"include/verilated_dpi.h", "#include \"verilated.h\"\n", CARRIED_HEADER},
    {"include/verilated_types.h", "#include \"verilated.h\"\n", CARRIED_HEADER},
    {0},
};
