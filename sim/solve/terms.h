/* The solver's own netlist, and ways to look at it. A variable is an OP_STATE. A term is *open* if
 * it depends on a variable. All others are constants on the host, and logic in draw.h. */
#ifndef TARO_SOLVE_TERMS_H
#define TARO_SOLVE_TERMS_H

#include "sim/netlist/build.h"

typedef struct {
  netlist *logic;
  uint32_t *heights; /* of each variable: higher ones are drawn first. See order.h */
  uint32_t *sources; /* of each memory: its index in the message's netlist, or NO_INDEX */
  struct term_facts {
    node_id variable;
    uint32_t stamp, place;
  } * facts;
  uint32_t stamp;
  void **kept;
} term_store;

enum { SEVERAL_VARIABLES = UINT32_MAX };
enum { HEIGHT_CYCLIC = UINT32_MAX }; /* of a randc */

term_store terms_create(void);
void terms_destroy(term_store *t);

/* Returns an stb_ds array, which must not grow again, and frees it with the store. */
void *terms_keep(term_store *t, void *array);

node_id terms_add_variable(term_store *t, uint32_t width, uint32_t height);

static inline uint32_t terms_height(const term_store *t, node_id leaf) {
  return t->heights[t->logic->nodes[leaf].index];
}

/* The one that a term depends on, NO_NODE, or SEVERAL_VARIABLES. */
node_id terms_variable(term_store *t, node_id id);

/* Likewise, for a term that is made of two others. */
static inline node_id terms_join_variables(node_id a, node_id b) {
  return !a || a == b ? b : b ? SEVERAL_VARIABLES : a;
}

static inline bool terms_is_open(term_store *t, node_id id) {
  return terms_variable(t, id) != NO_NODE;
}

typedef enum {
  CONE_WHOLE,
  CONE_OPEN, /* it ends at terms that are not open, unless they only extend or invert another */
} cone_extent;

/* Whether CONE_OPEN ends at the node. */
bool terms_ends_cone(term_store *t, node_id id);

/* An stb_ds array of the roots and what they are computed from, each after its arguments, and each
 * root as early as it can be. Roots may be NO_NODE. */
node_id *terms_cone(term_store *t, const node_id *roots, size_t count, cone_extent extent);

/* A node's index in the latest cone, or NO_INDEX. */
static inline uint32_t terms_place(const term_store *t, node_id id) {
  return id < arrlenu(t->facts) && t->facts[id].stamp == t->stamp ? t->facts[id].place : NO_INDEX;
}

/* Those that the roots depend on, as a sorted array that the store keeps. */
node_id *terms_variables(term_store *t, const node_id *roots, size_t count);

/* Whether a sorted stb_ds array has the node. */
bool terms_contain(const node_id *sorted, node_id id);

typedef struct {
  node_id from, to;
} replacement;

/* Changes each root, in place. */
void terms_substitute(term_store *t, const replacement *changes, size_t change_count,
                      node_id *const *roots, size_t root_count);

/* The same for one root and one change. */
node_id terms_replace(term_store *t, node_id root, node_id from, node_id to);

/* The variable whose bits, each once, are all that is open in a term such as `{24'b0, x, 2'b0}`;
 * else NO_NODE. `*lsb` gets its place there. */
node_id terms_wired_variable(term_store *t, node_id id, uint32_t *lsb);

#endif
