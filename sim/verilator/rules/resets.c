/* The edge that --reset gives every asserted asynchronous reset at time zero: see
 * sim/bind/resets.c.
 *
 *     always @(posedge clk or negedge rst_n)
 *
 * also waits for `posedge (taro$resetting && !rst_n)`. The input's own edge is the harness's. */
#include <string.h>

#include "sim/bind/names.h"
#include "sim/verilator/rules/rules.h"

#define MISSED "a wait for a reset, which in Verilator misses the edge of --reset at time zero"

/* The signal of `posedge x`, as text; NULL for any other item. */
static const char *signal_of(const model_rules *m, const ast *item) {
  token_id t = rewriter_token(m->r, item);
  if (!listing_is(m->text, t, "posedge negedge") || ast_child(item, LIST_condp))
    return NULL;
  return listing_quote(m->text, t + 1, listing_seek(m->text, t + 1, "or , )") - 1);
}

/* The same for all of a module's items that wait for one edge of one signal. */
static char *key_of(const model_rules *m, const ast *item) {
  return arena_printf(m->r->arena, "%u %s %s", m->r->sites[item->site].module->id,
                      ast_text(item, FIELD_edgeType), signal_of(m, item));
}

static bool is_same(const ast *a, const ast *b) {
  if (a->kind != b->kind || a->variable_id != b->variable_id || strcmp(a->name, b->name) != 0)
    return false;
  for (a = a->child, b = b->child; a && b && is_same(a, b); a = a->next)
    b = b->next;
  return !a && !b;
}

/* Counts the nodes that come before the first test of the signal. False if there is none. */
static bool find_test(const ast *a, const ast *signal, bool is_tested, uint32_t *position) {
  ++*position;
  if (is_tested && is_same(a, signal))
    return true;
  ast_each_child (child, a)
    if (child->kind != AST_SENTREE &&
        find_test(child, signal,
                  is_tested || child->list == LIST_condp ||
                      (a->kind == AST_CASE && child->list == LIST_exprp),
                  position))
      return true;
  return false;
}

/* UINT32_MAX for a signal that is not tested, or that wakes the block at both edges. */
static uint32_t position_of_test(const model_rules *m, const ast *process, const ast *item) {
  const ast *signal = ast_child(item, LIST_sensp);
  ast_each (other, rules_parent(m, item), LIST_sensesp)
    if (other != item && is_same(ast_child(other, LIST_sensp), signal))
      return UINT32_MAX;
  while (signal->kind == AST_NOT || signal->kind == AST_LOGNOT)
    signal = signal->child;
  uint32_t position = 0;
  return find_test(process, signal, false, &position) ? position : UINT32_MAX;
}

/* A block's clock is the signal that it tests last, or never. */
static bool is_reset(const model_rules *m, const ast *item) {
  const ast *list = rules_parent(m, item), *process = rules_parent(m, list);
  if (ast_count(list, LIST_sensesp) < 2)
    return false;
  ast_each (other, list, LIST_sensesp)
    if (signal_of(m, other) &&
        position_of_test(m, process, other) > position_of_test(m, process, item))
      return true;
  return false;
}

static bool is_edge(const model_rules *m, const site *x) {
  const ast *owner = x->node->kind == AST_SENITEM ? rules_parent(m, x->parent) : NULL;
  return owner && x->parent->kind == AST_SENTREE &&
         (owner->kind == AST_ALWAYS || owner->kind == AST_EVENTCONTROL) && signal_of(m, x->node);
}

/* Verilator gives no edge at time zero to a process that it has to resume, as in
 * `initial @(posedge rst)` or a block with `<= #1`. Which signals follow the reset is only guessed,
 * from their names. */
static bool may_miss_edge(const model_rules *m, const site *x) {
  const ast *owner = rules_parent(m, x->parent);
  const ast *v = rewriter_variable(m->r, ast_child(x->node, LIST_sensp));
  return (rules_waits(owner) || ast_contains(owner, AST_DELAY)) &&
         (is_reset(m, x->node) || (v && names_is_reset(v->name)));
}

/* What the top module does at time zero in a run with --reset. */
static void add_start(const model_rules *m, const char *statements) {
  listing *s = m->text;
  token_id top = rewriter_token(m->r, ast_child(m->r->tree->root, LIST_modulesp));
  listing_insert_before(
      s, listing_seek(s, top, "endmodule endinterface endprogram"),
      arena_printf(s->arena, "initial if ($c1(\"taro_has_reset()\")) %s", statements));
}

void rules_wake_resets(const model_rules *m) {
  listing *s = m->text;
  struct {
    char *key;
    bool value;
  } *resets = NULL;
  array_each (x, m->r->sites) {
    char *key = is_edge(m, x) && is_reset(m, x->node) ? key_of(m, x->node) : NULL;
    if (key)
      shput(resets, key, true);
  }
  if (resets)
    add_start(m, "taro$resetting = 1;");
  array_each (x, m->r->sites) {
    if (!is_edge(m, x) || !rewriter_claim(m->r, x->token))
      continue;
    if (resets && shgeti(resets, key_of(m, x->node)) >= 0)
      listing_insert_before(s, x->token,
                            arena_printf(s->arena, "posedge (taro$resetting && %s(1'(%s))) or",
                                         listing_is(s, x->token, "negedge") ? "!" : "",
                                         signal_of(m, x->node)));
    if (may_miss_edge(m, x))
      add_start(m, arena_printf(s->arena, "taro$depart(%u);", rules_watch(m, x->token, MISSED)));
  }
  shfree(resets);
}
