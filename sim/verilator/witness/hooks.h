/* What a model under the user's own harness calls in witness.cpp. */
#ifndef TARO_VERILATOR_WITNESS_HOOKS_H
#define TARO_VERILATOR_WITNESS_HOOKS_H

#include "sim/dpi/include/taro_witness.h"

extern taro_witness *taro_own_witness;

[[noreturn]] void taro_stop();
void taro_begin_eval();
void taro_end_eval(uint64_t time, const taro_witnessed_port *ports);
int taro_printf(const char *format, ...);

/* All that a benchmark adds to an eval. */
inline void taro_count_cycle(bool clock) {
  static bool was_high;
  static uint64_t cycles;
  if (clock && !was_high && ++cycles == taro_own_witness->last_cycle)
    taro_stop();
  was_high = clock;
}

#ifdef TARO_IN_RUNTIME
#define VL_PRINTF taro_printf
/* witness.cpp has these two of VerilatedContext. */
#define trace taro_replaced_trace
#define statsPrintSummary taro_replaced_summary
#endif

#endif
