// Shakes the inputs of domains.sv by the seed, and prints a sum of what it has seen.
#include <Vdomains.h>
#include <Vdomains__Dpi.h>

#include <random>

int twist(int value) {
  return value ^ 0x5a5a;
}

int main(int, char **argv) {
  std::mt19937 draw(atoi(argv[1]));
  Vdomains top;
  uint32_t sum = 0;
  top.data = 1;
  for (int i = 0; i < 400; i++) {
    top.eval();
    sum = sum * 31 + (top.rising ^ top.falling ^ top.gated ^ top.awaited ^ top.through);
    top.contextp()->timeInc(1);
    switch (draw() % 8) {
    case 0:
      top.rst = draw() % 8 == 0;
      break;
    case 1:
      top.other ^= 1;
      break;
    case 2:
    case 3:
      top.data = draw();
      top.enable = draw() % 2;
      break;
    default:
      top.clk ^= 1;
    }
  }
  printf("%08x\n", sum);
}
