#include "sim/frontend/host/dpi_tree.h"

#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/frontend/process/thread.h"

/* An export may call a context import, which calls another export. Each level multiplies the
 * copies, so they stop at a depth and at a number of nodes. A call beyond those fails its lane. */
enum { DEEPEST_EXPORT = 3, MOST_NESTED_NODES = 100000 };

static uint32_t find_scope(lowering *l, const char *path) {
  array_each (known, l->design->dpi_scopes)
    if (strcmp(*known, path) == 0)
      return (uint32_t)(known - l->design->dpi_scopes);
  arrput(l->design->dpi_scopes, arena_strdup(&l->result->arena, path));
  return array_count(l->design->dpi_scopes) - 1;
}

static const char *instance_of(const ast *function) {
  return ast_text(ast_child(function, LIST_scopeNamep), FIELD_scopeAttr);
}

/* An export belongs to its module instance, as in Verilator. If several generate blocks of that
 * export the same name, each belongs to its block, which shows only in the function's name, as in
 * "__Vdpiexp_tb.g[0].f_TOP". */
static const char *scope_of_export(lowering *l, const ast *home, const ast *function) {
  const char *instance = scope_name(l, ast_child(function, LIST_scopeNamep));
  if (!ast_any_child(other, home,
                     other != function && ast_has(other, FLAG_dpiExportImpl) &&
                         ast_text_is(other, FIELD_cname, ast_text(function, FIELD_cname)) &&
                         strcmp(instance_of(other), instance_of(function)) == 0))
    return instance;
  const char *path = text_after(function->name, "__Vdpiexp_");
  const char *end = text_after(path, instance) ? strrchr(path + strlen(instance), '.') : NULL;
  if (!end)
    lowering_refuse(l, function, "an export that one instance has several times");
  return end ? arena_copy(&l->scratch, path, (size_t)(end - path)) : instance;
}

export_body *dpi_tree_add_export(dpi_preparer *p, export_body x) {
  dpi_signature signature = dpi_signature_of(p->l, x.index);
  p->export_rows = max_u32(p->export_rows, dpi_rows(&signature, false));
  arrput(p->exports, x);
  return &arrlast(p->exports);
}

static void declare_all(dpi_preparer *p, const ast *parent, ast *a) {
  lowering *l = p->l;
  if (ast_has(a, FLAG_dpiImportWrapper))
    dpi_declare(l, a, NO_INDEX, NULL);
  if (ast_has(a, FLAG_dpiExportImpl)) {
    uint32_t index = dpi_declare(l, a, find_scope(l, scope_of_export(l, parent, a)), a);
    if (index != NO_INDEX)
      dpi_tree_add_export(p, (export_body){a, .index = index});
  }
  for (ast *child = a->kind == AST_CFUNC ? NULL : a->child; child; child = child->next)
    declare_all(p, a, child);
}

/* ---- Making nodes ---- */

ast *dpi_tree_make(dpi_preparer *p, ast_kind kind, const ast *at) {
  return tree_new_node(p->tree, &(ast){.kind = (uint16_t)kind,
                                       .name = "",
                                       .file = at->file,
                                       .line = at->line,
                                       .last_line = at->line,
                                       .column = at->column,
                                       .variable_id = NO_INDEX});
}

ast *dpi_tree_add(ast *parent, ast_list list, ast *child) {
  ast **link = &parent->child;
  while (*link)
    link = &(*link)->next;
  child->list = (uint16_t)list;
  child->next = NULL;
  return *link = child;
}

static ast *add_call(dpi_preparer *p, ast *block, ast_list list, ast *call) {
  return dpi_tree_add(dpi_tree_add(block, list, dpi_tree_make(p, AST_STMTEXPR, call)), LIST_exprp,
                      call);
}

void dpi_tree_set_text(dpi_preparer *p, ast *a, ast_field field, const char *text) {
  ast_add_attribute(p->tree, a, (uint8_t)field, text, strlen(text));
}

static void set_reply_rows(dpi_preparer *p, ast *a, uint32_t rows) {
  dpi_tree_set_text(p, a, FIELD_widthConst, arena_printf(&p->l->scratch, "%u", rows));
}

uint32_t dpi_tree_reply_rows(const ast *a) {
  return (uint32_t)strtoul(ast_text(a, FIELD_widthConst), NULL, 10);
}

/* An ENTER or a RETURN, with a reference to each argument of the export. */
static ast *make_passage(dpi_preparer *p, ast_kind kind, const export_body *x) {
  if (x->enter)
    return tree_copy(p->tree, kind == AST_ENTER ? x->enter : x->leave);
  ast *passage = dpi_tree_make(p, kind, x->function);
  const ast *home = tree_follow(p->tree, x->function, FIELD_scopep);
  passage->variable_id = x->index;
  ast_each (formal, x->function, LIST_argsp) {
    ast *reference = dpi_tree_add(passage, LIST_argsp, dpi_tree_make(p, AST_VARREF, formal));
    reference->name = formal->name;
    reference->type_id = formal->type_id;
    ast_set(reference, kind == AST_ENTER ? FLAG_WRITTEN : FLAG_READ, true);
    ast_each (a, home, LIST_varsp)
      if (a->kind == AST_VARSCOPE && tree_follow(p->tree, a, FIELD_varp) == formal)
        reference->variable_id = a->id;
  }
  return passage;
}

/* Verilator starts an export by waking its own scheduler. */
static bool is_trigger(const ast *s) {
  const ast *target = s->kind == AST_ASSIGN ? ast_child(s, LIST_lhsp) : NULL;
  return target && strstr(target->name, "__Vdpi_export_trigger");
}

