// An ordinary Verilator harness. It checks 20 random divisions, drawn from +seed=N.
#include <random>

#include "Vdivider.h"
#include "verilated.h"

int main(int argc, char **argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  const std::string seed = context.commandArgsPlusMatch("seed=");
  std::mt19937 draw(seed.empty() ? 1 : std::stoul(seed.substr(strlen("+seed="))));
  Vdivider top{&context};
  const auto tick = [&] {
    for (const int level : {0, 1}) {
      top.clk = level;
      top.eval();
      context.timeInc(5);
    }
  };

  top.rst = 1;
  tick();
  top.rst = 0;
  for (int i = 0; i < 20; i++) {
    const unsigned dividend = draw() % 65536, divisor = 1 + draw() % 65535;
    top.dividend = dividend;
    top.divisor = divisor;
    top.start = 1;
    tick();
    top.start = 0;
    while (top.busy)
      tick();
    if (top.quotient != dividend / divisor || top.remainder != dividend % divisor) {
      printf("%u / %u gave %u, remainder %u\n", dividend, divisor, top.quotient, top.remainder);
      return 1;
    }
  }
  top.final();
  puts("20 divisions are right");
  return 0;
}
