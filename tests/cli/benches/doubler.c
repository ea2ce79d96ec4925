/* Reactive: it drives `a` with the last `sum` plus the seed. */
#include "taro/testbench.h"

static void drive(const taro_window *w) {
  const uint32_t *sums = w->states;
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    taro_put(&w->inputs[0], 0, lane, sums[lane] + w->seeds[lane]);
}

static void check(const taro_window *w) {
  uint32_t *sums = w->states;
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    sums[lane] = (uint32_t)taro_get(&w->outputs[0], 0, lane);
}

const taro_testbench taro_bench = {
    .version = TARO_TESTBENCH_VERSION,
    .inputs = (const taro_port[]){{"a", 32}, {0}},
    .outputs = (const taro_port[]){{"sum", 32}, {0}},
    .state_bytes = sizeof(uint32_t),
    .reactive = true,
    .drive = drive,
    .check = check,
};