static void leave_by_jumps(dpi_preparer *p, ast *a, const ast *block) {
  if (a->kind == AST_CRETURN) {
    a->kind = AST_JUMPGO;
    tree_link(p->tree, a, FIELD_blockp, block);
  }
  ast_each_child (child, a)
    leave_by_jumps(p, child, block);
}

static void restore_calls(dpi_preparer *p, ast *a);

static void add_body(dpi_preparer *p, ast *choice, export_body *x, uint32_t rows) {
  uint32_t before = p->tree->last_id;
  add_call(p, choice, LIST_thensp, make_passage(p, AST_ENTER, x));
  ast *body = dpi_tree_add(choice, LIST_thensp, dpi_tree_make(p, AST_JUMPBLOCK, x->function));
  ast_each (s, x->function, LIST_stmtsp)
    if (!is_trigger(s))
      dpi_tree_add(body, LIST_stmtsp, tree_copy(p->tree, s));
  if (thread_needed(body))
    lowering_refuse(p->l, x->function, "an exported task that waits or forks");
  leave_by_jumps(p, body, body);
  p->nested_nodes += p->depth ? p->tree->last_id - before : 0;
  x->is_running = true;
  p->depth++;
  restore_calls(p, body);
  p->depth--;
  x->is_running = false;
  set_reply_rows(p, add_call(p, choice, LIST_thensp, make_passage(p, AST_RETURN, x)), rows);
}

void dpi_tree_serve_exports(dpi_preparer *p, ast *s, ast *import) {
  dpi_signature signature = dpi_signature_of(p->l, import->variable_id);
  uint32_t rows = max_u32(max_u32(p->export_rows, dpi_rows(&signature, true)), 1);
  ast *results = tree_copy(p->tree, import);
  results->kind = AST_RESULTS;
  set_reply_rows(p, import, rows);
  s->kind = AST_BEGIN;
  s->child = NULL;
  add_call(p, s, LIST_stmtsp, import);
  ast *holder = dpi_tree_add(s, LIST_stmtsp, dpi_tree_make(p, AST_LOOP, s));
  dpi_tree_add(dpi_tree_add(holder, LIST_stmtsp, dpi_tree_make(p, AST_LOOPTEST, s)), LIST_condp,
               dpi_tree_make(p, AST_EXPORTING, s));
  ast_list list = LIST_stmtsp;
  array_each (x, p->exports) {
    if (x->is_running || (p->depth && (x->enter || p->depth == DEEPEST_EXPORT ||
                                       p->nested_nodes > MOST_NESTED_NODES)))
      continue;
    holder = dpi_tree_add(holder, list, dpi_tree_make(p, AST_IF, s));
    dpi_tree_add(holder, LIST_condp, dpi_tree_make(p, AST_EXPORTING, s))->variable_id = x->index;
    add_body(p, holder, x, rows);
    list = LIST_elsesp;
  }
  add_call(p, holder, list, dpi_tree_make(p, AST_RETURN, s));
  add_call(p, s, LIST_stmtsp, results);
}

/* The module instance that makes the call, as in Verilator, so that all of its blocks share their
 * user data. But a call inside a generate block that is a scope must find its export. */
static uint32_t scope_of_call(dpi_preparer *p, const ast *call) {
  lowering *l = p->l;
  const char *place = scope_name(l, call->child), *path = scope_instance(l, call->child);
  array_each (x, p->exports) {
    const char *home = l->design->dpi_scopes[l->design->dpi_functions[x->index].scope];
    const char *rest = text_after(place, home);
    if (rest && (!*rest || *rest == '.') && strlen(home) > strlen(path))
      path = home;
  }
  return find_scope(l, path);
}

static void restore_call(dpi_preparer *p, ast *s, ast *call, const ast *function) {
  lowering *l = p->l;
  uint32_t index = dpi_declare(l, function, NO_INDEX, call);
  if (index == NO_INDEX || ast_count(function, LIST_argsp) != ast_count(call, LIST_argsp)) {
    if (index != NO_INDEX)
      lowering_refuse(l, call, "a call of this form");
    *s = (ast){.kind = AST_COMMENT, .next = s->next, .name = "", .list = s->list};
    return;
  }
  bool has_context = ast_has(function, FLAG_dpiContext);
  const char *text = arena_printf(&l->scratch, "%u", index);
  if (has_context)
    text = arena_printf(&l->scratch, "%s %u", text, scope_of_call(p, call));
  dpi_tree_set_text(p, call, FIELD_text, text);
  l->design->dpi_functions[index].is_called = true;
  call->child = dpi_first_argument(function, call);
  call->kind = AST_IMPORT;
  call->variable_id = index;
  if (has_context && p->exports)
    dpi_tree_serve_exports(p, s, call);
}

static void restore_calls(dpi_preparer *p, ast *a) {
  if (ast_has(a, FLAG_dpiImportWrapper) || ast_has(a, FLAG_dpiExportImpl))
    return;
  ast_each_child (child, a)
    restore_calls(p, child);
  ast *call = a->kind == AST_STMTEXPR ? ast_child(a, LIST_exprp) : NULL;
  const ast *function =
      call && call->kind == AST_CCALL ? tree_follow(p->tree, call, FIELD_funcp) : NULL;
  if (function && ast_has(function, FLAG_dpiImportWrapper))
    restore_call(p, a, call, function);
}

dpi_preparer dpi_tree_prepare(lowering *l, tree *t) {
  dpi_preparer p = {l, .tree = t};
  declare_all(&p, t->root, t->root);
  restore_calls(&p, t->root);
  return p;
}
