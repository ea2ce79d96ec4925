#include "sim/frontend/rewrite/rules.h"

static bool is_declared_a_task(rewriter *r, const ast *a) {
  token_id t = rewriter_token(r, a);
  while (t != NO_TOKEN && !listing_is(r->text, t, "task function"))
    t--;
  return listing_is(r->text, t, "task");
}

static void add_tasks(rewriter *r, const ast *a, const char **names) {
  if (ast_has(a, FLAG_dpiImport) || ast_has(a, FLAG_dpiExport)) {
    if (is_declared_a_task(r, a))
      *names = arena_printf(r->arena, "%s%s ", *names, ast_text(a, FIELD_cname));
    return;
  }
  ast_each_child (child, a)
    add_tasks(r, child, names);
}

const char *find_dpi_tasks(rewriter *r) {
  const char *names = " ";
  add_tasks(r, r->tree->root, &names);
  return names;
}
