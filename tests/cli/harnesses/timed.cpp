// Follows the delays of timed.sv. With an argument that is no plusarg, it skips one.
#include "obj_dir/Vtimed.h"
#include "verilated.h"

int main(int argc, char **argv) {
  Vtimed top;
  VerilatedContext *context = top.contextp();
  top.step = 3;
  for (top.eval(); !context->gotFinish() && top.eventsPending(); top.eval())
    context->time(top.nextTimeSlot() + (argc > 1 && *argv[1] != '+'));
  printf("ended at %d, in units of 1e%d\n", static_cast<int>(context->time()),
         context->timeprecision());
}
