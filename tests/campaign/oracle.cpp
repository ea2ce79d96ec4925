// Usage: oracle CHOICE CYCLE LIMIT. Runs a wrapper of oracle.py, and prints how it ended.
#include <cstdio>
#include <cstdlib>

#include "Voracle.h"

int main(int argc, char **argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.fatalOnError(false);
  Voracle top(&context);
  top.choice = std::atoi(argv[1]);
  long flipped = std::atol(argv[2]), limit = std::atol(argv[3]);
  for (long cycle = 0; cycle < limit && !context.gotFinish(); cycle++) {
    top.cycle = cycle;
    top.clk = top.inject = top.sample = 0;
    top.eval();
    top.clk = 1;
    top.eval();
    top.inject = cycle == flipped;
    top.eval();
    top.sample = 1;
    top.eval();
  }
  std::printf("@@%s", context.gotError() ? "fail" : context.gotFinish() ? "pass" : "limit");
  return 0;
}
