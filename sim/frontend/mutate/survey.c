/* Finds the statements and port connections that may be mutated. */
#include "sim/frontend/mutate/survey.h"

#include "sim/frontend/rewrite/interval.h"

enum { LARGE_ARRAY = 1024 };

typedef struct {
  survey *s;
  const bool *in_brackets; /* by token */
  uint32_t shared_facts;   /* of all statements of the module */
  const ast *process;      /* or function, or task */
  const ast *edges;        /* the process's SENTREE, if it is edge-triggered */
  uint32_t loops;          /* around the present statement */
  bool in_reset;           /* under the test of an asynchronous reset */
  const ast **passed; /* stb_ds: the statements on every way to this one, if there are no edges */
} walker;

bool survey_refers(const survey *s, const ast *a, ast_flag access, uint32_t facts) {
  return (ast_has(a, access) && survey_has(s, survey_declaration(s, a), facts)) ||
         ast_any_child(child, a, survey_refers(s, child, access, facts));
}

static bool mentions(const survey *s, const ast *a, const ast *v, ast_flag access) {
  return (ast_has(a, access) && rewriter_variable(s->r, a) == v) ||
         ast_any_child(child, a, mentions(s, child, v, access));
}

static void note_counters(survey *s, const ast *loop, const ast *a) {
  const ast *v = rewriter_variable(s->r, a);
  if (v && ast_any_child(step, loop, mentions(s, step, v, FLAG_WRITTEN)))
    survey_note(s, rewriter_token(s->r, v), FACT_COUNTER);
  ast_each_child (child, a)
    note_counters(s, loop, child);
}

static bool is_enum(const rewriter *r, const ast *a) {
  const ast *dtype = tree_node(r->tree, a->type_id);
  while (dtype && (dtype->kind == AST_REFDTYPE || dtype->kind == AST_MEMBERDTYPE ||
                   dtype->kind == AST_PARAMTYPEDTYPE)) {
    const ast *inner =
        tree_follow(r->tree, dtype, FIELD_refDTypep) ?: tree_node(r->tree, dtype->type_id);
    dtype = inner == dtype ? NULL : inner;
  }
  return dtype && dtype->kind == AST_ENUMDTYPE;
}

static bool is_same(const survey *s, const ast *a, const ast *b) {
  if (a->kind != b->kind || strcmp(a->name, b->name) != 0 ||
      rewriter_variable(s->r, a) != rewriter_variable(s->r, b) ||
      rewriter_type(s->r, a)->width != rewriter_type(s->r, b)->width)
    return false;
  for (a = a->child, b = b->child; a && b && is_same(s, a, b); a = a->next)
    b = b->next;
  return !a && !b;
}

static bool has_part(const survey *s, const ast *a, const ast *part) {
  return is_same(s, a, part) || ast_any_child(child, a, has_part(s, child, part));
}

/* Whether every way through the statement assigns all of the target. */
static bool assigns(const survey *s, const ast *a, const ast *target) {
  switch (a->kind) {
  case AST_ASSIGN:
  case AST_ASSIGNDLY:
    while (target && !is_same(s, ast_child(a, LIST_lhsp), target))
      target = ast_child(target, LIST_fromp);
    return target != NULL;
  case AST_BEGIN:
  case AST_CASEITEM:
  case AST_INITIALAUTOMATICSTMT:
    return ast_any_child(child, a, assigns(s, child, target));
  case AST_IF:
    return ast_any_child(arm, a, arm->list == LIST_elsesp && assigns(s, arm, target)) &&
           ast_any_child(arm, a, arm->list == LIST_thensp && assigns(s, arm, target));
  case AST_CASE:
    return !ast_any_child(item, a, item->kind == AST_CASEITEM && !assigns(s, item, target)) &&
           ast_any_child(item, a, item->kind == AST_CASEITEM && !ast_child(item, LIST_condsp));
  default:
    return false;
  }
}

static bool is_assigned(const walker *w, const ast *target) {
  array_each (earlier, w->passed)
    if (assigns(w->s, *earlier, target))
      return true;
  return false;
}

static bool is_unknown(const ast *a) {
  return a->kind == AST_CONST
             ? strchr(a->name, 'x') != NULL
             : (a->kind == AST_SEL || a->kind == AST_EXTEND || a->kind == AST_REPLICATE) &&
                   is_unknown(a->child);
}

static uint32_t facts_of_value(const walker *w, const ast *value) {
  if (!values_are_plain(w->s, value) || is_unknown(value))
    return FACT_FIXED;
  return w->shared_facts | (values_survey(w->s, value) == VALUE_ZERO ? 0 : FACT_NONZERO) |
         (rewriter_type(w->s->r, value)->kind == TYPE_BITS ? 0 : FACT_AGGREGATE);
}

/* The facts of a wire that keep this driver of it from being mutated. `always @(w)` runs at time
 * zero if w is tied to a constant, but might not if a mark made w logic. */
static uint32_t untouchable(const survey *s, const ast *value) {
  return FACT_CLOCK | (interval_of(s->r, value).is_constant ? FACT_WATCHED : 0);
}

