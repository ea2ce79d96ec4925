/* A variant's *path*: the delta cycles and time steps that it takes a lane through.
 *
 * The logic is built as if the lane stayed on the path, so it folds, and no stage waits for the
 * tests of the one before. Where a lane may have to leave, what has been done so far is
 * *committed*: its states and its writes take effect only in the lanes that came that far. */
#ifndef TARO_STEP_EVENTS_PATH_H
#define TARO_STEP_EVENTS_PATH_H

#include "sim/netlist/build.h"
#include "sim/step/events/domains.h"
#include "sim/step/events/lane_clocks.h"

/* What the design read when a region was last applied, or was found not to be due. */
typedef struct {
  node_id *states, *inputs, time; /* `states` is NULL if nothing is known of the region */
  uint32_t writes;
  bool was_applied;
} region_snapshot;

/* A tick at which a delay may end: one of those that netlist.wake is the least of. */
typedef struct {
  node_id tick, is_now; /* the design's nodes; it may have no `tick == $time` */
  node_id later;        /* a value of it that is known to lie after the glide, or NO_NODE */
} delay_end;

typedef struct {
  lane_shell shell;
  netlist *logic;
  symbolic *design;
  domain_plan plan;
  lane_clocks clocks;
  delay_end *delays; /* an stb_ds array */
  uint32_t whole;    /* the variant */

  /* States. */
  node_id wants[MOST_VARIANTS];
  node_id is_quiet; /* VARIANT_WHOLE has just found that nothing is due */
  node_id is_upset; /* it is to make the binding's upsets; NO_NODE if there are none */
  node_id causes;   /* see ROLE_CAUSES */
  node_id ending, failed;
  /* The delta cycles of this time step are the sum of these. A variant counts its own in `took`,
   * and the next adds them up, which keeps the wide adder off the longest path. */
  node_id applied, took;

  /* Of the variant that is being built. */
  node_id on_path;
  node_id next_wants[MOST_VARIANTS];
  node_id *committed, *results; /* of each state: its value on the path then, and in any lane */
  uint32_t committed_writes;
  bool is_tentative; /* a lane that leaves goes back to the last commit, and wants the first variant
                      */
  node_id cancels;   /* whether one has left since */
  bool is_gliding;   /* see glide.h */
  bool is_leading;   /* it has gone on into the next time step, without a main clock */
  node_id glides;    /* whether the lane does */
  region_snapshot snapshots[REGION_COUNT];
  arena arena;
} path;

/* The most delta cycles on a path, in one time step. */
enum { PATH_DELTA_CYCLES = 15 };

void path_start(path *p, uint32_t variant);

/* Lanes that meet the condition leave the path here, and want that variant. */
void path_leave(path *p, uint32_t variant, node_id condition);

void path_commit(path *p);

/* What follows counts only in the lanes that are still on the path at path_confirm. */
void path_try(path *p);
void path_confirm(path *p);

/* Lanes that are still on the path want the first variant. */
void path_end(path *p);

/* The next values of all the step's states, and the way back to them. */
const node_id *path_save(path *p);
void path_restore(path *p, const node_id *saved);

static inline node_id path_bit(const path *p, bool value) {
  return netlist_add_const(p->logic, 1, value);
}

static inline node_id path_unless(const path *p, node_id a, node_id barred) {
  return netlist_add_and(p->logic, a, netlist_add_not(p->logic, barred));
}

static inline step_variant path_variant(const path *p) {
  return p->plan.variants[p->design->variant];
}

static inline bool path_has_main(const path *p) {
  return p->whole + 1 < p->plan.variant_count;
}

#endif
