/* Logic that draws a solution, so that most calls of `randomize` need no host. */
#ifndef TARO_SOLVE_DRAW_H
#define TARO_SOLVE_DRAW_H

#include "sim/solve/clauses.h"

/* Remembers how problems were drawn, so that one that differs only in its state costs only a copy.
 */
typedef struct draw_memo draw_memo;
draw_memo *draw_memo_create(void);
void draw_memo_destroy(draw_memo *memo);

typedef struct draw_source {
  netlist *logic;
  /* 32 random bits, which are independent of those of every other call. */
  node_id (*random)(struct draw_source *source);
  /* Makes a memory of 32-bit words with these contents, or finds one. Returns its index. */
  uint32_t (*table)(struct draw_source *source, const uint32_t *words, uint32_t count);
  draw_memo *memo; /* may be NULL */
} draw_source;

/* Each pass through the logic is one *try*. The values of those tries that succeed have the
 * distribution that IEEE 1800 asks for, so the caller may try again or ask the host, as it likes.
 * Where hardly any try would succeed, `succeeds` is the constant 0. */
typedef struct {
  node_id succeeds;
  bool is_exact; /* a try fails only where the clauses have no solution */
} draw_outcome;

/* The list has no CLAUSE_DEFINE, and its unknowns are all different variables. `values` gets a node
 * for each unknown. */
draw_outcome draw_solution(draw_source *source, const clause_list *list, node_id *values);

#endif
