/* A run of lanes on one back end: a few batches, each of which goes round the loop of loop.c until
 * the source has no more lanes for it. */
#ifndef TARO_ENGINE_LANE_RUN_H
#define TARO_ENGINE_LANE_RUN_H

#include <stdatomic.h>

#include "sim/engine/clients.h"
#include "sim/engine/procedures.h"
#include "sim/engine/run_target.h"
#include "sim/engine/timeline.h"
#include "taro/taskgraph.h"

/* A testbench is promised 1 MiB of stack, and the engine needs some of its own. */
enum { LANE_RUN_STACK_BYTES = (1 << 20) + (256 << 10) };

typedef struct {
  uint32_t lanes;                         /* in a batch */
  uint32_t batches;                       /* in flight */
  uint32_t ring;                          /* frames in a batch */
  uint32_t record_rows, most_record_rows; /* a buffer starts with the first, and may grow */
  bool refills;                           /* lanes are not kept abreast; the ring is then 1 */
  bool is_resident;                       /* its caller may copy lanes between windows */
  uint32_t window;                        /* the most cycles that a frame holds */
  /* A batch starts with windows of `first_window` cycles, and lets them grow until one takes
   * `window_seconds`. If that is 0, they stay as they are. */
  uint32_t first_window;
  double window_seconds;
} run_shape;

/* Ends a run early, and leaves its open lanes without a result. */
typedef struct {
  const volatile int *signal; /* may be NULL */
  /* Any thread sets it, in relaxed order: a batch that sees it late runs one more window. */
  _Atomic bool is_set;
} run_cut;

static inline bool run_is_cut(const run_cut *cut) {
  return cut && ((cut->signal && *cut->signal) ||
                 atomic_load_explicit(&cut->is_set, memory_order_relaxed));
}

typedef struct {
  /* The caller sets these. */
  prepared_design *prepared;
  const run_target *target;
  const lane_source *source;
  taro_scheduler *scheduler;
  const run_cut *cut;    /* may be NULL */
  timeline *timeline;    /* may be NULL */
  unsigned first_worker; /* the timeline's number for the scheduler's first */
  bool is_repeat;        /* its lanes get their results in another run: it is a pilot or a replay */
  bool abandons_outgrown; /* a lane that a larger room might serve gets no verdict */
  /* If not 0, a batch's first lanes start in groups, each so many cycles after the one before. */
  uint32_t stagger;
  file_home home;  /* if it keeps files, a sink writes what lanes have left as they end */
  run_shape shape; /* see shape.h */
  /* May be NULL. engine_end adds the records of each of bound_design.printers to it. */
  uint64_t *record_counts;
  _Atomic uint64_t record_nanoseconds; /* that workers have spent on records; each adds, relaxed */

  arena arena;
  const window_client **clients; /* these two are stb_ds arrays */
  const lane_sink **sinks;
  uint32_t stimulus_rows, output_rows, report_rows, probe_rows, mark_rows, reply_rows;
  uint32_t *effect_rows;          /* of each effect's record */
  _Atomic uint64_t next_position; /* in the source; relaxed, as each batch claims its lanes here */
  struct batch *batches;
  struct crew *crew;
  taro_graph *graph;

  /* For the caller, from engine_end. */
  taro_summary totals;      /* only its lane-cycles, its phases' seconds and its window */
  double started, finished; /* when the first lane was loaded, and the last had ended */
  double final_seconds;     /* that final blocks took, over all batches */
  double device_seconds;    /* that a batch waited for the device, on average */
} lane_run;

/* Each takes a copy. */
static inline void lane_run_add_client(lane_run *run, const window_client *client) {
  arrput(run->clients, arena_copy(&run->arena, client, client->size));
}

static inline void lane_run_add_sink(lane_run *run, const lane_sink *sink) {
  arrput(run->sinks, arena_copy(&run->arena, sink, sink->size));
}

static inline void lane_run_add_totals(taro_summary *sum, const taro_summary *more) {
  for (int phase = 0; phase < TARO_PHASE_COUNT; phase++)
    sum->phase_seconds[phase] += more->phase_seconds[phase];
  sum->lane_cycles += more->lane_cycles;
  sum->window = more->window > sum->window ? more->window : sum->window;
}

#endif
