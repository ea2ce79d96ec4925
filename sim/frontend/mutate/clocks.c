/* The wires that carry clocks and asynchronous resets. One mark in `assign core_clk = clk;` would
 * give every flop behind it a gated clock, in the lanes of all mutants. */
#include "sim/frontend/mutate/survey.h"

/* A clock is made of single bits, so in `clk & (mode == 3)` the search ends at `mode`. */
static bool note_clocks(survey *s, const ast *a) {
  if (a->kind == AST_SEL || a->kind == AST_ARRAYSEL || rewriter_variable(s->r, a))
    return survey_note(s, survey_declaration(s, ast_root(a)), FACT_CLOCK);
  bool grown = false;
  ast_each_child (child, a)
    if (rewriter_type(s->r, child)->width == 1 || a->kind == AST_CONCAT)
      grown |= note_clocks(s, child);
  return grown;
}

static bool follow_pin(survey *s, const ast *pin) {
  const ast *port = tree_follow(s->r->tree, pin, FIELD_modVarp);
  const ast *actual = ast_child(pin, LIST_exprp);
  if (!port || !actual)
    return false;
  token_id declared = rewriter_token(s->r, port);
  if (ast_text_is(port, FIELD_direction, "INPUT"))
    return survey_has(s, declared, FACT_CLOCK) && note_clocks(s, actual);
  return survey_refers(s, actual, FLAG_WRITTEN, FACT_CLOCK) && survey_note(s, declared, FACT_CLOCK);
}

void clocks_survey(survey *s) {
  const ast **links = NULL;
  array_each (x, s->r->sites) {
    const ast *a = x->node;
    if (a->kind == AST_SENITEM && ast_text_is(a, FIELD_edgeType, "POS NEG BOTH"))
      note_clocks(s, ast_child(a, LIST_sensp));
    else if (a->kind == AST_ASSIGNW || rewriter_is(a, "PIN"))
      arrput(links, a);
  }
  for (bool grown = true; grown;) {
    grown = false;
    array_each (link, links)
      if ((*link)->kind != AST_ASSIGNW)
        grown |= follow_pin(s, *link);
      else if (survey_refers(s, ast_child(*link, LIST_lhsp), FLAG_WRITTEN, FACT_CLOCK))
        grown |= note_clocks(s, ast_child(*link, LIST_rhsp));
  }
  arrfree(links);
}
