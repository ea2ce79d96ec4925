/* What the sized tree says of the listing's tokens. A token stands for a node in each instance of
 * its module and each round of a generate loop, and it has a fact if any of those gives it. */
#ifndef TARO_FRONTEND_MUTATE_SURVEY_H
#define TARO_FRONTEND_MUTATE_SURVEY_H

#include "sim/frontend/rewrite/rules.h"

typedef enum {
  /* Of the `=`, `<=`, `+=`, `++`, `return` or `if` of a statement, or of the `(` or `,` before what
   * an input port is connected to. */
  FACT_ASSIGNS = 1 << 0,
  FACT_TESTS = 1 << 1,
  FACT_CONNECTS = 1 << 2,
  FACT_FIXED = 1 << 3, /* it must not be mutated; also of a function's name */
  FACT_IN_TESTBENCH = 1 << 4,
  FACT_MUST_ASSIGN = 1 << 5,  /* it is continuous, or would leave a latch if it were dropped */
  FACT_ENUM = 1 << 6,         /* the target, which cannot take a 0 */
  FACT_AGGREGATE = 1 << 7,    /* the value is an unpacked array or struct */
  FACT_NONZERO = 1 << 8,      /* the value is not known to be 0 */
  FACT_GUARDS_MORE = 1 << 9,  /* a false condition does more than to drop one assignment */
  FACT_KEEPS_READS = 1 << 10, /* a mutant must read the same variables */
  FACT_COUNTS_RUNS = 1 << 11, /* of an `always` without edges: each run may change its result */

  /* Inside an expression. */
  FACT_VARIABLE = 1 << 12,  /* a name that is no constant and no loop counter */
  FACT_DECIDED = 1 << 13,   /* an operator whose result the parameters fix, as in `ENABLED && x` */
  FACT_UNDECIDED = 1 << 14, /* such an operator, where they do not */
  FACT_WIDE = 1 << 15,      /* a unary operator whose operand is not one unsigned bit */
  FACT_LOGICAL = 1 << 16,   /* a `>>>` whose operand is unsigned */

  /* Of the name in a declaration. */
  FACT_COUNTER = 1 << 17, /* a loop assigns the variable, and tests it */
  FACT_CLOCK = 1 << 18,   /* the variable is a clock or an asynchronous reset, or makes one */
  FACT_WATCHED = 1 << 19, /* a process waits for any change of it, or of what it drives */
  FACT_COUNTED = 1 << 20, /* and it matters how often that process runs */
  FACT_SHARED = 1 << 21,  /* the net may have several drivers */
  FACT_CALLED = 1 << 22,
  FACT_WAITS = 1 << 23,
  FACT_IMPURE = 1 << 24,
} fact;

typedef struct {
  rewriter *r;
  uint32_t *facts; /* by token */
} survey;

survey survey_design(rewriter *r);

static inline bool survey_has(const survey *s, token_id t, uint32_t facts) {
  return s->facts[t] & facts;
}

/* Returns whether any of the facts is new. */
static inline bool survey_note(survey *s, token_id t, uint32_t facts) {
  bool is_new = t && facts & ~s->facts[t];
  s->facts[t] |= t ? facts : 0;
  return is_new;
}

/* The token that declares the variable which a reference names, or NO_TOKEN. */
static inline token_id survey_declaration(const survey *s, const ast *reference) {
  return rewriter_token(s->r, rewriter_variable(s->r, reference));
}

/* Whether there is a reference below `a` with this access, whose variable has one of the facts. */
bool survey_refers(const survey *s, const ast *a, ast_flag access, uint32_t facts);

/* calls.c. Gives functions and tasks their facts. */
void calls_survey(survey *s);

/* The token that declares the function or task which the node calls, or NO_TOKEN. */
token_id calls_callee(const survey *s, const ast *a);

bool calls_may_wait(const survey *s, const ast *a);

/* triggers.c. Gives FACT_CLOCK and FACT_WATCHED. */
void triggers_survey(survey *s);

/* Gives FACT_COUNTED and FACT_KEEPS_READS, once processes have FACT_COUNTS_RUNS. */
void triggers_keep_reads(survey *s);

bool triggers_is_edge(const ast *item);

/* values.c. Gives the facts inside an expression, and returns what the parameters say of it. */
typedef enum { VALUE_ZERO, VALUE_NONZERO, VALUE_UNKNOWN } known_value;
known_value values_survey(survey *s, const ast *a);

/* Whether it is two-state logic without side effects. */
bool values_are_plain(const survey *s, const ast *a);

#endif
