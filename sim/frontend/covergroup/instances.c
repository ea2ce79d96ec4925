/* The objects of a covergroup. Each `new` may sample variables of its own: those that it is given
 * by `ref`, and those of its own instance of the module. It then makes an object of a subclass,
 * whose copy of the bins names those variables. With an event, it also gets a process:
 *
 *     cg c = new;       cg c = new; sampled[0] = c;
 *                       always @(event) if (sampled[0]) sampled[0].sample(); */
#include "sim/base/text.h"
#include "sim/frontend/covergroup/group.h"
#include "sim/frontend/objects/homes.h"

enum { MOST_FIXED_OBJECTS = 64 }; /* of one `new`; more are kept in a queue */

static const added_method bins_method = {.name = "$sample"};

/* One `new`, in one inlined copy of its method. */
typedef struct {
  expansion *x;
  const covergroup *group;
  const ast *call;
  rehoming homes;
  ast **places; /* what each of the group's references stands for */
} making;

static bool reads_argument(lowering *l, const ast *function, const ast *a) {
  const variable *v = variable_named(l, a);
  return v ? ast_any_child(formal, function, formal == v->declaration && formal->list == LIST_argsp)
           : ast_any_child(child, a, reads_argument(l, function, child));
}

/* `sample` starts by copying its arguments into members, and keeps that part. */
void group_split_sample(expansion *x, covergroup *g) {
  maker *m = &x->maker;
  g->origin = origin_of(x->l, g->sample);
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

/* Verilator links the bins to the module's first instance and the event to one of them, and has
 * all objects sample those. */
static void move_home(const making *k, ast *a) {
  const rehoming *r = &k->homes;
  home_move(k->x, r, a);
  if (a->kind == AST_CCALL && origin_of(k->x->l, tree_follow(k->x->l->tree, a, FIELD_funcp)) &&
      (r->home != r->origin || r->names_any))
    lowering_refuse(k->x->l, a,
                    "a covergroup that calls a function of a module with several instances");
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
  if (v && is_place && variable_is_automatic(v))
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

static void emit_sample_of(const making *k, const ast *event, variable *objects, ast *index) {
  maker *m = &k->x->maker;
  ast *object = make_element(m, make_ref(m, objects), index);
  emit_if (m, object) {
    emit_handle_checks(k->x, event);
    emit_direct_call(k->x, k->group->sample, object);
  }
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
  k->homes.names_any = true;
  adapt(k, event);
  if (ast_contains(event, AST_THISREF))
    lowering_refuse(x->l, k->call,
                    "a covergroup whose event is a `ref` to an object's member, or "
                    "to an element at a variable index");
  m->into = (insertion){process, LIST_stmtsp};
  if (type_is_container(objects->type))
    emit_each (m, index, make_ref(m, objects))
      emit_sample_of(k, event, objects, index);
  for (uint32_t i = 0; !type_is_container(objects->type) && i < around.passes; i++)
    emit_sample_of(k, event, objects, make_number(m, i));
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
  making k = {x,
              g,
              make_open(m, a),
              {g->origin, home_for(x->l, g->origin, x->position.home), .what = "a covergroup"},
              arena_new(&x->l->arena, ast *, array_count(g->references))};
  class_info *c = g->body != g->sample ? class_add_subclass(x->l, &x->classes, g->of) : g->of;
  ast *object = emit_kept(m, "$new", make_allocation(x, make_type(m, k.call), c));
  object->list = LIST_exprp;
  if (g->objects)
    emit_add(m, g->objects, 1);
  emit_references(&k, object);
  if (c != g->of) {
    c->home = k.homes.home;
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
