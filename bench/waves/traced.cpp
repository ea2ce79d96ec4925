/* Verilator alone, tracing one lane of a design with the ports clk, rst, seed and out.
 * Usage: PROGRAM FILE CYCLES RESET_CYCLES SEED */
#include <cstdio>
#include <cstdlib>

#include "Vmodel.h"
#if VM_TRACE_FST
#include "verilated_fst_c.h"
using Trace = VerilatedFstC;
#else
#include "verilated_vcd_c.h"
using Trace = VerilatedVcdC;
#endif

int main(int argc, char **argv) {
  if (argc != 5)
    return 2;
  VerilatedContext context;
  context.threads(1);
  context.traceEverOn(true);
  Vmodel model{&context, ""};
  Trace trace;
  model.trace(&trace, 0);
  trace.open(argv[1]);
  const uint64_t cycles = std::strtoull(argv[2], nullptr, 10);
  const uint64_t reset_cycles = std::strtoull(argv[3], nullptr, 10);
  model.seed = std::strtoul(argv[4], nullptr, 10);
  for (uint64_t point = 0; point < 2 * cycles; point++) {
    model.clk = point % 2;
    model.rst = point / 2 < reset_cycles;
    model.eval();
    trace.dump(point * HALF_PERIOD);
  }
  trace.close();
  std::printf("out=%08x\n", model.out);
}
