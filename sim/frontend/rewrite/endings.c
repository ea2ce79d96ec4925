/* The rules for $finish and $stop, on which a lane's verdict rests. */
#include "sim/frontend/rewrite/interval.h"

static void fail_at_stops(rewriter *r, const ast *a) {
  token_id t = a->kind == AST_STOP ? rewriter_token(r, a) : NO_TOKEN;
  if (listing_is(r->text, t, "$stop") && rewriter_claim(r, t))
    listing_replace(r->text, t, t, "$fatal");
  ast_each_child (child, a)
    fail_at_stops(r, child);
}

/* `assert (ok) else $stop;` is a failure even where a plain $stop passes. */
void rewrite_assertion_stops(rewriter *r) {
  array_each (x, r->sites)
    if (x->node->list == LIST_failsp)
      fail_at_stops(r, x->node);
}

/* Finds the $finish and $stop calls that a process can reach. One in a check of parameters, such as
 * `if (WIDTH < 1) $finish;`, does not count. */
static void find_below(rewriter *r, const ast *a, bool *visited, design_endings *found) {
  token_id t = rewriter_token(r, a);
  found->finishes |= a->kind == AST_FINISH || a->kind == AST_FINISHFORK;
  found->stops |= a->kind == AST_STOP && listing_is(r->text, t, "$stop");
  if (a->kind == AST_IF || a->kind == AST_CASE)
    if (interval_of(r, a->child).is_constant)
      return;
  const ast *called =
      rewriter_is(a, "TASKREF FUNCREF") ? tree_follow(r->tree, a, FIELD_taskp) : NULL;
  if (called && !visited[rewriter_token(r, called)]) {
    visited[rewriter_token(r, called)] = true;
    find_below(r, called, visited, found);
  }
  ast_each_child (child, a)
    if (child->list != LIST_failsp)
      find_below(r, child, visited, found);
}

design_endings find_endings(rewriter *r) {
  design_endings found = {false, false};
  bool *visited = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (x, r->sites)
    if (x->node->kind >= AST_ALWAYS && x->node->kind < AST_FINAL)
      find_below(r, x->node, visited, &found);
  return found;
}
