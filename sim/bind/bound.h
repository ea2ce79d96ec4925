/* A bound design: a design with the clocks, resets, tests and conditions of one simulation built
 * in. It is constant once set-up has run, so any thread may read it. */
#ifndef TARO_BIND_BOUND_H
#define TARO_BIND_BOUND_H

#include "sim/bind/hang.h"
#include "sim/bind/host_uses.h"
#include "sim/bind/memory_uses.h"
#include "sim/bind/test.h"
#include "sim/netlist/cover.h"
#include "sim/netlist/file/design.h"
#include "sim/text/printer.h"

typedef enum { INIT_ZERO, INIT_ONES, INIT_RANDOM } init_kind;

/* Arrays are stb_ds arrays, unless they have an element for each input or memory. */
typedef struct {
  arena arena;
  const design *design;
  netlist *netlist; /* a copy of the design's, with the logic that the passes have added */
  /* Under --keep failed, the same but for the effects that only files need; else NULL. It borrows
   * all but its effects. */
  netlist *without_files;
  printer *printers; /* for each of the design's effects, without its stamp */
  host_uses host;
  binding binding;
  cover_plan cover; /* if the binding has one */
  test *tests;      /* at least one */

  const char *clock_name; /* of the main clock, as the user would give it; NULL if it has none */
  bool *recorded_clocks;  /* for each input: it is a clock that recordings drive */
  node_id harness_time;   /* the design's time, if a harness gives that; else NO_NODE */
  init_kind init;
  struct filled_state *filled_states;   /* see power_up.c */
  update *init_trackers;                /* see power_up.c */
  struct reset_tracker *reset_trackers; /* see resets.h */
  struct pattern *patterns;             /* of the conditions on text */
  struct exposure *exposures;           /* see expose.h */
  memory_use *memory_uses;              /* for each memory, once nothing more is exposed */

  /* Each effect's record ends with its tick. The host can then end a lane at a past cycle, and drop
   * what the lane printed after it. */
  bool has_stamps;
  /* A lane that starts with this bit set ends in its first time step. That is how one that its
   * initial blocks have ended still gets its outputs. */
  uint32_t halt_state;

  /* Of a campaign: see lane_parameter. There are no limbs in any other run. */
  uint32_t parameter_state, parameter_limbs;
  bool setup_reads_parameter;
  image *tables; /* has the memories that bind fills, and is otherwise new; may be NULL */

  bool can_finish; /* the design calls $finish outside its final blocks, or has a harness */
  limit_rule limit_rule;
  uint32_t *wait_states; /* they say where each process waits, for the message of a hang */
  uint32_t wait_limbs;   /* of them all */
} bound_design;

/* What a run's lanes compute the first time. */
static inline const netlist *bound_run_netlist(const bound_design *bound) {
  return bound->without_files ?: bound->netlist;
}

static inline const drive *bound_drives(const bound_design *bound, const test *t) {
  return t->drives ?: bound->binding.drives;
}

static inline bool bound_has_effect(const bound_design *bound, effect_kind kind) {
  array_each (e, bound->design->netlist->effects)
    if (e->kind == kind)
      return true;
  return false;
}

/* Whether a lane may end before its limit, with no testbench or condition to stop it. */
static inline bool bound_can_end(const bound_design *bound) {
  return bound_has_effect(bound, EFFECT_FINISH) || bound_has_effect(bound, EFFECT_FAIL) ||
         bound->host.code || bound->binding.clock_count == 0 || bound->binding.recorded;
}

/* Whether it is a plain $stop, and no $error, $fatal or assertion. */
static inline bool effect_is_stop(const effect *e) {
  const char *space = strrchr(e->format, ' ');
  return e->kind == EFFECT_FAIL && !e->argument_count &&
         strcmp(space ? space + 1 : e->format, "$stop") == 0;
}

#endif
