/* A testbench whose cost can be dialled. Each lane decodes a scrambled tape, with its seed as the
 * key, into the interrupts and the seed of every cycle; the outputs go into a checksum.
 * The argument is how many rounds a word's decoding has; with 0, each word also holds for 64
 * cycles. With "idle", it leaves the first window's stimulus in the ring and checks nothing, which
 * shows the GPU's time alone. */
#include <stdlib.h>
#include <string.h>

#include "taro/testbench.h"

#ifdef __x86_64__
#define VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define VECTOR_CLONES
#endif

enum { TAPE_WORDS = 1 << 12, CHUNK = 256, HOLD = 64 };
enum { IRQ, SEED };

typedef struct {
  bool idle;
  unsigned long rounds;
  uint32_t tape[TAPE_WORDS];
} recording;

static uint32_t unscramble(uint32_t x) {
  return (x ^ x >> 15) * 0x2c1b3c6dU + 1;
}

static const char *open_tape(const char *argument, void **context) {
  char *end = NULL;
  unsigned long rounds = strtoul(argument, &end, 10);
  bool idle = strcmp(argument, "idle") == 0;
  if (!idle && (end == argument || *end))
    return "--testbench-arg must be a number of rounds, or idle";
  recording *r = malloc(sizeof *r);
  if (!r)
    return "out of memory";
  *r = (recording){.idle = idle, .rounds = rounds};
  for (uint32_t i = 1; i < TAPE_WORDS; i++)
    r->tape[i] = unscramble(r->tape[i - 1]);
  *context = r;
  return NULL;
}

static uint64_t hold_of(const recording *r) {
  return r->rounds ? 1 : HOLD;
}

VECTOR_CLONES static void decode(const taro_window *w, uint32_t cycle, uint32_t first) {
  const recording *r = w->context;
  uint32_t count = w->lanes - first < CHUNK ? w->lanes - first : CHUNK;
  uint32_t recorded = r->tape[(w->first_cycle + cycle) / hold_of(r) % TAPE_WORDS];
  uint32_t words[CHUNK] = {0};
  for (uint32_t i = 0; i < count; i++)
    words[i] = recorded ^ (uint32_t)w->seeds[first + i];
  for (unsigned long round = 0; round < r->rounds; round++)
    for (uint32_t i = 0; i < CHUNK; i++)
      words[i] = unscramble(words[i]);
  uint32_t *irq = taro_row(&w->inputs[IRQ], cycle, 0) + first;
  uint32_t *seed = taro_row(&w->inputs[SEED], cycle, 0) + first;
  for (uint32_t i = 0; i < count; i++) {
    irq[i] = words[i] & words[i] >> 7;
    seed[i] = words[i];
  }
}

static void repeat(const taro_window *w, uint32_t cycle) {
  for (int port = IRQ; port <= SEED; port++)
    memcpy(taro_row(&w->inputs[port], cycle, 0), taro_row(&w->inputs[port], cycle - 1, 0),
           w->lanes * sizeof(uint32_t));
}

static void drive(const taro_window *w) {
  const recording *r = w->context;
  if (r->idle && w->first_cycle > 0)
    return;
  for (uint32_t cycle = 0; cycle < w->cycles; cycle++)
    if (cycle > 0 && (w->first_cycle + cycle) % hold_of(r) != 0)
      repeat(w, cycle);
    else
      for (uint32_t first = 0; first < w->lanes; first += CHUNK)
        decode(w, cycle, first);
}

VECTOR_CLONES static void check(const taro_window *w) {
  const recording *r = w->context;
  uint32_t *restrict sums = w->states;
  for (uint32_t cycle = 0; !r->idle && cycle < w->cycles; cycle++) {
    const uint32_t *restrict out = taro_row(&w->outputs[0], cycle, 0);
    for (size_t lane = 0, lanes = w->lanes; lane < lanes; lane++)
      sums[lane] += out[lane];
  }
}

const taro_testbench taro_bench = {
    .version = TARO_TESTBENCH_VERSION,
    .inputs = (const taro_port[]){{"irq", 32}, {"seed", 32}, {0}},
    .outputs = (const taro_port[]){{"out", 32}, {0}},
    .state_bytes = sizeof(uint32_t),
    .open = open_tape,
    .drive = drive,
    .check = check,
    .close = free,
};
