/* The objects of a covergroup. Each `new` may sample variables of its own: those that it is given
 * by `ref`, and those of its own instance of the module. It then makes an object of a subclass,
 * whose copy of the bins names those variables. With an event, it also gets a process:
 *
 *     cg c = new;       cg c = new; sampled[0] = c;
 *                       always @(event) if (sampled[0]) sampled[0].sample(); */
#include "sim/base/text.h"
#include "sim/frontend/covergroup/group.h"

enum { MOST_FIXED_OBJECTS = 64 }; /* of one `new`; more are kept in a queue */

static const added_method bins_method = {.name = "$sample"};

/* One `new`, in one inlined copy of its method. */
typedef struct {
  expansion *x;
  const covergroup *group;
  const ast *call;
  const ast *home;   /* the SCOPE of its module's instance, or NULL if that is unknown */
  const ast *linked; /* the instance whose variables the code in hand names; NULL for any */
  ast **places;      /* what each of the group's references stands for */
} making;

static const ast *module_of(const lowering *l, const ast *scope_node) {
  return scope_node ? tree_follow(l->tree, scope_node, FIELD_modp) : NULL;
}

const ast *group_home_of(const lowering *l, const ast *scope_node) {
  const ast *module = module_of(l, scope_node);
  bool is_class = module && (module->kind == AST_CLASS || module->kind == AST_CLASSPACKAGE);
  const ast *above = is_class ? tree_follow(l->tree, scope_node, FIELD_aboveScopep) : NULL;
  return above && strlen(above->name) < strlen(scope_node->name) ? group_home_of(l, above)
                                                                 : scope_node;
}

/* The instance in which a VARSCOPE or a CFUNC lies, if its module has others too; else NULL. */
static const ast *repeated_home_of(const lowering *l, const ast *a) {
  const ast *home = group_home_of(l, tree_follow(l->tree, a, FIELD_scopep));
  const ast *module = module_of(l, home);
  return module && ast_any_child(other, module, other->kind == AST_SCOPE && other != home) ? home
                                                                                           : NULL;
}

static bool reads_argument(lowering *l, const ast *function, const ast *a) {
  const variable *v = variable_named(l, a);
  return v ? ast_any_child(formal, function, formal == v->declaration && formal->list == LIST_argsp)
           : ast_any_child(child, a, reads_argument(l, function, child));
}

/* `sample` starts by copying its arguments into members, and keeps that part. */
void group_split_sample(expansion *x, covergroup *g) {
  maker *m = &x->maker;
  g->origin = repeated_home_of(x->l, g->sample);
  if (!g->origin && !g->references)
    return;
  m->at = g->sample;
  g->body = make_node(m, AST_CFUNC, NULL);
  ast **rest = &g->sample->child;
  ast_each_child (s, g->sample)
    if (s->list != LIST_stmtsp || reads_argument(x->l, g->sample, s))
      rest = &s->next;
  g->body->child = *rest;
  *rest = NULL;
  make_add(m, tree_follow(m->tree, g->sample, FIELD_scopep), LIST_blocksp, g->body);
  class_add_method(&x->classes, g->of, bins_method.name, g->body);
  emit_into (m, g->sample, LIST_stmtsp)
    emit_added_call(x, &bins_method, make_this(x), NULL);
}

/* What follows the instance's own name, with its dot, or NULL if the name lies elsewhere. */
static const char *name_within(const ast *scope_node, const char *name) {
  const char *rest = text_after(name, scope_node->name);
  return rest && *rest == '.' ? rest : NULL;
}

/* Each inlined call has a variable of its own in the place of this one. */
static bool is_automatic(const variable *v) {
  return ast_has(v->declaration, FLAG_isFuncLocal) ||
         ast_text_is(v->declaration, FIELD_varType, "BLOCKTEMP STMTTEMP XTEMP");
}

static variable *find_twin(const making *k, const variable *v) {
  const char *rest = NULL;
  ast_each (instance, module_of(k->x->l, k->group->origin), LIST_stmtsp)
    if (instance->kind == AST_SCOPE && (!k->linked || instance == k->linked))
      rest = rest ?: name_within(instance, v->name);
  array_each (other, rest && k->home ? k->x->l->variables : NULL) {
    const char *own = name_within(k->home, (*other)->name);
    if ((*other)->declaration == v->declaration && own && !strcmp(own, rest))
      return *other;
  }
  return NULL;
}

