/* Finds the covergroups and what the design does with them, and runs the other steps. */
#include "sim/base/text.h"
#include "sim/frontend/covergroup/group.h"

/* Of a method for which Verilator fills in the default arguments. */
#define WRAPPER "__Vtcwrap"

typedef struct {
  expansion *x;
  const ast *scope_node;
  struct {
    uint64_t key;
    bool value;
  } * warned; /* by place, since each instance of a module has a copy of its code */
} user;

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

static void warn(user *u, const ast *a, const char *text) {
  lowering *l = u->x->l;
  location at = lowering_locate(l, a);
  if (l->notes && hmgeti(u->warned, group_place_of(a)) < 0)
    fprintf(l->notes, "warning: %s:%u: %s\n", at.file ?: "?", at.line, text);
  hmput(u->warned, group_place_of(a), true);
}

static void note_call(user *u, const ast *call, covergroup *g, const char *name) {
  g->is_read |= starts_with(name, "get_inst_coverage");
  if (!strcmp(name, "get_inst_coverage"))
    warn(u, call, "as in Verilator, get_inst_coverage() does not set its arguments");
  else if (starts_with(name, "get_coverage"))
    warn(u, call, "as in Verilator, get_coverage() is always 0: call get_inst_coverage()");
  else if (!strcmp(name, "stop"))
    warn(u, call, "as in Verilator, a covergroup goes on sampling after stop(): use `iff`");
}

static void find_uses(user *u, ast *a) {
  lowering *l = u->x->l;
  if (a->kind == AST_CFUNC && strstr(a->name, "coverage" WRAPPER))
    return;
  u->scope_node = a->kind == AST_SCOPE ? a : u->scope_node;
  const ast *function = a->kind == AST_CCALL || a->kind == AST_CMETHODCALL || a->kind == AST_CNEW
                            ? tree_follow(l->tree, a, FIELD_funcp)
                            : NULL;
  array_each (g, function ? u->x->covergroups->groups : NULL)
    if (class_own_method(g->of, method_name(function)) == function)
      note_call(u, a, g, method_name(function));
  /* A class's methods lie in the first instance of its module, whichever calls them. */
  if (a->kind == AST_CNEW && u->scope_node && group_home_of(l, u->scope_node) == u->scope_node)
    tree_link(u->x->maker.tree, a, FIELD_scopep, u->scope_node);
  const ast *target = a->kind == AST_ASSIGN ? ast_child(a, LIST_lhsp) : NULL;
  ast *source = target ? ast_child(a, LIST_rhsp) : NULL;
  u->x->maker.at = a;
  if (source && !strcmp(target->name, ENCLOSING_MEMBER) &&
      !strcmp(library_call_of(l, source).text, "this"))
    make_replace(&u->x->maker, source, make_this(u->x));
  ast_each_child (child, a)
    find_uses(u, child);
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

static void rewrite_group(expansion *x, covergroup *g) {
  g->is_idle = !g->is_recorded && !g->is_read && !ast_any_child(s, g->sample, has_effect(x, g, s));
  ast_each (s, g->is_idle ? g->sample : NULL, LIST_stmtsp)
    make_displace(&x->maker, s, AST_COMMENT);
  if (g->is_idle)
    return;
  group_declare_counts(x, g);
  group_split_sample(x, g);
  group_rewrite_sample(x, g);
  group_rewrite_query(x, g);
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
  user u = {.x = x};
  find_uses(&u, x->l->tree->root);
  hmfree(u.warned);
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
