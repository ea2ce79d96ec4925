/* A problem in a test, with the two ways to solve it. The interpreter's evaluator, which shares no
 * code with the solver, says what the nodes are. */
#ifndef TARO_TESTS_SOLVE_RIG_H
#define TARO_TESTS_SOLVE_RIG_H

#include "sim/interp/evaluator.h"
#include "sim/solve/draw.h"
#include "sim/solve/host/session.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/support.h"

typedef struct {
  node_id value;
  bool is_signed;
} typed;

typedef struct {
  draw_source source;
  netlist *logic;
  dice dice;
  clause_list list;
  struct {
    char *key;
    typed value;
  } * names;
  uint32_t **inputs; /* the limbs of each: the seed, the state, and random words */
  node_id seed;
  uint32_t *randoms; /* their inputs */
  uint32_t **tables; /* the words of each memory */
  evaluator values;
  uint32_t evaluated_nodes;

  constraint_solver *solver;
  solver_session session;
  const char *conflict; /* the names of the latest warning, with spaces between; else NULL */
  const char *failure;

  node_id *drawn;
  draw_outcome outcome;
} rig;

rig *rig_create(uint64_t seed);
void rig_destroy(rig *r);
void rig_set_effort(rig *r, solver_effort effort);

/* A negative width makes it signed. Each returns the leaf. */
node_id rig_unknown(rig *r, const char *name, int width);
node_id rig_state(rig *r, const char *name, int width, uint64_t value);
void rig_set_state(rig *r, node_id leaf, uint64_t value);
uint32_t rig_memory(rig *r, uint32_t width, const uint32_t *words, uint32_t count);

/* An expression in postfix, such as "a b + 100 <". Operands are extended as in Verilog, to at least
 * 32 bits. Beside its operators there are "x low high in", "x ones", "x [7:4]" and "mask x @". */
node_id rig_term(rig *r, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The name of a hard clause is its text. */
void rig_hard(rig *r, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rig_add(rig *r, clause c);

/* The items are like "0:=40 1..3:/w". The guard may be NULL. */
void rig_dist(rig *r, const char *guard, const char *value, const char *items);

/* With the unknowns as they were last set or solved. */
uint64_t rig_value(rig *r, node_id id);
void rig_set_unknown(rig *r, uint32_t index, uint64_t value);
void rig_assert_hard_clauses(rig *r);

typedef struct {
  const parsed_message *parsed;
  node_id *arguments; /* in the netlist's arena */
  uint32_t *listed;   /* likewise */
} letter;

/* Writes a message of the clauses so far, which lists all unknowns unless `listed` is given. */
letter rig_write(rig *r, bool begins, message_order order, const uint32_t *listed);

/* Sends it with a new seed, and sets the listed unknowns. */
session_status rig_send(rig *r, const letter *l);

void rig_build_draw(rig *r);

/* If it succeeds, sets the unknowns. */
bool rig_try(rig *r);

typedef struct {
  uint32_t nodes, randoms, reads, table_words;
} draw_size;

/* Of what rig_build_draw has added, without constants. */
draw_size rig_measure(rig *r);

/* Fails the test if a count has no probability, or chi-squared is 5.5 deviations too large. */
void assert_distribution(const uint32_t *counts, const double *probabilities, uint32_t size,
                         const char *what);

#endif
