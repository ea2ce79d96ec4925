/* A message as the solver reads it. Its text is a list of lines, with `;` between them. For
 * `constraint small { a < limit; }` it is
 *
 *     arg 64;begin 1;unknown 8 0;arg 8;ltu 1 2 3;hard 0 4 15:small (tb.sv:4);list 2;solve
 *
 * These lines make values, which are numbered from 1:
 *
 *     arg WIDTH                        the call's next argument
 *     const WIDTH LIMB...              from the lowest
 *     unknown WIDTH NUMBER INDEX...    what that unknown stands for at this point
 *     OPERATOR WIDTH VALUE...          a slice or a read ends with its node.index
 *
 * A clause is its word, the fields that clause_forms lists, and perhaps a name after its length.
 * `begin SEED`, `list UNKNOWN` and the order's word give the rest of the message. */
#ifndef TARO_SOLVE_PARSED_H
#define TARO_SOLVE_PARSED_H

#include "sim/base/digest.h"
#include "sim/base/error.h"
#include "sim/solve/message.h"

/* Each field is a letter: the unknown, guard, term, other and weight, and `/`, `-` and `s` for
 * is_shared, is_signed and is_soft. */
typedef struct {
  const char *word, *fields;
} clause_form;

extern const clause_form clause_forms[CLAUSE_KIND_COUNT];
extern const char *const order_words[ORDER_KEEP + 1];

typedef struct {
  clause clause; /* its `unknown` is a value, like its other fields */
  node_id after; /* the last value that comes before it */
} parsed_clause;

/* All of it lies in an arena. */
typedef struct {
  /* From 1. The index of an OP_INPUT is its first limb among the call's arguments, that of an
   * OP_CONST its first in `limbs`, and that of an OP_STATE is into `unknowns`. */
  const node *values;
  const uint32_t *limbs;
  const unknown *unknowns;
  const parsed_clause *clauses;
  const node_id *arguments, *listed;
  uint32_t value_count, clause_count, argument_count, listed_count;
  uint32_t argument_limbs;
  node_id seed; /* NO_NODE unless it begins a problem */
  message_order order;
} parsed_message;

/* Returns NULL, with a reason, for damaged text. */
const parsed_message *parsed_read(arena *a, const char *text, taro_error *error);

/* What tells an unknown from others: its number, and the values of its indices. */
digest parsed_name(const parsed_message *m, node_id value, const uint32_t *arguments);

/* The limbs of an argument or a constant. */
static inline const uint32_t *parsed_limbs(const parsed_message *m, node_id value,
                                           const uint32_t *arguments) {
  return (m->values[value].op == OP_CONST ? m->limbs : arguments) + m->values[value].index;
}

/* As message_write, for draw.h: it lists all the unknowns, numbers them by their places, keeps
 * reads as they are, and leaves out names. So equal problems have equal texts. */
const char *message_write_whole(arena *a, netlist *logic, const clause_list *list,
                                node_id **arguments);

#endif