static bool holds_value(const walker *w, const ast *a) {
  return w->edges || (w->process->kind != AST_ALWAYS && a->kind == AST_ASSIGNDLY);
}

static bool shifts(const survey *s, const ast *a, const ast *v) {
  return a->kind >= AST_SHIFTL && a->kind <= AST_SHIFTRSOVR
             ? mentions(s, a, v, FLAG_READ)
             : ast_any_child(child, a, shifts(s, child, v));
}

/* A flop with a delay is only cheap while its reset assigns constants, and a loop over a large
 * array only while it has the shape of a delay line. `assign b = g ^ (b >> 1)` has no loop from a
 * bit to itself, but would have one beside its mutants. */
static bool is_costly(const walker *w, const ast *a, const ast *target) {
  const ast *wire = a->kind == AST_ASSIGNW ? rewriter_variable(w->s->r, ast_root(target)) : NULL;
  return (w->in_reset && ast_child(a, LIST_timingControlp)) || (wire && shifts(w->s, a, wire)) ||
         (w->loops && type_leaf_count(rewriter_type(w->s->r, ast_root(target))) > LARGE_ARRAY);
}

static void walk_assignment(walker *w, const ast *a) {
  survey *s = w->s;
  const ast *target = ast_child(a, LIST_lhsp), *value = ast_child(a, LIST_rhsp);
  token_id t = rewriter_token(s->r, a);
  if (!target || !value || value->kind == AST_CRESET || w->in_brackets[t])
    return;
  uint32_t kept_targets =
      FACT_COUNTER | FACT_SHARED | (a->kind == AST_ASSIGNW ? untouchable(s, value) : 0);
  bool is_fixed = !values_are_plain(s, target) || ast_contains(target, AST_STREAML) ||
                  ast_contains(target, AST_STREAMR) || is_same(s, target, value) ||
                  survey_refers(s, target, FLAG_WRITTEN, kept_targets) || is_costly(w, a, target);
  survey_note(s, t,
              FACT_ASSIGNS | facts_of_value(w, value) | (is_fixed ? FACT_FIXED : 0) |
                  (holds_value(w, a) || is_assigned(w, target) ? 0 : FACT_MUST_ASSIGN) |
                  (is_enum(s->r, target) ? FACT_ENUM : 0));
  if (!w->edges && a->kind != AST_ASSIGNW && !is_assigned(w, target) &&
      !is_same(s, target, value) && has_part(s, value, target))
    survey_note(s, rewriter_token(s->r, w->process), FACT_COUNTS_RUNS);
}

static void walk(walker *w, const ast *a);

/* Statements that may be skipped, or left early. */
static void walk_optional(walker *w, const ast *a, ast_list list) {
  uint32_t kept = array_count(w->passed);
  ast_each (child, a, list)
    walk(w, child);
  while (array_count(w->passed) > kept)
    (void)arrpop(w->passed);
}

static bool does_more_than_report(const ast *a) {
  return a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY || a->kind == AST_JUMPGO ||
         rewriter_is(a, "TASKREF");
}

static bool reads_edge(const walker *w, const ast *a) {
  const ast *v = rewriter_variable(w->s->r, a);
  return v ? mentions(w->s, w->edges, v, FLAG_READ) : ast_any_child(child, a, reads_edge(w, child));
}

static bool guards_one_assignment(const walker *w, const ast *a) {
  const ast *only = ast_child(a, LIST_thensp);
  while (only && !only->next && only->kind == AST_BEGIN)
    only = only->child;
  return only && !only->next && (only->kind == AST_ASSIGN || only->kind == AST_ASSIGNDLY) &&
         !survey_has(w->s, rewriter_token(w->s->r, only), FACT_FIXED | FACT_MUST_ASSIGN);
}

static void walk_if(walker *w, const ast *a) {
  const ast *condition = ast_child(a, LIST_condp);
  bool tests_reset = w->edges && reads_edge(w, condition), was_in_reset = w->in_reset;
  w->in_reset |= tests_reset;
  walk_optional(w, a, LIST_thensp);
  w->in_reset = was_in_reset;
  walk_optional(w, a, LIST_elsesp);
  survey_note(w->s, rewriter_token(w->s->r, a),
              FACT_TESTS | facts_of_value(w, condition) |
                  (tests_reset || !ast_any(a, does_more_than_report) ? FACT_FIXED : 0) |
                  (guards_one_assignment(w, a) ? 0 : FACT_GUARDS_MORE));
}

/* A mutant in the body of a `while` or a `for (;;)` could take away its bound. */
static bool is_counted(const survey *s, const ast *loop) {
  const ast *test = ast_find(loop, AST_LOOPTEST);
  return test && !listing_is(s->r->text, rewriter_token(s->r, loop), "while do forever") &&
         !interval_of(s->r, test->child).is_constant;
}

