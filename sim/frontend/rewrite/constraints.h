/* Verilator turns constraints into text for an SMT solver, and gives up on some. So they never
 * reach it as constraints. Each block becomes a function, and each `randomize` a `$c`, whose
 * operands it sizes and resolves like any expression:
 *
 *     constraint small { if (a) b < 4; }
 *     function void taro$c$small();
 *       $c32("taro$all", $c32("taro$if", (a), $c32("taro$hard", (b < 4))));
 *     endfunction
 *
 * constraint/marks.h lists the marks. */
#ifndef TARO_FRONTEND_REWRITE_CONSTRAINTS_H
#define TARO_FRONTEND_REWRITE_CONSTRAINTS_H

#include "sim/frontend/rewrite/rules.h"

/* Whether the text has any of the words that rewrite_constraints looks for. */
bool constraints_may_occur(const listing *s);

/* Returns the declarations that the edits need. */
const char *rewrite_constraints(rewriter *r);

/* `obj.randomize(a, b) with (c) {...}`. A token is NO_TOKEN where the call lacks that part. */
typedef struct {
  token_id first, name, last;
  token_id arguments, names, block; /* the opening brackets */
  bool is_std;
  const ast *of; /* the object's CLASS, or NULL */
} random_call;

/* Whether the site is a call of one of these built-in methods, which spaces separate. */
bool random_call_at(rewriter *r, const site *x, const char *methods, random_call *call);

/* The class that a CLASS extends, or NULL. */
const ast *class_parent(rewriter *r, const ast *c);

/* ---- what the files that read constraints share ---- */

typedef struct loop_index {
  const struct loop_index *outer;
  token_id name;
} loop_index;

typedef struct {
  rewriter *r;
  listing *text;
  char *declarations; /* stb_ds */
  struct {
    token_id key;
    const type *value;
  } * index_types;
  /* Of the inline constraints being rewritten; else NULL. */
  const random_call *call;
  const char *object;
  const loop_index *indices;
} constraint_rewriter;

/* Rewrites the block or the single constraint at `t`, and returns its last token. */
token_id rewrite_constraint_set(constraint_rewriter *c, token_id t);

/* Gives the names in an expression their meaning: a loop's index, or a member of the object. */
void rewrite_constraint_names(constraint_rewriter *c, token_id first, token_id end);

/* The text of a name such as `a.b[i]`, with the meanings of its parts. */
const char *constraint_quote(constraint_rewriter *c, token_id first, token_id end);

/* `{a, b} == 0;` starts with a brace too. */
bool constraint_is_block(const constraint_rewriter *c, token_id t);

/* The `->` of an implication, or else the `dist` or the `;`. */
token_id constraint_expression_end(const constraint_rewriter *c, token_id t, bool finds_arrow);

/* Of an item of a `dist`: the `:=` or the `:/`, or else the item's end. */
token_id constraint_weight(const constraint_rewriter *c, token_id t);

/* Whether the text before `.randomize` can be written again without effects. */
bool object_may_repeat(const char *object);

/* What one token of a name becomes. */
const char *constraint_name(constraint_rewriter *c, token_id t);

#endif
