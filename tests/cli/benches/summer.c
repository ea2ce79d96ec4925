/* Drives `a` with the seed plus the cycle, and checks `sum`. It ends seed S with cycle 7 * S, by a
 * failure if S is odd. With the argument "slow", it ends no lane and dawdles over each window. */
#include <string.h>
#include <unistd.h>

#include "taro/testbench.h"

static const char *open_bench(const char *argument, void **context) {
  *context = strcmp(argument, "slow") == 0 ? "slow" : NULL;
  return *argument && !*context ? "it takes no such argument" : NULL;
}

static void drive(const taro_window *w) {
  for (uint32_t cycle = 0; cycle < w->cycles; cycle++)
    for (uint32_t lane = 0; lane < w->lanes; lane++)
      taro_put(&w->inputs[0], cycle, lane, w->seeds[lane] + w->first_cycle + cycle);
}

static void check(const taro_window *w) {
  uint32_t *sums = w->states;
  if (w->context)
    usleep(500);
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    for (uint32_t cycle = 0; cycle < w->ran[lane]; cycle++) {
      sums[lane] += (uint32_t)taro_get(&w->inputs[0], cycle, lane);
      bool is_last = !w->context && w->first_cycle + cycle == 7 * w->seeds[lane];
      if (taro_get(&w->outputs[0], cycle, lane) != sums[lane])
        w->fail(w, lane, cycle, "wrong sum");
      else if (is_last && w->seeds[lane] % 2)
        w->fail(w, lane, cycle, "odd, with %u", sums[lane]);
      else if (is_last)
        w->pass(w, lane, cycle);
    }
}

const taro_testbench taro_bench = {
    .version = TARO_TESTBENCH_VERSION,
    .inputs = (const taro_port[]){{"a", 32}, {0}},
    .outputs = (const taro_port[]){{"sum", 0}, {0}},
    .state_bytes = sizeof(uint32_t),
    .open = open_bench,
    .drive = drive,
    .check = check,
};
