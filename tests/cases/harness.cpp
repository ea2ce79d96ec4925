// Runs Verilator's model of a case. If it has an input `clk`, that is taro-sim's default clock.
#include "Vtb.h"

// Verilator's own also prints a line, and exits at a second $finish.
void vl_finish(const char *, int, const char *) {
  Verilated::threadContextp()->gotFinish(true);
}

static void simulate(VerilatedContext &context, auto &tb) {
  for (tb.eval(); !context.gotFinish(); tb.eval()) {
    uint64_t next = tb.eventsPending() ? tb.nextTimeSlot() : UINT64_MAX;
    if constexpr (requires { tb.clk; }) {
      next = std::min(next, context.time() / 5 * 5 + 5);
      tb.clk = next / 5 % 2;
    }
    if (next == UINT64_MAX)
      break;
    context.time(next);
  }
  tb.final();
}

int main() {
  VerilatedContext context;
  context.threads(1);
  Vtb tb(&context, "");
  simulate(context, tb);
}
