#include "sim/verilator/rules/rules.h"

#include "sim/base/embed.h"

EMBED(declarations_source, "sim/verilator/rules/declarations.sv");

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

const char *rules_apply(rewriter *r, void *context) {
  const rules_options *options = context;
  model_rules m = {r, r->text, options->departures};
  array_each (x, r->sites)
    x->node->site = (uint32_t)(x - r->sites); /* for rules_parent */
  if (!options->has_harness)
    rules_stop_at_finish(&m);
  rules_wake_resets(&m);
  rules_share_draws(&m);
  rules_postpone_printing(&m);
  rules_drop_dumps(&m);
  rules_guard_selects(&m);
  rules_name_level_blocks(&m);
  rules_name_constructs(&m);
  if (options->has_stuck_bits) /* the model releases every force as it starts */
    end_top_with(&m, " initial $c(\"void taro_force(); taro_force();\");");
  return declarations_source;
}
