/* The marks of rewrite/constraints.h. Each is a `$c`, with one of these texts and then operands. */
#ifndef TARO_FRONTEND_CONSTRAINT_MARKS_H
#define TARO_FRONTEND_CONSTRAINT_MARKS_H

#include "sim/base/text.h"
#include "sim/frontend/tree/tree.h"

#define MARK_PREFIX "taro$"

/* Calls. The first operand is the object, or for rand_mode perhaps a member. */
#define MARK_RANDOMIZE MARK_PREFIX "randomize" /* then perhaps MARK_ONLY, and perhaps MARK_ALL */
#define MARK_STD_RANDOMIZE MARK_PREFIX "std"   /* likewise, with 0 as the object */
#define MARK_ONLY MARK_PREFIX "only"           /* the variables that are random */
#define MARK_RAND_MODE MARK_PREFIX "rand_mode"
#define MARK_CONSTRAINT_MODE MARK_PREFIX "constraint_mode" /* a name may follow, after a space */
#define MARK_SRANDOM MARK_PREFIX "srandom"
#define MARK_GET_RANDSTATE MARK_PREFIX "get_randstate"
#define MARK_SET_RANDSTATE MARK_PREFIX "set_randstate"

#define MARK_CAST MARK_PREFIX "cast" /* see rewrite/casts.c */

/* Constraints. */
#define MARK_ALL MARK_PREFIX "all"
#define MARK_HARD MARK_PREFIX "hard"
#define MARK_SOFT MARK_PREFIX "soft"
#define MARK_UNSOFT MARK_PREFIX "unsoft"
#define MARK_IF MARK_PREFIX "if"         /* a condition, and one or two constraints */
#define MARK_EACH MARK_PREFIX "each"     /* an array, the variable of its index, a constraint */
#define MARK_BEFORE MARK_PREFIX "before" /* two MARK_ALLs, of variables */
#define MARK_UNIQUE MARK_PREFIX "unique"
#define MARK_DIST MARK_PREFIX "dist" /* an expression, and items */
#define MARK_SOFT_DIST MARK_PREFIX "soft_dist"
#define MARK_ITEM MARK_PREFIX "item"     /* `:=`: a value or two bounds, and a weight */
#define MARK_SHARED MARK_PREFIX "shared" /* `:/` */
#define MARK_OPEN MARK_PREFIX "open"     /* the bound `$` */
#define MARK_STATIC MARK_PREFIX "static" /* starts the function of a static constraint */

/* How the names of a constraint's function and of an index start. */
#define MARK_CONSTRAINT MARK_PREFIX "c$"
#define MARK_INDEX "__Vindex"

/* "" for any other node. */
static inline const char *mark_text(const ast *a) {
  bool is_embedded = a && (a->kind == AST_CEXPRUSER || a->kind == AST_CSTMTUSER) && a->child;
  const char *text = is_embedded ? ast_text(a->child, FIELD_text) : "";
  return starts_with(text, MARK_PREFIX) ? text : "";
}

/* `marks` is one or several, which spaces separate. */
static inline bool mark_is(const ast *a, const char *marks) {
  return *mark_text(a) && is_one_of(mark_text(a), strcspn(mark_text(a), " "), marks);
}

#define mark_each(operand, mark)                                                                   \
  for (ast * (operand) = (mark)->child->next; (operand); (operand) = (operand)->next)

#endif
