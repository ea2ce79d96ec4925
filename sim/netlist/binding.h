/* A binding says how one run drives and observes a netlist.
 *
 * A lane's time steps are tick zero, every edge of a clock, and every tick that netlist.wake
 * names. At each, clocks and inputs take their values together, and then the netlist settles.
 * The inputs of the first cycle apply from tick zero, and those of each later cycle from the fall
 * of the main clock. A cycle ends with the time step in which the main clock rises: the outputs are
 * sampled into the signature and the trace, and the lane's count of cycles grows. A lane that ends
 * in any other keeps its count and its signature, and reports the outputs of that step. */
#ifndef TARO_NETLIST_BINDING_H
#define TARO_NETLIST_BINDING_H

#include "sim/netlist/mix.h"
#include "sim/netlist/netlist.h"

typedef enum {
  DRIVE_RANDOM,   /* limb i is mix_draw(seed, mix_site(name, i), cycle) */
  DRIVE_CONSTANT, /* `value` */
  DRIVE_SEED,     /* the lane's seed, cut or extended with zeros */
  DRIVE_RESET,    /* one bit: `level` for the first `cycles` cycles, then the other level */
  DRIVE_CLOCK,    /* one bit: clocks[clock] */
  DRIVE_STREAM,   /* from the window's stimulus */
} drive_kind;

typedef struct {
  drive_kind kind;
  const uint32_t *value;
  bool level;
  uint64_t cycles;
  uint32_t clock;
  /* Where the node `overridden` is set, the input is the node `override` instead. Both keep their
   * values throughout a lane. NO_NODE if no lane does this. */
  node_id overridden, override;
  bool settable; /* the host may change those two between windows, like new inputs */
} drive;

typedef enum {
  CYCLE_CLOCK,  /* the main clock is clocks[0], which need not drive any input */
  CYCLE_SIGNAL, /* the main clock is the node `counted`, as it stands after each point; it is taken
                   as low before tick zero, and new inputs apply at the point after it falls */
  CYCLE_POINT,  /* there is no main clock: each time step is a cycle, with new inputs */
} cycle_kind;

typedef struct {
  const drive *drives; /* one for each input */
  const waveform *clocks;
  uint32_t clock_count;
  cycle_kind cycle;
  node_id counted;
  bool trace;            /* fill the window's trace */
  const node_id *probes; /* if there are any, each time step ends with a RECORD_PROBES */
  uint32_t probe_count;
  /* If not 0, only time steps in the last so many cycles before the lane's limit have that. */
  uint64_t probed_cycles;
  node_id stop; /* a lane ends with the first cycle after which this is not zero; may be NO_NODE */
  bool marks;   /* write a RECORD_MARK after each cycle in which the lane printed */
  const struct cover_plan *cover; /* may be NULL */
  /* The window's stimulus is for recorded time steps, and not for cycles. The first is at tick
   * zero, and each names the next, which may have the same tick. They are points of the lane too,
   * at which DRIVE_STREAM inputs change, and the lane ends with the last. It has no trace. */
  bool recorded;
  bool checked; /* each recorded point says what the outputs were after the point before it */
  /* For a host that steers lanes between windows. Each is an stb_ds array. */
  node_id *watched;           /* reported as the outputs are, but no part of the signature */
  uint32_t *exposed_states;   /* the states that it reads and writes; they must be `loaded` */
  uint32_t *exposed_memories; /* the memories that it reads and writes */

  /* For faults. When a time step that would end a cycle has settled, and `upset` is set, these are
   * made together as one more delta cycle, which must clear it. The netlist then settles again.
   * While it is clear they must change nothing. Their regions mean nothing. */
  node_id upset; /* may be NO_NODE */
  update *upsets;
  memory_write *upset_writes;
  /* These are made as each cycle ends, once all else has been sampled. They make no region due. */
  update *tallies;
  /* An stb_ds array of `loaded` states that have no say in what the design does next, once any
   * upset is over. A lane's digest leaves them out, and the watched values too. */
  uint32_t *incidental_states;
} binding;

/* A limb of an input in a cycle, for any drive but a clock or a stream. */
static inline uint32_t drive_limb(const drive *d, const char *input, uint32_t limb, uint64_t seed,
                                  uint64_t cycle) {
  if (d->kind == DRIVE_RANDOM)
    return mix_draw(seed, mix_site(input, limb), cycle);
  if (d->kind == DRIVE_SEED)
    return limb < 2 ? (uint32_t)(seed >> 32 * limb) : 0;
  return d->kind == DRIVE_CONSTANT ? d->value[limb] : limb == 0 && (cycle < d->cycles) == d->level;
}

/* The tick of the clock's rise number `count`, from 0. */
static inline uint64_t waveform_rise(const waveform *clock, uint64_t count) {
  return clock->first + (clock->level ? clock->low : 0) + count * (clock->high + clock->low);
}

/* The greatest common divisor of two clocks' periods: their edges meet only on such a grid. */
static inline uint64_t waveform_common_period(const waveform *a, const waveform *b) {
  uint64_t divisor = a->high + a->low;
  for (uint64_t rest = b->high + b->low; rest;) {
    uint64_t next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return divisor;
}

/* Whether an input keeps its value until the next cycle's apply. The others are taken afresh at
 * each time step. */
static inline bool drive_is_held(const drive *d) {
  return d->settable ||
         (d->kind != DRIVE_CLOCK && d->kind != DRIVE_CONSTANT && d->kind != DRIVE_SEED);
}

/* The level that the main clock is taken to have had before tick zero. A recording that starts with
 * it high has not shown it rise. */
static inline bool binding_starts_high(const binding *b) {
  return b->cycle == CYCLE_CLOCK ? b->clocks[0].level : b->cycle == CYCLE_SIGNAL && b->recorded;
}

#endif
