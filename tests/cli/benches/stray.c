/* Fails a lane by a cycle that it counts from the start of the run, and not of the window. */
#include "taro/testbench.h"

static void check(const taro_window *w) {
  if (w->first_cycle)
    w->fail(w, 0, (uint32_t)w->first_cycle, "late");
}

const taro_testbench taro_bench = {.version = TARO_TESTBENCH_VERSION, .check = check};