/* Verilator links the bins to the module's first instance and the event to one of them, and has
 * all objects sample those. */
static void move_home(const making *k, ast *a) {
  lowering *l = k->x->l;
  const variable *v = variable_named(l, a);
  const ast *used = v && !is_automatic(v)  ? v->scoped
                    : a->kind == AST_CCALL ? tree_follow(l->tree, a, FIELD_funcp)
                                           : NULL;
  const char *first = a->kind == AST_SCOPENAME && k->home
                          ? text_after(ast_text(a, FIELD_scopeAttr), "__DOT__TOP.")
                          : NULL;
  if (first && name_within(k->group->origin, first)) {
    const char *path = arena_printf(&l->arena, "__DOT__TOP.%s%s", k->home->name,
                                    name_within(k->group->origin, first));
    ast_add_attribute(k->x->maker.tree, a, FIELD_scopeAttr, path, strlen(path));
  }
  if (!used || !repeated_home_of(l, used) || (k->home && k->home == k->linked))
    return;
  const variable *twin = v ? find_twin(k, v) : NULL;
  if (twin)
    a->variable_id = twin->scoped->id;
  else
    lowering_refuse(l, a,
                    "a covergroup that uses %s, which may differ among the instances of its "
                    "module: pass the value to sample(), or to `new` by `ref`",
                    v ? v->declaration->name : "a function");
}

/* Makes a copy of the group's code that of this `new`. */
static void adapt(const making *k, ast *a) {
  const ast *member = a->kind == AST_MEMBERSEL ? tree_follow(k->x->l->tree, a, FIELD_varp) : NULL;
  array_each (r, member ? k->group->references : NULL)
    if (r->member == member) {
      make_replace(&k->x->maker, a, make_copy(&k->x->maker, k->places[r - k->group->references]));
      return;
    }
  if (k->group->origin)
    move_home(k, a);
  ast_each_child (child, a)
    adapt(k, child);
}

/* For `new(p.table[i])`, the object keeps `p` and `i` as they are now. `is_place` holds for the
 * chain of selections itself, as far as it does not start from a handle. */
static void emit_remembered(const making *k, ast *a, const ast *object, bool is_place) {
  expansion *x = k->x;
  const variable *v = variable_named(x->l, a);
  if (v && is_place && is_automatic(v))
    lowering_refuse(x->l, k->call, "an automatic variable as a covergroup's `ref` argument");
  if (v && !is_place) {
    const ast *member = group_add_member(x, "$bound", v->type);
    emit_assign(&x->maker, make_member(x, make_copy(&x->maker, object), member), a);
    make_replace(&x->maker, a, make_member(x, make_this(x), member));
    return;
  }
  ast_each_child (child, a)
    emit_remembered(
        k, child, object,
        is_place && child->list == LIST_fromp &&
            (a->kind != AST_MEMBERSEL || make_type(&x->maker, child)->handle == HANDLE_BOX));
}

static void emit_references(const making *k, const ast *object) {
  maker *m = &k->x->maker;
  ast *actual = ast_child(k->call, LIST_argsp);
  ast_each (formal, actual ? k->group->constructor : NULL, LIST_argsp) {
    array_each (r, actual ? k->group->references : NULL) {
      if (r->formal != formal)
        continue;
      make_replace(m, actual, emit_pinned(k->x, actual));
      ast *place = k->places[r - k->group->references] = make_read(make_copy(m, actual));
      place->list = LIST_exprp;
      emit_remembered(k, place, object, true);
    }
    actual = actual ? ast_next(actual) : NULL;
  }
}

static class_info *add_subclass(expansion *x, class_info *parent) {
  class_info *c = arena_new(&x->l->arena, class_info, 1);
  *c = (class_info){parent->node, parent->name, array_count(x->classes.classes) + 1,
                    .parent = parent};
  arrput(c->bases, parent);
  arrput(x->classes.classes, c);
  return c;
}

static void visit_process(expansion *x, task *t) {
  visit(x, t->node);
}

