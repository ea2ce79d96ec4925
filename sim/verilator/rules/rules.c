#include "sim/verilator/rules/rules.h"

#include "sim/base/embed.h"

EMBED(declarations_source, "sim/verilator/rules/declarations.sv");
EMBED(solutions_source, "sim/verilator/rules/solutions.sv");

const char *rules_solution_declarations(void) {
  return solutions_source;
}

void rules_name(const model_rules *m, token_id t, const char *what) {
  if (t)
    arrput(*m->departures, ((departure){what, listing_locate(m->text, t), false}));
}

uint32_t rules_watch(const model_rules *m, token_id t, const char *what) {
  arrput(*m->departures, ((departure){what, listing_locate(m->text, t), true}));
  return array_count(*m->departures) - 1;
}

bool rules_mentions(const model_rules *m, const ast *a, const ast *v) {
  bool found = rewriter_variable(m->r, a) == v;
  ast_each_child (child, a)
    found = found || rules_mentions(m, child, v);
  return found;
}

static void end_top_with(const model_rules *m, const char *text) {
  token_id name = rewriter_token(m->r, ast_child(m->r->tree->root, LIST_modulesp));
  listing_insert_before(m->text, listing_seek(m->text, name, "endmodule endprogram"), text);
}

/* A mailbox or a semaphore is an object too. */
static bool has_objects(const model_rules *m) {
  array_each (x, m->r->sites)
    if (x->token && (rewriter_is(x->node, "NEW") || x->node->kind == AST_CLASS))
      return true;
  return false;
}

static void name_own_solutions(const model_rules *m) {
  array_each (x, m->r->sites)
    if (listing_is(m->text, x->token, "randomize") && !strcmp(x->node->name, "randomize"))
      rules_name(m, x->token, "a randomize under a harness, which Verilator solves by itself");
}

const char *rules_apply(rewriter *r, void *context) {
  rules_options *options = context;
  model_rules m = {r, r->text, options->departures, options};
  array_each (x, r->sites)
    x->node->site = (uint32_t)(x - r->sites); /* for rules_parent */
  if (!options->has_harness)
    rules_stop_at_finish(&m);
  rules_wake_resets(&m);
  rules_wake_at_first_values(&m);
  rules_share_draws(&m);
  rules_postpone_printing(&m);
  rules_drop_dumps(&m);
  rules_guard_selects(&m);
  rules_name_level_blocks(&m);
  rules_name_constructs(&m);
  if (options->has_stuck_bits) /* the model releases every force as it starts */
    end_top_with(&m, " initial $c(\"void taro_force(); taro_force();\");");
  if (options->has_harness)
    name_own_solutions(&m);
  const char *loading = options->has_harness ? NULL : rules_share_solutions(&m);
  options->follows_trail |= loading || (!options->has_harness && has_objects(&m));
  if (options->follows_trail)
    rules_announce_threads(&m);
  return arena_printf(r->arena, "%s%s", declarations_source, loading ?: "");
}
