/* What the heading of a DPI function says, and Verilator's trees leave out. */
#include <string.h>

#include "sim/frontend/rewrite/rules.h"

static bool is_declared_a_task(const listing *s, token_id name) {
  token_id t = name;
  while (t != NO_TOKEN && !listing_is(s, t, "task function"))
    t--;
  return listing_is(s, t, "task");
}

/* A `verilator dpi_c_decl "..."` comment stands before the import's semicolon. */
static const char *find_prototype(const listing *s, token_id name) {
  const token *end = &s->tokens[listing_seek(s, name, ";")];
  const char *gap = s->text + end[-1].start + end[-1].length;
  const char *comment = arena_copy(s->arena, gap, (size_t)(s->text + end->start - gap));
  const char *word = strstr(comment, "dpi_c_decl"), *quote = word ? strchr(word, '"') : NULL;
  return quote ? arena_copy(s->arena, quote + 1, strcspn(quote + 1, "\"")) : NULL;
}

static void add_headings(rewriter *r, const ast *a, const dpi_heading **all) {
  if (!ast_has(a, FLAG_dpiImport) && !ast_has(a, FLAG_dpiExport)) {
    ast_each_child (child, a)
      add_headings(r, child, all);
    return;
  }
  token_id name = rewriter_token(r, a);
  dpi_heading h = {*all, arena_strdup(r->arena, ast_text(a, FIELD_cname)),
                   name ? find_prototype(r->text, name) : NULL, is_declared_a_task(r->text, name)};
  if (h.is_task || h.prototype)
    *all = arena_copy(r->arena, &h, sizeof h);
}

const dpi_heading *find_dpi_headings(rewriter *r) {
  const dpi_heading *all = NULL;
  add_headings(r, r->tree->root, &all);
  return all;
}
