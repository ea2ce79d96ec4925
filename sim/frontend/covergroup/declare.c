/* Finds the covergroups and what the design does with them, and runs the other steps. */
#include "sim/base/text.h"
#include "sim/frontend/covergroup/group.h"
#include "sim/frontend/objects/homes.h"

/* Of a method for which Verilator fills in the default arguments. */
#define WRAPPER "__Vtcwrap"

covergroup *group_made_by(const expansion *x, const ast *constructor) {
  array_each (g, x->covergroups ? x->covergroups->groups : NULL)
    if (g->constructor == constructor)
      return g;
  return NULL;
}

const ast *group_add_member(expansion *x, const char *role, const type *t) {
  return expansion_hidden_member(
      x, arena_printf(&x->l->arena, "%s%u", role, ++x->covergroups->members), t);
}

static void note_call(lowering *l, const ast *call, covergroup *g, const char *name) {
  g->is_read |= starts_with(name, "get_inst_coverage") || starts_with(name, "get_coverage");
  g->is_averaged |= starts_with(name, "get_coverage");
  g->is_stopped |= !strcmp(name, "stop");
  if (is_among(name, "get_inst_coverage get_coverage"))
    lowering_refuse(l, call, "the arguments of %s(), which Verilator does not set", name);
  if (starts_with(name, "get_coverage") && origin_of(l, g->sample))
    lowering_refuse(l, call,
                    "get_coverage() in a module with several instances: call get_inst_coverage()");
}

static void find_uses(expansion *x, ast *a) {
  lowering *l = x->l;
  if (a->kind == AST_CFUNC && strstr(a->name, "coverage" WRAPPER))
    return;
  const ast *function = a->kind == AST_CCALL || a->kind == AST_CMETHODCALL || a->kind == AST_CNEW
                            ? tree_follow(l->tree, a, FIELD_funcp)
                            : NULL;
  array_each (g, function ? x->covergroups->groups : NULL)
    if (class_own_method(g->of, method_name(function)) == function)
      note_call(l, a, g, method_name(function));
  const ast *target = a->kind == AST_ASSIGN ? ast_child(a, LIST_lhsp) : NULL;
  ast *source = target ? ast_child(a, LIST_rhsp) : NULL;
  x->maker.at = a;
  if (source && !strcmp(target->name, ENCLOSING_MEMBER) &&
      !strcmp(library_call_of(l, source).text, "this"))
    make_replace(&x->maker, source, make_this(x));
  ast_each_child (child, a)
    find_uses(x, child);
}

/* Whether sampling may fail the lane, as an illegal bin or a null handle does, or has some other
 * effect outside the group. */
static bool has_effect(expansion *x, const covergroup *g, const ast *a) {
  const variable *v = variable_named(x->l, a->kind == AST_MEMBERSEL ? a->child : a);
  if (a->kind == AST_MEMBERSEL)
    return !v || strcmp(v->declaration->name, ENCLOSING_MEMBER) != 0 || ast_has(a, FLAG_WRITTEN);
  if (v)
    return ast_has(a, FLAG_WRITTEN) && !ast_has(v->declaration, FLAG_isFuncLocal) &&
           class_of(&x->classes, v->declaration) != g->of;
  bool is_plain = !make_is_statement(a) || a->kind == AST_ASSIGN || a->kind == AST_IF ||
                  a->kind == AST_CASE || a->kind == AST_VAR || a->kind == AST_CSTMT;
  return !is_plain || a->kind == AST_EXPRSTMT || a->kind == AST_CMETHODHARD ||
         ast_any_child(child, a, has_effect(x, g, child));
}

/* Makes `start` and `stop` set a member, under which all the bins are tested. */
static void rewrite_stopping(expansion *x, const covergroup *g) {
  maker *m = &x->maker;
  const ast *stopped = group_add_member(x, "$stopped", m->bit);
  for (uint32_t stops = 0; stops < 2; stops++)
    emit_into (m, class_own_method(g->of, stops ? "stop" : "start"), LIST_stmtsp)
      emit_assign(m, make_member(x, make_this(x), stopped), make_constant(m, m->bit, stops));
  ast *test = make_node(m, AST_IF, NULL);
  make_add(m, test, LIST_condp, make_not(m, make_member(x, make_this(x), stopped)));
  for (ast *s; (s = make_take(g->body, LIST_stmtsp));)
    if (s->kind != AST_VAR)
      make_add(m, test, LIST_thensp, s);
  make_add(m, g->body, LIST_stmtsp, test);
}

static void rewrite_group(expansion *x, covergroup *g) {
  bool has_default = false;
  array_each (item, g->items)
    has_default |= (*item)->illegal_default != 0;
  g->is_idle = !g->is_recorded && !g->is_read && !has_default &&
               !ast_any_child(s, g->sample, has_effect(x, g, s));
  ast_each (s, g->is_idle ? g->sample : NULL, LIST_stmtsp)
    make_displace(&x->maker, s, AST_COMMENT);
  if (g->is_idle)
    return;
  group_declare_counts(x, g);
  group_split_sample(x, g);
  group_rewrite_sample(x, g);
  group_rewrite_query(x, g);
  if (g->is_stopped)
    rewrite_stopping(x, g);
}

void covergroups_declare(expansion *x) {
  covergroups *all = x->covergroups = arena_new(&x->l->arena, covergroups, 1);
  array_each (c, x->classes.classes) {
    covergroup g = {*c, class_own_method(*c, "new"), .sample = class_own_method(*c, "sample")};
    if (!ast_has((*c)->node, FLAG_isCovergroup) || !g.constructor || !g.sample)
      continue;
    g.body = g.sample;
    g.event = ast_child(ast_find((*c)->node, AST_COVERGROUP), LIST_eventp);
    group_read_constructor(x, &g);
    arrput(all->groups, g);
  }
  if (!all->groups)
    return;
  find_uses(x, x->l->tree->root);
  array_each (g, all->groups)
    rewrite_group(x, g);
  groups_rewrite_forks(x, x->l->tree->root);
}

void covergroups_free(expansion *x) {
  if (!x->covergroups)
    return;
  array_each (g, x->covergroups->groups) {
    array_each (item, g->items) {
      array_each (l, (*item)->layers)
        arrfree(l->boxes);
      arrfree((*item)->layers);
      arrfree((*item)->bins);
      arrfree((*item)->crossed);
    }
    arrfree(g->items);
    arrfree(g->references);
  }
  arrfree(x->covergroups->groups);
  arrfree(x->covergroups->processes);
}
