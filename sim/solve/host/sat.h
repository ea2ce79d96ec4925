/* A puzzle in the hands of PicoSAT. */
#ifndef TARO_SOLVE_HOST_SAT_H
#define TARO_SOLVE_HOST_SAT_H

#include "sim/solve/bits/circuit.h"
#include "sim/solve/valuation.h"

typedef enum { SAT_NO, SAT_YES, SAT_GAVE_UP } sat_answer;

typedef struct {
  const puzzle *of;
  circuit circuit;
  struct PicoSAT *solver;
  bool *is_encoded; /* for each gate */
  bool gave_up;
} sat_problem;

/* With the hard rules. All its searches together may make `effort` propagations. */
void sat_begin(sat_problem *s, const puzzle *z, uint64_t effort);
void sat_end(sat_problem *s);

/* A node is to have this value: for good, or only in the next search. */
void sat_require(sat_problem *s, node_id id, const uint64_t *words, bool is_for_good);

/* Makes searches start from the values that the leaves have, and so end near them. */
void sat_prefer(sat_problem *s, const valuation *v);

/* Once it has given up, it always does. After SAT_YES the leaves have the solution. */
sat_answer sat_search(sat_problem *s, valuation *v);

#endif
