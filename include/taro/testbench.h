/* A testbench in C: stimulus and checking for `taro-sim --testbench LIB.so`.
 *
 * The library defines one object, `const taro_testbench taro_bench`, and links against nothing:
 *
 *     cc -O2 -shared -fPIC -I taro-sim/include bench.c -o bench.so
 *
 * Each call covers a batch of lanes and a window of cycles. The calls for one batch never overlap
 * and each kind comes in the order of time, but `drive` may be some windows ahead of `check`.
 * Different batches are served on different threads at once. A call has 1 MiB of stack.
 *
 * Keep what a lane does a function of its seed, and its results will not depend on the batch, the
 * window or the back end. */
#ifndef TARO_TESTBENCH_H
#define TARO_TESTBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TARO_TESTBENCH_VERSION 1

/* A list of ports ends with a NULL name. */
typedef struct {
  const char *name;
  uint32_t width; /* the design's port must have it; 0 takes any */
} taro_port;

/* One port's values in a window, as 32-bit limbs, least significant first. See taro_row. */
typedef struct {
  uint32_t *words;
  uint32_t width;
  size_t limb_stride, cycle_stride;
} taro_values;

typedef struct taro_window taro_window;
struct taro_window {
  void *context;         /* from `open` */
  uint32_t lanes;        /* in this batch */
  const uint64_t *seeds; /* of each lane */
  void *states;          /* an array of `state_bytes` for each lane, zero at first */
  uint64_t first_cycle;  /* how many cycles came before this window */
  uint32_t cycles;       /* in this window; a `cycle` argument counts from 0 within it */
  /* In `check`, how many of the cycles each lane ran: fewer once it has ended. Otherwise NULL. */
  const uint32_t *ran;
  /* In the order of the testbench's lists. `drive` writes every cycle of every input, and bits
   * above a port's width are ignored. `check` reads both; a cycle's outputs are sampled after the
   * clock's rise. */
  const taro_values *inputs, *outputs;
  /* These lanes also run elsewhere: this copy makes waves or files, or measures the calls. */
  bool replay;
  /* For `check`. Each ends the lane with that cycle, unless it has ended earlier. */
  void (*fail)(const taro_window *window, uint32_t lane, uint32_t cycle, const char *format, ...)
      __attribute__((format(printf, 4, 5)));
  void (*pass)(const taro_window *window, uint32_t lane, uint32_t cycle);
};

/* One limb of a port in one cycle, for every lane side by side: taro_row(...)[lane]. */
static inline uint32_t *taro_row(const taro_values *port, uint32_t cycle, uint32_t limb) {
  return port->words + cycle * port->cycle_stride + limb * port->limb_stride;
}

/* The low 64 bits of a port. */
static inline uint64_t taro_get(const taro_values *port, uint32_t cycle, uint32_t lane) {
  uint64_t high = port->width > 32 ? taro_row(port, cycle, 1)[lane] : 0;
  uint64_t value = high << 32 | taro_row(port, cycle, 0)[lane];
  return port->width < 64 ? value & ((UINT64_C(1) << port->width) - 1) : value;
}

/* Sets a port of any width to `value`, extended with zeros. */
static inline void taro_put(const taro_values *port, uint32_t cycle, uint32_t lane,
                            uint64_t value) {
  for (uint32_t limb = 0; limb * 32 < port->width; limb++, value >>= 32)
    taro_row(port, cycle, limb)[lane] = (uint32_t)value;
}

/* Any function or list may be NULL. */
typedef struct {
  uint32_t version; /* TARO_TESTBENCH_VERSION */
  const taro_port *inputs, *outputs;
  size_t state_bytes;
  /* Windows have one cycle, and each is checked before the next is driven, so `drive` may act on
   * what `check` left in the state. */
  bool reactive;
  /* Once, before the first lane, with the text of --testbench-arg or "". Returns NULL, or why it
   * cannot run. */
  const char *(*open)(const char *argument, void **context);
  void (*start)(const taro_window *window); /* a batch's first call; it has no cycles */
  void (*drive)(const taro_window *window);
  void (*check)(const taro_window *window);
  void (*close)(void *context);
} taro_testbench;

extern const taro_testbench taro_bench;

#ifdef __cplusplus
}
#endif

#endif
