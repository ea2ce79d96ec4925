#include "sim/frontend/objects/homes.h"

#include "sim/base/text.h"

static const ast *module_of(const lowering *l, const ast *scope_node) {
  return scope_node ? tree_follow(l->tree, scope_node, FIELD_modp) : NULL;
}

bool scope_is_class(const lowering *l, const ast *scope_node) {
  const ast *module = module_of(l, scope_node);
  return module && (module->kind == AST_CLASS || module->kind == AST_CLASSPACKAGE);
}

const ast *home_of_scope(const lowering *l, const ast *scope_node) {
  const ast *above =
      scope_is_class(l, scope_node) ? tree_follow(l->tree, scope_node, FIELD_aboveScopep) : NULL;
  return above && strlen(above->name) < strlen(scope_node->name) ? home_of_scope(l, above)
                                                                 : scope_node;
}

const ast *origin_of(const lowering *l, const ast *a) {
  const ast *home = a ? home_of_scope(l, tree_follow(l->tree, a, FIELD_scopep)) : NULL;
  const ast *module = module_of(l, home);
  return module && ast_any_child(other, module, other->kind == AST_SCOPE && other != home) ? home
                                                                                           : NULL;
}

const ast *home_for(const lowering *l, const ast *origin, const ast *home) {
  return origin && module_of(l, home) == module_of(l, origin) ? home : NULL;
}

const class_info *class_at_home(expansion *x, class_info *c, const ast *constructor) {
  const ast *home = home_for(x->l, origin_of(x->l, constructor), x->position.home);
  array_each (known, home ? x->classes.classes : NULL)
    if ((*known)->parent == c && (*known)->home == home)
      return *known;
  if (!home)
    return c;
  class_info *own = class_add_subclass(x->l, &x->classes, c);
  own->home = home;
  return own;
}

const char *name_within(const ast *scope_node, const char *name) {
  const char *rest = text_after(name, scope_node->name);
  return rest && *rest == '.' ? rest : NULL;
}

static variable *find_twin(lowering *l, const rehoming *r, const variable *v) {
  const char *rest = NULL;
  ast_each (instance, module_of(l, r->origin), LIST_stmtsp)
    if (instance->kind == AST_SCOPE && (r->names_any || instance == r->origin))
      rest = rest ?: name_within(instance, v->name);
  array_each (other, rest && r->home ? l->variables : NULL) {
    const char *own = name_within(r->home, (*other)->name);
    if ((*other)->declaration == v->declaration && own && !strcmp(own, rest))
      return *other;
  }
  return NULL;
}

static void move_scope_name(expansion *x, const rehoming *r, ast *a) {
  const char *first = scope_name(x->l, a);
  if (!r->home || !name_within(r->origin, first))
    return;
  const char *path =
      arena_printf(&x->l->arena, "__DOT__TOP.%s%s", r->home->name, name_within(r->origin, first));
  ast_add_attribute(x->maker.tree, a, FIELD_scopeAttr, path, strlen(path));
}

void home_move(expansion *x, const rehoming *r, ast *a) {
  lowering *l = x->l;
  const variable *v = variable_named(l, a);
  if (a->kind == AST_SCOPENAME)
    move_scope_name(x, r, a);
  if (!v || variable_is_automatic(v) || !origin_of(l, v->scoped) ||
      scope_is_class(l, tree_follow(l->tree, v->scoped, FIELD_scopep)) ||
      (r->home == r->origin && !r->names_any))
    return;
  const variable *twin = find_twin(l, r, v);
  if (twin)
    a->variable_id = twin->scoped->id;
  else
    lowering_refuse(l, a,
                    "%s that uses %s, which may differ among the instances of its module: pass "
                    "it as an argument",
                    r->what, v->declaration->name);
}
