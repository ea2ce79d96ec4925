/* Verilator runs a level-sensitive block as logic: at time zero, and then whenever it sees fit.
 * This names the blocks for which that may show. sim/frontend/process/level.c has the exact rules.
 */
#include "sim/verilator/rules/rules.h"

#define BLOCK "a level-sensitive block that "

/* The processes that assign to a variable. */
typedef struct {
  const ast *key;
  const ast *process;
  bool is_shared;  /* several processes assign to it */
  bool is_whole;   /* one assigns all of it */
  bool has_start;  /* it has an initialiser too */
  bool is_counter; /* of a loop */
} writers;

typedef struct {
  const ast *key;
  bool value;
} variable_set;

typedef struct {
  const model_rules *m;
  writers *writers;
  const ast *list; /* the block's, or NULL */
  variable_set *listed, *assigned;
  const char *reason;
} level_survey;

static void note_writers(level_survey *s, const ast *process, const ast *a, bool in_test) {
  const ast *v = rewriter_variable(s->m->r, a);
  if (v && (in_test || ast_has(a, FLAG_WRITTEN))) {
    if (hmgeti(s->writers, v) < 0)
      hmputs(s->writers, ((writers){.key = v}));
    writers *w = hmgetp(s->writers, v);
    if (in_test) {
      w->is_counter |= rules_parent(s->m, a)->kind != AST_LOOPTEST;
    } else if (process->kind == AST_INITIALSTATIC) {
      w->has_start = true;
    } else {
      w->is_shared |= w->process && w->process != process;
      w->is_whole |= a->list != LIST_fromp;
      w->process = process;
    }
  }
  ast_each_child (child, a)
    note_writers(s, process, child, in_test || a->kind == AST_LOOPTEST);
}

static void look_at_variable(level_survey *s, const ast *a, const ast *v) {
  const writers *w = hmgetp_null(s->writers, v);
  const ast *user = rules_parent(s->m, a);
  if (!ast_has(a, FLAG_WRITTEN)) {
    if (s->list && !ast_has(v, FLAG_isParam) && hmgeti(s->listed, v) < 0 &&
        hmgeti(s->assigned, v) < 0 && *v->name != '_')
      s->reason = s->reason ?: BLOCK "reads a signal that is not in its list";
    return;
  }
  const ast *value = a->list == LIST_lhsp ? ast_child(user, LIST_rhsp) : NULL;
  if (value && hmgeti(s->assigned, v) < 0 && rules_mentions(s->m, value, v) &&
      value->kind != AST_VARREF && value->kind != AST_COND)
    s->reason = BLOCK "counts, and so depends on how often it runs";
  else if (w && w->is_shared && w->is_whole && !w->is_counter)
    s->reason = BLOCK "shares a result with another process";
  else if (w && s->list && (w->has_start || rewriter_type(s->m->r, v)->two_state) && !w->is_counter)
    s->reason = s->reason ?: BLOCK "Verilator runs at time zero, though nothing has changed";
  hmput(s->assigned, v, true);
}

static void look_at(level_survey *s, const ast *a) {
  const ast *v = rewriter_variable(s->m->r, a);
  if (v && a->list != LIST_sensp)
    look_at_variable(s, a, v);
  else if (a->kind == AST_TIME || a->kind == AST_TIMED || a->kind == AST_RAND ||
           a->kind == AST_URANDOMRANGE || a->kind == AST_FIREEVENT || a->kind == AST_DISPLAY ||
           a->kind == AST_FINISH || a->kind == AST_STOP || a->kind == AST_CMETHODHARD ||
           rewriter_is(a, "TASKREF"))
    s->reason = s->reason ?: BLOCK "depends on when it runs";
  ast_each_child (child, a)
    if (child != s->list)
      look_at(s, child);
}

static void note_listed(level_survey *s, const ast *a) {
  const ast *v = rewriter_variable(s->m->r, a);
  if (v)
    hmput(s->listed, v, true);
  ast_each_child (child, a)
    note_listed(s, child);
}

static bool is_level_sensitive(const listing *text, const site *x) {
  ast_each (item, ast_child(x->node, LIST_sentreep), LIST_sensesp)
    if (!ast_text_is(item, FIELD_edgeType, "CHANGED"))
      return false;
  return listing_is(text, x->token, "always_comb always_latch") ||
         (listing_is(text, x->token, "always") && listing_is(text, x->token + 1, "@"));
}

void rules_name_level_blocks(const model_rules *m) {
  level_survey s = {.m = m};
  array_each (x, m->r->sites)
    if ((x->node->kind >= AST_ALWAYS && x->node->kind < AST_FINAL) || rewriter_is(x->node, "TASK"))
      note_writers(&s, x->node, x->node, false);
  array_each (x, m->r->sites) {
    if (x->node->kind != AST_ALWAYS || !is_level_sensitive(m->text, x))
      continue;
    s.list = ast_child(x->node, LIST_sentreep);
    s.reason = rules_waits(x->node) ? BLOCK "waits, and that Verilator starts at time zero" : NULL;
    if (s.list)
      note_listed(&s, s.list);
    look_at(&s, x->node);
    if (s.reason)
      rules_name(m, x->token, s.reason);
    hmfree(s.listed);
    hmfree(s.assigned);
  }
  hmfree(s.writers);
}
