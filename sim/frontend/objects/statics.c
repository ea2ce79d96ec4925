/* A class that a module declares is a type of its own in each instance, with static variables of
 * its own. The tree has those of one instance, so the others get twins. */
#include "sim/frontend/objects/homes.h"

typedef struct static_twin {
  const variable *original;
  const ast *home;
  variable *own;
} static_twin;

const ast *static_origin(const lowering *l, const variable *v) {
  return v && v->scoped && !variable_is_automatic(v) && !ast_has(v->declaration, FLAG_isParam) &&
                 !strstr(v->name, "__VprocessQueue_") &&
                 scope_is_class(l, tree_follow(l->tree, v->scoped, FIELD_scopep))
             ? origin_of(l, v->scoped)
             : NULL;
}

static variable *twin_of(expansion *x, const variable *v, const ast *origin, const ast *home) {
  array_each (twin, x->twins)
    if (twin->original == v && twin->home == home)
      return twin->own;
  const char *name =
      arena_printf(&x->l->arena, "%s%s", home->name, name_within(origin, v->name) ?: ".$static");
  arrput(x->twins, ((static_twin){v, home, make_variable(&x->maker, name, v->type)}));
  return arrlast(x->twins).own;
}

void static_move(expansion *x, ast *reference, const ast *home) {
  const variable *v = variable_named(x->l, reference);
  const ast *origin = static_origin(x->l, v);
  x->maker.at = reference;
  bool is_known = home_for(x->l, origin, home) != NULL;
  if (origin && !is_known && !ast_has(v->declaration, FLAG_isConst))
    lowering_refuse(x->l, reference,
                    "the static %s, for a process outside its module, which has several "
                    "instances: declare its class in a package",
                    v->declaration->name);
  else if (is_known && home != origin)
    reference->variable_id = make_ref(&x->maker, twin_of(x, v, origin, home))->variable_id;
}

static void move_all(expansion *x, const rehoming *r, ast *a) {
  home_move(x, r, a);
  static_move(x, a, r->home);
  ast_each_child (child, a)
    move_all(x, r, child);
}

void statics_add_initializers(expansion *x, ast ***processes) {
  lowering *l = x->l;
  for (uint32_t i = 0, count = array_count(*processes); i < count; i++) {
    const ast *process = (*processes)[i];
    const ast *origin = scope_is_class(l, tree_follow(l->tree, process, FIELD_scopep))
                            ? origin_of(l, process)
                            : NULL;
    ast_each (home, origin ? tree_follow(l->tree, origin, FIELD_modp) : NULL, LIST_stmtsp) {
      if (home->kind != AST_SCOPE || home == origin)
        continue;
      ast *copy = make_copy(&x->maker, process);
      tree_link(x->maker.tree, copy, FIELD_scopep, home);
      move_all(x, &(rehoming){origin, home, .what = "an initializer"}, copy);
      arrput(*processes, copy);
    }
  }
}
