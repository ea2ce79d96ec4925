/* Stands for verilated_vcd_c.h and verilated_fst_c.h. Neither side writes a harness's waves while
 * it is compared or timed. */
#ifndef TARO_VERILATOR_WITNESS_WAVES_H
#define TARO_VERILATOR_WITNESS_WAVES_H

#include "verilated_trace.h"

inline void taro_trace_open(const char *, bool, const char *) {}
inline void taro_trace_dump(uint64_t) {}
inline void taro_trace_close() {}

#include "taro_trace.h"

#endif
