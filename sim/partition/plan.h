/* A plan: in what order a step's work is done, and where its values are stored.
 *
 * Each variant has a plan, whose partitions run one after another. Variants of one partition may be
 * *fused* into the kernel's loop: their states then stay in registers for a whole window.
 *
 * That is the word form. A plan in sliced form has the same storage, and a tiling for the rest. */
#ifndef TARO_PARTITION_PLAN_H
#define TARO_PARTITION_PLAN_H

#include <stdio.h>

#include "sim/partition/sliced/tiling.h"

typedef enum {
  ACTION_COMPUTE, /* nodes[index]. A state is computed only to copy it aside before it changes */
  ACTION_WRITE,   /* writes[index] */
  ACTION_UPDATE,  /* states[index] takes its next value */
} action_kind;

typedef struct {
  action_kind kind;
  uint32_t index;
  uint32_t branch; /* the innermost one that a computation lies in */
} action;

/* Consecutive computations that a tile skips unless `condition` has `level` in one of its lanes.
 * No such lane depends on a skipped value. Branch 0 holds the others, and is never skipped. */
typedef struct {
  uint32_t parent;
  node_id condition;
  bool level;
} branch;

typedef struct {
  uint32_t first, count;
} span;

/* Each lane has private rows of one word. These come first, whatever the design. */
enum { ROW_SEED = 0, ROW_LIMIT = 2, ROW_REPORT = 4 };

/* Where a memory's address 0 lies. Neither a buffer of the window nor a paged memory has a place
 * here. */
typedef struct {
  bool shared; /* among the words that a batch's lanes share, and not in the private rows */
  uint64_t first;
} memory_place;

/* Arrays are stb_ds arrays. */
typedef struct plan {
  step *step;
  uint32_t variant;
  struct plan *next; /* that of the next variant, which shares the first one's storage */
  bool is_fused;
  bool updates_early; /* its order keeps few values live; see early.c */
  action *actions;    /* in the order of their kinds, but for early records and parked states */
  branch *branches;
  span *partitions; /* of actions */
  uint32_t *state_rows;
  uint32_t *slot_rows; /* of each node that a later partition uses; NO_INDEX for the others */
  memory_place *memories;
  uint32_t report_rows, slot_count;
  uint32_t parked_words; /* of the first plan: how many states are parked; see park.c */
  uint64_t rows, shared_words;
  uint32_t partition_size;
  sliced_step *sliced; /* NULL in word form, and so is the tiling */
  tiling *tiling;
  const char *why; /* the reason for its form, which `taro-sim info` prints */
} plan;

typedef struct {
  uint32_t fused_size;        /* the most actions that are fused into one partition */
  uint32_t partition_size;    /* the most in each, of a step that has more */
  uint32_t branch_cost;       /* the fewest operations that are worth a branch */
  uint32_t cycle_branch_cost; /* the same, in a variant whose step is a cycle */
  uint32_t roomy_states;      /* a loop with no more has registers for all, and parks none */
  uint32_t parked_words;      /* the most states that it can park */
  bool early_records; /* write each row of a record once its value is known, and not at the end */
} plan_limits;

/* The plan owns the step. */
plan *plan_build(step *s, plan_limits limits);

/* The plan owns the step, the sliced step and the tiling. */
plan *plan_build_sliced(step *s, sliced_step *sliced, tiling *t);
void plan_destroy(plan *p);

/* Log2 of the bytes that a word of this width takes in a page. */
static inline uint32_t plan_word_size(uint32_t width) {
  return (width > 8) + (width > 16);
}

static inline const plan *plan_of_variant(const plan *first, uint32_t variant) {
  return variant ? plan_of_variant(first->next, variant - 1) : first;
}

static inline bool plan_updates_parked(const plan *p, action a) {
  return a.kind == ACTION_UPDATE && p->step->state_roles[a.index].parked;
}

/* The nodes that an action uses, constants, states and its branches' conditions included. They
 * replace the contents of an stb_ds array. The concatenations that list limbs are looked through.
 */
void plan_operands(const plan *p, action a, node_id **operands);

/* Whether the action slices a wide operation's result. Those come right after the wide operation,
 * in its partition and its branch, since the result lives nowhere else. */
bool plan_follows_wide_op(const plan *p, action a);

/* Its size, depth and storage, a line for each. */
void plan_print_summary(const plan *p, FILE *stream);

/* The part of that which lists the domains. */
void plan_print_domains(const plan *p, FILE *stream);

/* The loop nest, with what is computed and stored at each level. */
void plan_print(const plan *p, FILE *stream);

/* The partitions, the values that pass between them and the critical path, for Graphviz. */
void plan_print_dot(const plan *p, FILE *stream);

/* The passes of plan_build and plan_build_sliced. */
void plan_order(plan *p);
void plan_park(plan *first, plan_limits limits);
void plan_chain_samples(plan *p);
void plan_branch(plan *p, uint32_t least_cost);
void plan_update_early(plan *p);
void plan_store(plan *p);
void plan_shape_tasks(plan *p);

#endif
