/* What the ways of drawing share. They build in the solver's netlist, where logic that is not
 * chosen costs nothing. Its first inputs are the state. Each later one is a *toss*: bits that are
 * random. */
#ifndef TARO_SOLVE_DEVICE_SKETCH_H
#define TARO_SOLVE_DEVICE_SKETCH_H

#include "sim/base/digest.h"
#include "sim/solve/rules.h"

/* Beyond the bits of its result, a draw takes so many to keep its relative error below 2^-20. */
enum { SPARE_BITS = 20 };

typedef struct {
  term_store *terms;
  netlist *logic;
  uint32_t state_count;
  uint32_t **tables; /* stb_ds, for each memory: its words, or NULL for one of the caller's */
  /* Decision diagrams that came to nothing: the steps that they may still take, and their puzzles.
   */
  int64_t wasted_steps_left;
  struct {
    digest key;
  } * too_large;
} sketch;

/* Logic for one try at some rules. */
typedef struct {
  node_id succeeds; /* NO_NODE if this way of drawing does not suit them */
  node_id *values;  /* for each variable, in an array that the store keeps */
  bool is_exact;
} attempt;

sketch sketch_create(term_store *t);
void sketch_destroy(sketch *s);

static inline bool sketch_is_toss(const sketch *s, node_id id) {
  return s->logic->nodes[id].op == OP_INPUT && s->logic->nodes[id].index >= s->state_count;
}

node_id sketch_toss(sketch *s, uint32_t width);

/* Uniform below `count`, and as wide. The count is below 2^bits, but if it has just so many, 0
 * stands for 2^bits. */
node_id sketch_toss_below(sketch *s, node_id count, uint32_t bits);

/* Picks among an stb_ds array of weights. Sets, for each, whether the pick is that or an earlier
 * one.
 */
void sketch_toss_weighted(sketch *s, const double *weights, node_id *is_up_to);

/* words[address], for an stb_ds array of words of so many bits. It takes the array. */
node_id sketch_look_up(sketch *s, uint32_t *words, uint32_t bits, node_id address);

/* How many of a node's low bits can be set. */
uint32_t sketch_used_bits(const sketch *s, node_id id);

/* The bits of the state in a term, not counting extensions. */
uint64_t sketch_state_bits(sketch *s, node_id id);

attempt attempt_of_one(sketch *s, node_id value, node_id succeeds, bool is_exact);

/* Makes the attempt fail unless its values meet the rules, of which there may be none. It frees
 * their array. The tries that are left are uniform if all were. */
attempt attempt_check(sketch *s, attempt a, const node_id *variables, rule *rules);

/* An stb_ds array of all its nodes. */
node_id *attempt_cone(sketch *s, const attempt *a);

#endif
