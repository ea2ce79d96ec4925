/* Tells harness/turns.h where each thread begins, so that it can follow the order of our trail:
 *
 *     fork a(); b(); join     fork begin if ($c32("taro_begin(SITE, true)")) #1; a(); end ... join
 *
 * That delay takes no time. It also makes Verilator evaluate logic after any turn of the thread. */
#include "sim/netlist/variation/trail.h"
#include "sim/verilator/rules/rules.h"

typedef struct {
  char *key;
  bool value;
} name_set;

typedef struct {
  const model_rules *m;
  name_set *tasks; /* stb_ds: the names of those that may wait, whichever class has them */
  bool *waits;     /* by token */
} thread_finder;

static bool is_wait(thread_finder *f, const ast *a) {
  if (rewriter_is(a, "TASKREF METHODCALL"))
    return shget(f->tasks, a->name);
  return a->kind == AST_DELAY || a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT ||
         a->kind == AST_FORK || a->kind == AST_WAITFORK;
}

static bool mark_waits(thread_finder *f, const ast *a) {
  bool waits = is_wait(f, a);
  f->waits[rewriter_token(f->m->r, a)] |= waits;
  ast_each_child (child, a)
    waits |= a->kind != AST_ASSIGNDLY && mark_waits(f, child);
  return waits;
}

static void find_waiting_tasks(thread_finder *f) {
  shput(f->tasks, "get", true); /* of mailboxes and semaphores */
  shput(f->tasks, "put", true);
  shput(f->tasks, "peek", true);
  for (ptrdiff_t known = 0; known < shlen(f->tasks);) {
    known = shlen(f->tasks);
    array_each (x, f->m->r->sites)
      if (rewriter_is(x->node, "TASK") && mark_waits(f, x->node))
        shput(f->tasks, x->node->name, true);
  }
}

static const char *announcement(const model_rules *m, token_id t, bool yields) {
  location at = listing_locate(m->text, t);
  return arena_printf(m->text->arena, " if ($c32(\"taro_begin(%uU, %s)\") != 0) #1; ",
                      trail_site(at.file, at.line), yields ? "true" : "false");
}

static void wrap_statement(listing *s, token_id first, const char *before) {
  listing_insert_after(s, first - 1, arena_printf(s->arena, " begin %s", before));
  listing_insert_after(s, rules_statement_end(s, first), " end");
}

/* The first token inside the `begin` or `fork` at `t`, which may have a label; else NO_TOKEN. */
static token_id enter_block(const listing *s, token_id t, const char *keyword) {
  t += !listing_is(s, t, keyword) && listing_is(s, t + 1, ":") ? 2 : 0;
  return !listing_is(s, t, keyword) ? NO_TOKEN : listing_is(s, t + 1, ":") ? t + 3 : t + 1;
}

/* As in taro-sim, the statements before the first that may wait run before any thread does. */
static void announce_initial(const thread_finder *f, token_id keyword) {
  listing *s = f->m->text;
  const char *text = announcement(f->m, keyword, true);
  if (!enter_block(s, keyword + 1, "begin")) {
    wrap_statement(s, keyword + 1, text);
    return;
  }
  token_id last = rules_statement_end(s, keyword + 1);
  for (token_id t = keyword + 1; t < last;) {
    token_id next = enter_block(s, t, "begin");
    if (!next && listing_is(s, t, "end"))
      next = t + (listing_is(s, t + 1, ":") ? 3 : 1);
    token_id end = next ? NO_TOKEN : rules_statement_end(s, t);
    if (!next && memchr(f->waits + t, true, end + 1 - t)) {
      listing_insert_after(s, t - 1, text);
      return;
    }
    t = next ?: end + 1;
  }
}

/* One that starts with an event control must be waiting there by the edges of time zero. */
static void announce_always(const model_rules *m, const site *x) {
  listing *s = m->text;
  token_id t = x->token;
  bool has_event = listing_is(s, t + 1, "@");
  if ((has_event && (listing_is(s, t + 2, "*") || listing_is(s, t + 3, "*"))) ||
      ast_contains(x->node, AST_INITIALSTATICSTMT))
    return;
  listing_replace(
      s, t, t, arena_printf(s->arena, "initial begin %s forever", announcement(m, t, !has_event)));
  listing_insert_after(s, rules_statement_end(s, t + 1), " end");
}

static token_id skip_declarations(const model_rules *m, const ast *block, token_id t) {
  ast_each_child (child, block) {
    token_id name = child->kind == AST_VAR ? rewriter_token(m->r, child) : NO_TOKEN;
    while (t <= name)
      t = rules_statement_end(m->text, t) + 1;
  }
  while (listing_is(m->text, t, "typedef localparam parameter import"))
    t = rules_statement_end(m->text, t) + 1;
  return t;
}

static void announce_branches(const model_rules *m, const site *x) {
  listing *s = m->text;
  token_id first = enter_block(s, x->token, "fork");
  ast_each (branch, x->node, LIST_forksp) {
    token_id within = rewriter_token(m->r, branch);
    if (within < first)
      continue;
    while (rules_statement_end(s, first) < within)
      first = rules_statement_end(s, first) + 1;
    token_id inside = enter_block(s, first, "begin");
    if (inside)
      listing_insert_after(s, skip_declarations(m, branch, inside) - 1,
                           announcement(m, within, true));
    else
      wrap_statement(s, first, announcement(m, within, true));
    first = rules_statement_end(s, first) + 1;
  }
}

void rules_announce_threads(const model_rules *m) {
  listing *s = m->text;
  thread_finder f = {m, .waits = arena_new(s->arena, bool, array_count(s->tokens))};
  bool *is_done = arena_new(s->arena, bool, array_count(s->tokens));
  find_waiting_tasks(&f);
  array_each (x, m->r->sites) {
    ast_kind kind = x->node->kind;
    const char *keywords = kind == AST_FORK      ? "fork"
                           : kind == AST_INITIAL ? "initial"
                           : kind == AST_ALWAYS  ? "always always_ff"
                                                 : NULL;
    if (!keywords || !listing_is(s, x->token, keywords) || !mark_waits(&f, x->node) ||
        is_done[x->token])
      continue;
    is_done[x->token] = true;
    if (kind == AST_FORK)
      announce_branches(m, x);
    else if (kind == AST_INITIAL)
      announce_initial(&f, x->token);
    else
      announce_always(m, x);
  }
  shfree(f.tasks);
}
