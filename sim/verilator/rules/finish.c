/* Verilator's $finish sets a flag and leaves any loop, and the process runs on. Where a statement
 * could follow it,
 *
 *     $finish;  becomes  begin $c("taro_finish();"); wait (0); end
 *
 * A wait would move a clocked block ahead of the others that its edge wakes. So where that will do,
 * the block's statement becomes `do ... while (0);`, and a `break` leaves it. */
#include "sim/verilator/rules/rules.h"

enum { DEEPEST_CALL = 8 };

/* Facts about a statement, each of which holds for at least one chain of calls from a process to
 * it. */
enum {
  GOES_ON = 1,     /* another statement may run after it */
  CANNOT_WAIT = 2, /* it is in a function, a final block, logic or an assertion's action */
  IS_NESTED = 4,   /* in a loop or a task */
};

/* A process, a task, a function or a concurrent assertion. */
static bool is_item(const model_rules *m, const ast *a) {
  const site *x = &m->r->sites[a->site];
  return !x->procedural && (x->parent == x->module || rewriter_is(x->parent, "GENBLOCK") ||
                            (a->kind >= AST_ALWAYS && a->kind <= AST_FINAL));
}

static uint32_t survey(const model_rules *m, const ast *a, uint32_t depth, const ast **process);

static uint32_t survey_calls(const model_rules *m, const ast *task, uint32_t depth) {
  uint32_t facts = IS_NESTED | (rewriter_is(task, "FUNC") ? GOES_ON | CANNOT_WAIT : 0);
  const ast *process;
  array_each (x, m->r->sites)
    if (rewriter_is(x->node, "TASKREF") && tree_follow(m->r->tree, x->node, FIELD_taskp) == task)
      facts |= depth < DEEPEST_CALL ? survey(m, x->node, depth + 1, &process) : GOES_ON;
  return facts;
}

static uint32_t survey(const model_rules *m, const ast *a, uint32_t depth, const ast **process) {
  uint32_t facts = 0;
  for (const ast *outer; (outer = rules_parent(m, a)) && !is_item(m, a); a = outer) {
    if (outer->kind == AST_FORK) /* Verilator ends a branch at a $finish of its own */
      return depth ? facts | IS_NESTED : 0;
    facts |= ast_next(a) && a->kind != AST_CASEITEM ? GOES_ON : 0;
    facts |= outer->kind == AST_LOOP || rewriter_is(outer, "FOREACH") ? GOES_ON | IS_NESTED : 0;
  }
  *process = a;
  if (rewriter_is(a, "TASK") || rewriter_is(a, "FUNC"))
    return facts | survey_calls(m, a, depth);
  if (a->kind == AST_INITIAL || (a->kind == AST_ALWAYS && ast_child(a, LIST_sentreep)))
    return facts;
  if (a->kind == AST_ALWAYS && rules_waits(a))
    return facts | GOES_ON;
  return facts | CANNOT_WAIT;
}

#define OPENERS "begin fork case casez casex randcase"
#define CLOSERS "end join join_any join_none endcase"

token_id rules_statement_end(const listing *s, token_id t) {
  uint32_t depth = 0, loops = 0;
  for (;; t++) {
    t = listing_seek(s, t, "; do " OPENERS " " CLOSERS);
    if (t + 1 == array_count(s->tokens))
      return t;
    if (listing_is(s, t, "do") || listing_is(s, t - 1, "wait disable")) {
      loops += !depth && listing_is(s, t, "do");
      continue;
    }
    depth += listing_is(s, t, OPENERS) - listing_is(s, t, CLOSERS);
    if (depth)
      continue;
    t += listing_is(s, t, CLOSERS) && listing_is(s, t + 1, ":") ? 2 : 0;
    if (!loops && !listing_is(s, t + 1, "else"))
      return t;
    loops -= !listing_is(s, t + 1, "else");
  }
}

/* Verilator would initialise a static variable anew in each turn of the loop. */
static bool can_break(const model_rules *m, const ast *process) {
  return listing_is(m->text, rewriter_token(m->r, process),
                    "always always_ff always_comb always_latch final") &&
         !rules_waits(process) && !ast_contains(process, AST_INITIALSTATICSTMT);
}

static void wrap_in_loop(const model_rules *m, const ast *process) {
  listing *s = m->text;
  token_id t = rewriter_token(m->r, process);
  if (!rewriter_claim(m->r, t))
    return;
  if (listing_is(s, t + 1, "@"))
    t = s->tokens[t + 2].partner ?: t + 2;
  while (listing_is(s, t + 1, ". ::")) /* of `@bus.changed` */
    t += 2;
  listing_insert_after(s, t, "do");
  listing_insert_before(s, rules_statement_end(s, t + 1) + 1, "while (0);");
}

void rules_stop_at_finish(const model_rules *m) {
  listing *s = m->text;
  array_each (x, m->r->sites) {
    if (x->node->kind != AST_FINISH || !listing_is(s, x->token, "$finish $exit"))
      continue;
    const ast *process = NULL;
    uint32_t facts = survey(m, x->node, 0, &process);
    if (!(facts & GOES_ON) || !rewriter_claim(m->r, x->token))
      continue;
    bool breaks = !(facts & IS_NESTED) && can_break(m, process);
    if (!breaks && facts & CANNOT_WAIT) {
      rules_name(m, x->token, "a $finish after which the process runs on in Verilator");
      continue;
    }
    if (breaks)
      wrap_in_loop(m, process);
    listing_replace(s, x->token, listing_seek(s, x->token, ";"),
                    arena_printf(s->arena, "begin $c(\"taro_finish();\"); %s; end",
                                 breaks ? "break" : "wait (0)"));
  }
}
