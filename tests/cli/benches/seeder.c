/* For hungry.sv: drives each lane's seed, and fails a lane whose cycles it does not see in turn. */
#include "taro/testbench.h"

static void drive(const taro_window *w) {
  for (uint32_t cycle = 0; cycle < w->cycles; cycle++)
    for (uint32_t lane = 0; lane < w->lanes; lane++)
      taro_put(&w->inputs[0], cycle, lane, w->seeds[lane]);
}

static void check(const taro_window *w) {
  uint64_t *seen = w->states;
  for (uint32_t lane = 0; lane < w->lanes; lane++) {
    if (w->ran[lane] && seen[lane] != w->first_cycle)
      w->fail(w, lane, 0, "a cycle was skipped or repeated");
    seen[lane] += w->ran[lane];
  }
}

const taro_testbench taro_bench = {.version = TARO_TESTBENCH_VERSION,
                                   .inputs = (const taro_port[]){{"seed", 32}, {0}},
                                   .state_bytes = sizeof(uint64_t),
                                   .drive = drive,
                                   .check = check};
