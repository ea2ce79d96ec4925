/* Adds the process of netlist/host/harness.h to the tree, and lowers what is particular to it. */
#ifndef TARO_FRONTEND_HOST_HARNESS_TREE_H
#define TARO_FRONTEND_HOST_HARNESS_TREE_H

#include "sim/frontend/host/dpi_tree.h"

typedef struct lowered_harness {
  ast *process;
  variable *inputs, *time;
  variable *wake;      /* the time at which the design's next delay ends; may be NULL */
  variable **members;  /* stb_ds, beside design.members */
  uint32_t main_index; /* of its effect, once that is made */
  bool shows_name;     /* some text of the design's has the model's name in it */
} lowered_harness;

static inline bool harness_is_process(const lowering *l, const ast *process) {
  return l->harness && process == l->harness->process;
}

/* Sets lowering.harness. The final blocks move into the new process. */
void harness_tree_add(dpi_preparer *p, ast ***processes);

/* The rest are in harness_lower.c. */

/* What an AST_HARNESS computes, by its variable_id. */
typedef enum {
  HARNESS_ZERO,
  HARNESS_OBSERVED, /* from its children */
  HARNESS_NEXT_BIT, /* HARNESS_HAS_NEXT */
  HARNESS_PAGE,     /* of the first child, from the second */
} harness_operation;

node_id evaluate_harness(lowering *l, ast *a);

/* Puts the process's start into set-up, and adds a thread for the rest. */
void harness_lower_start(lowering *l);

/* Once all processes are lowered. */
void harness_lower_end(lowering *l);

/* A bit that changes with the inputs of each eval. */
node_id harness_parity(lowering *l);

#endif
