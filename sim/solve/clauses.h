/* The constraints of one `randomize`, as nodes of a netlist.
 *
 *     rand bit [7:0] a;  int limit;  constraint c { a < limit; }
 *
 * has an *unknown* for `a`, which is a leaf, and one CLAUSE_HARD. Any node that depends on no
 * unknown, such as `limit`, is *state*: it has a value by the time that the problem is solved. */
#ifndef TARO_SOLVE_CLAUSES_H
#define TARO_SOLVE_CLAUSES_H

#include "sim/netlist/netlist.h"

enum { UNKNOWN_MOST_INDICES = 8 };

/* To the host, two unknowns are one if their numbers and the values of their indices are equal. So
 * `d[i]` in a loop stands for a different variable in each round. */
typedef struct {
  node_id leaf; /* an OP_STATE that nothing else uses */
  uint32_t number;
  node_id indices[UNKNOWN_MOST_INDICES]; /* state of any width, up to the first NO_NODE */
} unknown;

/* `guard` has one bit, and may depend on unknowns. A clause has no effect where it is 0. */
typedef enum {
  CLAUSE_VARIABLE, /* `unknown` is to be solved for; it does nothing if that is already declared */
  CLAUSE_DEFINE,   /* from now on `unknown` stands for `term`, which may use its old meaning */
  CLAUSE_HARD,     /* `term`, of one bit, must hold */
  CLAUSE_SOFT,     /* it holds if it can, together with the hard ones and the later soft ones */
  CLAUSE_UNSOFT,   /* `disable soft`: drops the earlier soft clauses with `unknown` in their term */
  CLAUSE_BEFORE,   /* `solve term before other`, for all the unknowns in each */
  /* `unknown` is a randc, and so is solved first. `term` says that its value is new in this cycle,
   * and outranks every soft clause. Several for one unknown hold together, or are all dropped. */
  CLAUSE_FRESH,
  /* `term dist {...}`, with the CLAUSE_ITEMs that follow. Its value is chosen before the unknowns
   * that no `solve before` or `dist` orders, and after those of its guard. Among the values that
   * leave a solution, each is as likely as its weight says. */
  CLAUSE_DIST,
  CLAUSE_ITEM, /* the values from `term` to `other`, as wide as the dist's; none if those fall */
  CLAUSE_KIND_COUNT
} clause_kind;

typedef struct {
  clause_kind kind;
  uint32_t unknown; /* an index into clause_list.unknowns */
  node_id guard;    /* of the hard, soft, unsoft and dist clauses; else NO_NODE */
  node_id term, other;
  node_id weight;   /* of an item: at most 64 bits. Unknowns in it are solved before the dist */
  bool is_shared;   /* an item has `:/`, so its values share the weight */
  bool is_signed;   /* a dist compares with signs */
  bool is_soft;     /* a dist has `soft` */
  const char *name; /* such as "small (tb.sv:12)", to say what conflicts; may be NULL */
} clause;

/* Both are stb_ds arrays. */
typedef struct {
  unknown *unknowns;
  clause *clauses;
} clause_list;

#endif
