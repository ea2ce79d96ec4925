/* Feeds speck.sv random blocks and keys, and checks each result against a model in C. */
#include <inttypes.h>

#include "taro/testbench.h"

enum { ROUNDS = 27, RESET_CYCLES = 2 };
enum { IN_VALID, KEY, PLAIN };
enum { OUT_VALID, CIPHER };

typedef struct {
  uint64_t random;
  struct {
    bool valid;
    uint64_t cipher;
  } due[ROUNDS]; /* by the cycle in which the block went in */
} lane_state;

static void mix(uint32_t *x, uint32_t *y, uint32_t k) {
  *x = ((*x >> 8 | *x << 24) + *y) ^ k;
  *y = (*y << 3 | *y >> 29) ^ *x;
}

static uint64_t encrypt(uint32_t key[4], uint64_t block) {
  uint32_t x = (uint32_t)(block >> 32);
  uint32_t y = (uint32_t)block;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    mix(&x, &y, key[0]);
    mix(&key[1 + round % 3], &key[0], round);
  }
  return (uint64_t)x << 32 | y;
}

/* SplitMix64. */
static uint64_t draw(lane_state *state) {
  uint64_t x = state->random += UINT64_C(0x9e3779b97f4a7c15);
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

static const char *check_model(const char *argument, void **context) {
  (void)argument, (void)context;
  uint32_t key[] = {0x03020100, 0x0b0a0908, 0x13121110, 0x1b1a1918};
  bool right = encrypt(key, UINT64_C(0x3b7265747475432d)) == UINT64_C(0x8c6fa548454e028b);
  return right ? NULL : "the model fails the cipher's published test vector";
}

static void start(const taro_window *w) {
  lane_state *states = w->states;
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    states[lane].random = w->seeds[lane];
}

static void drive(const taro_window *w) {
  lane_state *states = w->states;
  for (uint32_t cycle = 0; cycle < w->cycles; cycle++)
    for (uint32_t lane = 0; lane < w->lanes; lane++) {
      bool valid = draw(&states[lane]) % 8 != 0 && w->first_cycle + cycle >= RESET_CYCLES;
      taro_put(&w->inputs[IN_VALID], cycle, lane, valid);
      taro_put(&w->inputs[PLAIN], cycle, lane, draw(&states[lane]));
      for (uint32_t limb = 0; limb < 4; limb++)
        taro_row(&w->inputs[KEY], cycle, limb)[lane] = (uint32_t)draw(&states[lane]);
    }
}

static void check_cycle(const taro_window *w, uint32_t cycle, uint32_t lane) {
  lane_state *state = (lane_state *)w->states + lane;
  uint64_t now = w->first_cycle + cycle;
  uint32_t key[4];
  for (uint32_t limb = 0; limb < 4; limb++)
    key[limb] = taro_row(&w->inputs[KEY], cycle, limb)[lane];
  state->due[now % ROUNDS].valid = taro_get(&w->inputs[IN_VALID], cycle, lane);
  state->due[now % ROUNDS].cipher = encrypt(key, taro_get(&w->inputs[PLAIN], cycle, lane));

  bool valid = state->due[(now + 1) % ROUNDS].valid;
  uint64_t expected = state->due[(now + 1) % ROUNDS].cipher;
  uint64_t cipher = taro_get(&w->outputs[CIPHER], cycle, lane);
  if (taro_get(&w->outputs[OUT_VALID], cycle, lane) != valid)
    w->fail(w, lane, cycle, "out_valid is %d", !valid);
  else if (valid && cipher != expected)
    w->fail(w, lane, cycle, "cipher is %016" PRIx64 ", not %016" PRIx64, cipher, expected);
}

static void check(const taro_window *w) {
  for (uint32_t cycle = 0; cycle < w->cycles; cycle++)
    for (uint32_t lane = 0; lane < w->lanes; lane++)
      if (cycle < w->ran[lane])
        check_cycle(w, cycle, lane);
}

const taro_testbench taro_bench = {
    .version = TARO_TESTBENCH_VERSION,
    .inputs = (const taro_port[]){{"in_valid", 1}, {"key", 128}, {"plain", 64}, {0}},
    .outputs = (const taro_port[]){{"out_valid", 1}, {"cipher", 64}, {0}},
    .state_bytes = sizeof(lane_state),
    .open = check_model,
    .start = start,
    .drive = drive,
    .check = check,
};
