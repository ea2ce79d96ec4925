/* The wires that processes wait for, and those that drive them through continuous assignments and
 * ports. One mark in `assign core_clk = clk;` would give every flop behind it a gated clock, in the
 * lanes of all mutants. */
#include "sim/frontend/mutate/survey.h"

/* A clock is made of single bits, so in `clk & (mode == 3)` its search ends at `mode`. */
static bool note_sources(survey *s, const ast *a, fact which) {
  if (a->kind == AST_SEL || a->kind == AST_ARRAYSEL || rewriter_variable(s->r, a))
    return survey_note(s, survey_declaration(s, ast_root(a)), which);
  bool grown = false;
  ast_each_child (child, a)
    if (which != FACT_CLOCK || rewriter_type(s->r, child)->width == 1 || a->kind == AST_CONCAT)
      grown |= note_sources(s, child, which);
  return grown;
}

static bool follow(survey *s, const ast *link, fact which) {
  if (link->kind == AST_ASSIGNW)
    return survey_refers(s, ast_child(link, LIST_lhsp), FLAG_WRITTEN, which) &&
           note_sources(s, ast_child(link, LIST_rhsp), which);
  const ast *port = tree_follow(s->r->tree, link, FIELD_modVarp);
  const ast *actual = ast_child(link, LIST_exprp);
  if (!port || !actual)
    return false;
  token_id declared = rewriter_token(s->r, port);
  if (ast_text_is(port, FIELD_direction, "INPUT"))
    return survey_has(s, declared, which) && note_sources(s, actual, which);
  return survey_refers(s, actual, FLAG_WRITTEN, which) && survey_note(s, declared, which);
}

static void spread(survey *s, fact which) {
  const ast **links = NULL;
  array_each (x, s->r->sites)
    if (x->node->kind == AST_ASSIGNW || rewriter_is(x->node, "PIN"))
      arrput(links, x->node);
  for (bool grown = true; grown;) {
    grown = false;
    array_each (link, links)
      grown |= follow(s, *link, which);
  }
  arrfree(links);
}

bool triggers_is_edge(const ast *item) {
  return item->kind == AST_SENITEM && ast_text_is(item, FIELD_edgeType, "POS NEG BOTH");
}

void triggers_survey(survey *s) {
  array_each (x, s->r->sites)
    if (x->node->list == LIST_sensp)
      note_sources(s, x->node, triggers_is_edge(x->parent) ? FACT_CLOCK : FACT_WATCHED);
  spread(s, FACT_CLOCK);
  spread(s, FACT_WATCHED);
}

static bool prints(const ast *a) {
  return a->kind == AST_DISPLAY || a->kind == AST_STOP || a->kind == AST_FINISH;
}

static void note_counted(survey *s, const ast *sensitivity) {
  ast_each (item, sensitivity, LIST_sensesp)
    if (ast_child(item, LIST_sensp) && !triggers_is_edge(item))
      note_sources(s, ast_child(item, LIST_sensp), FACT_COUNTED);
}

static void keep_reads(survey *s, const ast *a) {
  survey_note(s, rewriter_token(s->r, a), FACT_KEEPS_READS);
  ast_each_child (child, a)
    keep_reads(s, child);
}

/* `always @* if (a) n = n + 1;` would no longer wait for `a` if the condition were fixed, and
 * `always @(w) n = n + 1;` would run at time zero if w were tied to 0. No mark can do either. */
void triggers_keep_reads(survey *s) {
  array_each (x, s->r->sites) {
    const ast *a = x->node, *sensitivity = ast_child(a, LIST_sentreep);
    if (a->kind != AST_ALWAYS && a->kind != AST_EVENTCONTROL)
      continue;
    bool counts_runs =
        survey_has(s, x->token, FACT_COUNTS_RUNS) || ast_any(a, ast_draws) || calls_may_wait(s, a);
    if (counts_runs || ast_any(a, prints))
      note_counted(s, sensitivity);
    if (counts_runs && !ast_child(sensitivity, LIST_sensesp))
      keep_reads(s, a);
  }
  spread(s, FACT_COUNTED);
  array_each (x, s->r->sites)
    if (x->node->kind == AST_ALWAYS && !ast_any(x->node, triggers_is_edge) &&
        survey_refers(s, x->node, FLAG_WRITTEN, FACT_COUNTED))
      keep_reads(s, x->node);
}
