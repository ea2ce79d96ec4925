/* Which functions and tasks may be mutated, and which may be called by what is mutated. */
#include "sim/frontend/mutate/survey.h"

typedef enum { UNSEEN, OPEN, CLOSED } progress;

static const ast *called_by(const survey *s, const ast *a) {
  return rewriter_is(a, "TASKREF FUNCREF") ? tree_follow(s->r->tree, a, FIELD_taskp) : NULL;
}

token_id calls_callee(const survey *s, const ast *a) {
  return rewriter_token(s->r, called_by(s, a));
}

/* `q <= #1 d` does not wait. */
bool calls_may_wait(const survey *s, const ast *a) {
  return (a->kind >= AST_DELAY && a->kind <= AST_WAITFORK) ||
         survey_has(s, calls_callee(s, a), FACT_WAITS) ||
         ast_any_child(child, a,
                       child->list == LIST_timingControlp ? a->kind == AST_ASSIGN
                                                          : calls_may_wait(s, child));
}

static bool has_side_effect(const survey *s, const ast *a) {
  const ast *v = rewriter_variable(s->r, a);
  return (v && ast_has(a, FLAG_WRITTEN) && !ast_has(v, FLAG_isFuncLocal)) ||
         (a->list == LIST_stmtsp && ast_text_is(a, FIELD_direction, "OUTPUT INOUT REF")) ||
         (a->kind >= AST_DISPLAY && a->kind <= AST_FFLUSH) ||
         (a->kind >= AST_RAND && a->kind <= AST_FOPENMCD) ||
         (a->kind >= AST_FGETC && a->kind <= AST_SYSTEMT) || a->kind == AST_CEXPRUSER ||
         a->kind == AST_DISTUNIFORM || ast_has(a, FLAG_dpiImport) ||
         survey_has(s, calls_callee(s, a), FACT_IMPURE) ||
         ast_any_child(child, a, has_side_effect(s, child));
}

/* Gives a function its facts after those that it calls. A mutant of one that calls itself might
 * never return, and could not be inlined. */
static void visit_callees(survey *s, const ast *a, uint8_t *seen) {
  const ast *callee = called_by(s, a);
  token_id t = rewriter_token(s->r, callee);
  if (t && seen[t] == OPEN)
    survey_note(s, t, FACT_FIXED | FACT_IMPURE);
  if (t && seen[t] == UNSEEN) {
    seen[t] = OPEN;
    visit_callees(s, callee, seen);
    seen[t] = CLOSED;
    survey_note(s, t,
                FACT_CALLED | (calls_may_wait(s, callee) ? FACT_WAITS | FACT_FIXED : 0) |
                    (has_side_effect(s, callee) ? FACT_IMPURE : 0));
  }
  ast_each_child (child, a)
    visit_callees(s, child, seen);
}

/* Returns whether any was not fixed before. */
static bool fix_callees(survey *s, const ast *a) {
  bool grown = survey_note(s, calls_callee(s, a), FACT_FIXED);
  ast_each_child (child, a)
    grown |= fix_callees(s, child);
  return grown;
}

static const char *word_at(const listing *text, token_id t) {
  return arena_copy(text->arena, text->text + text->tokens[t].start, text->tokens[t].length);
}

/* The call in `localparam W = bits(N);` has left no node. A mutant of `bits` would change W, which
 * no mark can do. */
static void fix_elaborated(survey *s) {
  const listing *text = s->r->text;
  bool *has_node = arena_new(s->r->arena, bool, array_count(text->tokens));
  struct {
    const char *key;
    bool value; /* some call of that name has no node */
  } *names = NULL;
  array_each (x, s->r->sites) {
    has_node[x->token] |= x->node->kind == AST_VAR || rewriter_variable(s->r, x->node) ||
                          rewriter_is(x->node, "FUNC FUNCREF TASKREF");
    if (x->token && rewriter_is(x->node, "FUNC"))
      shput(names, word_at(text, x->token), false);
  }
  for (token_id t = 2; names && t + 1 < array_count(text->tokens); t++) {
    if (text->tokens[t].kind != TOKEN_WORD || has_node[t] ||
        (has_node[t - 1] && listing_is(text, t - 1, ". ::")) ||
        listing_is(text, t - 2, "endfunction") || (t > 2 && listing_is(text, t - 3, "import")))
      continue;
    ptrdiff_t found = shgeti(names, word_at(text, t));
    if (found >= 0)
      names[found].value = true;
  }
  array_each (x, s->r->sites)
    if (x->token && rewriter_is(x->node, "FUNC") && shget(names, word_at(text, x->token)))
      survey_note(s, x->token, FACT_FIXED);
  shfree(names);
}

/* Verilator works out `ports[last()]` later, if that is an interface or what a wire drives. */
static bool is_constant_index(const survey *s, const site *x) {
  if (x->node->list != LIST_bitp && x->node->list != LIST_lsbp)
    return false;
  const ast *whole = ast_root(x->parent);
  return (!x->procedural && ast_has(whole, FLAG_WRITTEN)) ||
         ast_text_is(rewriter_variable(s->r, whole), FIELD_varType, "IFACEREF");
}

void calls_survey(survey *s) {
  uint8_t *seen = arena_new(s->r->arena, uint8_t, array_count(s->r->text->tokens));
  visit_callees(s, s->r->tree->root, seen);
  fix_elaborated(s);
  /* A loop's bound must stay constant, and the value of a `force` has no moment at which it runs.
   */
  array_each (x, s->r->sites)
    if (x->node->kind == AST_LOOPTEST || x->node->kind == AST_ASSIGNFORCE ||
        x->node->kind == AST_ASSIGNCONT || is_constant_index(s, x))
      fix_callees(s, x->node);
  for (bool grown = true; grown;) {
    grown = false;
    array_each (x, s->r->sites)
      if (survey_has(s, x->token, FACT_FIXED) && !survey_has(s, x->token, FACT_WAITS) &&
          rewriter_is(x->node, "FUNC TASK"))
        grown |= fix_callees(s, x->node);
  }
}