/* Returns an array or a queue of all the objects of this `new`. The rest of an array is null. */
static variable *emit_listed(expansion *x, ast *object) {
  maker *m = &x->maker;
  const type *handle = make_type(m, object);
  uint32_t most = x->position.passes;
  if (most > MOST_FIXED_OBJECTS) {
    variable *queue = make_variable(m, "$sampled", type_add_queue(&x->l->types, handle));
    emit_call(m, make_method(m, "push_back", NULL, make_written(make_ref(m, queue)), object));
    return queue;
  }
  variable *array = make_variable(m, "$sampled", type_add_array(&x->l->types, handle, most));
  variable *count = make_variable(m, "$sampled.count", m->word);
  emit_demand(m, make_compare(m, AST_LT, make_ref(m, count), make_number(m, most)),
              "a covergroup with an event is made by a recursive call");
  emit_assign(
      m, make_element(m, make_ref(m, array), most > 1 ? make_ref(m, count) : make_number(m, 0)),
      object);
  emit_add(m, count, 1);
  return array;
}

static void emit_sample_of(const making *k, variable *objects, ast *index) {
  maker *m = &k->x->maker;
  ast *object = make_element(m, make_ref(m, objects), index);
  emit_if (m, object)
    emit_direct_call(k->x, k->group->sample, object);
}

static void add_process(making *k, variable *objects) {
  expansion *x = k->x;
  maker *m = &x->maker, outer = *m;
  position around = x->position;
  m->locals = NULL;
  m->at = k->group->event;
  ast *process = make_node(m, AST_ALWAYS, NULL), *index;
  ast_add_attribute(m->tree, process, FIELD_keyword, "always", strlen("always"));
  ast *event = make_add(m, process, LIST_sentreep, make_copy(m, k->group->event));
  k->linked = NULL;
  adapt(k, event);
  if (ast_contains(event, AST_THISREF))
    lowering_refuse(x->l, k->call,
                    "a covergroup whose event is a `ref` to an object's member, or "
                    "to an element at a variable index");
  m->into = (insertion){process, LIST_stmtsp};
  if (type_is_container(objects->type))
    emit_each (m, index, make_ref(m, objects))
      emit_sample_of(k, objects, index);
  for (uint32_t i = 0; !type_is_container(objects->type) && i < around.passes; i++)
    emit_sample_of(k, objects, make_number(m, i));
  arrput(x->covergroups->processes, process);
  x->position = (position){.passes = MANY_PASSES};
  expansion_add_task(x, PHASE_GENERATE, visit_process, process, NO_SHAPE, NULL);
  x->position = around;
  *m = outer;
}

bool covergroup_expand_new(expansion *x, ast *a) {
  maker *m = &x->maker;
  covergroup *g = group_made_by(x, tree_follow(m->tree, a, FIELD_funcp));
  if (!g || g->is_idle || ast_count(a, LIST_argsp) != ast_count(g->constructor, LIST_argsp))
    return false;
  g->is_made = true;
  array_each (item, g->items)
    if ((*item)->counts)
      (*item)->counts->is_template = false;
  const ast *home = tree_follow(m->tree, a, FIELD_scopep);
  making k = {x,
              g,
              make_open(m, a),
              module_of(x->l, home) == module_of(x->l, g->origin) ? home : NULL,
              g->origin,
              arena_new(&x->l->arena, ast *, array_count(g->references))};
  class_info *c = g->body != g->sample ? add_subclass(x, g->of) : g->of;
  ast *object = emit_kept(m, "$new", make_allocation(x, make_type(m, k.call), c));
  object->list = LIST_exprp;
  emit_references(&k, object);
  if (c != g->of) {
    ast *body = make_copy(m, g->body);
    adapt(&k, body);
    class_add_method(&x->classes, c, bins_method.name, body);
  }
  emit_inlined(x, g->constructor, make_copy(m, object), k.call);
  if (g->event)
    add_process(&k, emit_listed(x, object));
  make_close(m, a, object);
  return true;
}

void covergroups_add_processes(expansion *x, ast ***processes) {
  array_each (process, x->covergroups->processes)
    arrput(*processes, *process);
}