static void walk(walker *w, const ast *a) {
  w->loops += a->kind == AST_LOOP;
  if (a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY || a->kind == AST_ASSIGNW)
    walk_assignment(w, a);
  else if (a->kind == AST_IF)
    walk_if(w, a);
  else if (a->kind == AST_BEGIN || a->kind == AST_CASE)
    ast_each_child (child, a)
      walk(w, child);
  else if (a->kind == AST_CASEITEM || a->kind == AST_JUMPBLOCK ||
           (a->kind == AST_LOOP && is_counted(w->s, a)))
    walk_optional(w, a, LIST_stmtsp);
  w->loops -= a->kind == AST_LOOP;
  /* The result of a function starts with a CRESET, and to drop `f = 0` would change nothing. */
  const ast *value = ast_child(a, LIST_rhsp);
  if (!w->edges && a->kind != AST_BEGIN && a->kind != AST_CASEITEM &&
      !(value && value->kind == AST_CRESET))
    arrput(w->passed, a);
}

static void walk_process(walker *w, const ast *process) {
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  w->process = process;
  w->edges = sensitivity && ast_any(sensitivity, triggers_is_edge) ? sensitivity : NULL;
  bool gates_clock = !w->edges && survey_refers(w->s, process, FLAG_WRITTEN, FACT_CLOCK) &&
                     survey_refers(w->s, process, FLAG_READ, FACT_CLOCK);
  if (!gates_clock && !calls_may_wait(w->s, process))
    walk_optional(w, process, LIST_stmtsp);
}

/* The `(` or `,` before the pin's expression, in `sub u(.a(x + 1))` or `sub u(y, x + 1)`. */
static token_id find_connection(const rewriter *r, const ast *cell, const ast *pin) {
  const listing *text = r->text;
  token_id t = rewriter_token(r, pin), before = listing_seek(text, rewriter_token(r, cell), "( ;");
  if (t && listing_is(text, t - 1, ".") && listing_is(text, t - 2, "( ,"))
    return listing_is(text, t + 1, "(") ? t + 1 : NO_TOKEN;
  if (t <= before || t >= text->tokens[before].partner || listing_is(text, before + 1, "."))
    return NO_TOKEN;
  for (token_id next; (next = listing_seek(text, before + 1, ", )")) < t;)
    before = next;
  return before;
}

static void walk_pin(walker *w, const site *x) {
  survey *s = w->s;
  const ast *port = tree_follow(s->r->tree, x->node, FIELD_modVarp);
  const ast *value = ast_child(x->node, LIST_exprp);
  if (port && value && ast_text_is(port, FIELD_direction, "INPUT"))
    survey_note(
        s, find_connection(s->r, x->parent, x->node),
        FACT_CONNECTS | facts_of_value(w, value) |
            (survey_has(s, rewriter_token(s->r, port), untouchable(s, value)) ? FACT_FIXED : 0));
}

static const bool *find_bracketed(const listing *text) {
  bool *inside = arena_new(text->arena, bool, array_count(text->tokens));
  token_id end = NO_TOKEN;
  for (token_id t = 1; t < array_count(text->tokens); t++) {
    inside[t] = t < end;
    end = text->tokens[t].partner > end ? text->tokens[t].partner : end;
  }
  return inside;
}

/* Whether a driver floats depends on its form, which a mark would change. */
static void note_shared_nets(survey *s) {
  array_each (x, s->r->sites) {
    ast *net = x->node->kind == AST_ASSIGNW ? rewriter_variable(s->r, ast_child(x->node, LIST_lhsp))
                                            : NULL;
    bool is_local = net && ast_child(x->node, LIST_lhsp)->kind == AST_VARREF;
    if (net && ((is_local && ++net->drivers > 1) || ast_text_is(net, FIELD_direction, "INOUT")))
      survey_note(s, rewriter_token(s->r, net), FACT_SHARED);
  }
}

survey survey_design(rewriter *r) {
  survey s = {r, arena_new(r->arena, uint32_t, array_count(r->text->tokens))};
  array_each (x, r->sites)
    if (x->node->kind == AST_LOOPTEST)
      note_counters(&s, x->parent, x->node);
  note_shared_nets(&s);
  calls_survey(&s);
  triggers_survey(&s);
  const ast *top = ast_child(r->tree->root, LIST_modulesp);
  bool has_ports =
      top && ast_any_child(v, top, ast_text_is(v, FIELD_direction, "INPUT OUTPUT INOUT REF"));
  walker w = {&s, .in_brackets = find_bracketed(r->text)};
  array_each (x, r->sites) {
    w.shared_facts = x->module == top && !has_ports ? FACT_IN_TESTBENCH : 0;
    if (x->node->kind == AST_ALWAYS ||
        (rewriter_is(x->node, "FUNC TASK") && survey_has(&s, x->token, FACT_CALLED) &&
         !survey_has(&s, x->token, FACT_FIXED)))
      walk_process(&w, x->node);
    else if (rewriter_is(x->node, "PIN") && rewriter_is(x->parent, "CELL"))
      walk_pin(&w, x);
  }
  arrfree(w.passed);
  triggers_keep_reads(&s);
  return s;
}
