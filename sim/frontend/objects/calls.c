/* Calls, `new` and `$cast`. A virtual call is a chain of `if`s, which gains an arm whenever its
 * handle turns out to reach another class. */
#include "sim/base/text.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/covergroup/covergroup.h"
#include "sim/frontend/objects/homes.h"

typedef struct arm {
  struct arm *next;
  const ast *home;
  ast *function, *test; /* an IF, which gets its condition last */
} arm;

typedef struct {
  const ast *call, *self;
  const ast *function;       /* as the call names it */
  const added_method *added; /* or else this */
  bool is_virtual;
  arm *arms;
} dispatch;

ast *make_allocation(expansion *x, const type *t, const class_info *of) {
  ast *a = make_node(&x->maker, AST_CNEW, t);
  ast_set(a, FLAG_EXPANDED, true);
  a->shape = shape_add(&x->shapes);
  uint32_t passes = t->handle == HANDLE_BOX ? MANY_PASSES : x->position.passes;
  a->variable_id = shape_add_allocation(&x->shapes, a->shape,
                                        (allocation){of, passes, .call = x->position.call});
  return a;
}

void emit_null_check(expansion *x, ast *handle) {
  bool is_interface = make_type(&x->maker, handle)->handle == HANDLE_INTERFACE;
  if (!ast_has(handle, FLAG_THIS) && handle->kind != AST_THISREF)
    emit_demand(&x->maker, handle,
                is_interface ? "a null virtual interface is used" : NULL_MESSAGE);
}

ast *make_is_of(expansion *x, ast *handle, const class_info *c) {
  return make_compare(&x->maker, AST_EQ, make_member(x, handle, x->tag),
                      make_number(&x->maker, c->tag));
}

static ast *add_method(expansion *x, const added_method *added, class_info *c) {
  maker *m = &x->maker, outer = *m;
  m->at = c->node;
  m->locals = NULL;
  ast *function = make_node(m, AST_CFUNC, NULL), *result = NULL;
  function->name = added->name;
  class_add_method(&x->classes, c, added->name, function);
  if (added->gives_text) {
    variable *v = make_temporary(m, "$text", m->string);
    ast *formal = make_add(m, function, LIST_argsp, (ast *)v->declaration);
    ast_add_attribute(m->tree, formal, FIELD_direction, "INOUT", strlen("INOUT"));
    result = make_ref(m, v);
    result->list = LIST_exprp;
  }
  emit_into (m, function, LIST_stmtsp)
    added->make(x, c, result);
  *m = outer;
  return function;
}

/* NULL if an object of the class cannot get here. */
static ast *implementation(expansion *x, const dispatch *d, const class_info *c) {
  class_info *declared = class_of(&x->classes, c->node);
  if (d->added)
    return class_own_method(c, d->added->name)
               ?: class_own_method(declared, d->added->name) ?: add_method(x, d->added, declared);
  if (!class_derives(c, class_of(&x->classes, d->function)))
    return NULL;
  return d->is_virtual ? class_find_method(c, method_name(d->function)) : (ast *)d->function;
}

static void add_arm(expansion *x, task *t, ast *function, const ast *home) {
  maker *m = &x->maker;
  dispatch *d = t->data;
  arm **link = &d->arms;
  insertion into = {t->node, LIST_stmtsp};
  for (; *link && ((*link)->function != function || (*link)->home != home); link = &(*link)->next)
    into = (insertion){(*link)->test, LIST_elsesp};
  if (*link || !function)
    return;
  m->at = d->call;
  m->locals = inlined_locals(x);
  ast *test = make_add(m, into.parent, into.list, make_node(m, AST_IF, NULL));
  *link = arena_copy(&x->l->arena, &(arm){NULL, home, function, test}, sizeof(arm));
  bool is_object = make_type(m, d->self)->handle == HANDLE_OBJECT;
  x->position.home = home ?: t->position.home;
  emit_into (m, test, LIST_thensp)
    emit_inlined(x, function, is_object ? make_copy(m, d->self) : NULL, d->call);
  x->position.home = t->position.home;
  visit(x, test);
}

static void grow_dispatch(expansion *x, task *t) {
  const dispatch *d = t->data;
  for (uint32_t i = 0; i < array_count(shape_find(&x->shapes, t->shape)->classes); i++) {
    const class_info *c = shape_find(&x->shapes, t->shape)->classes[i];
    add_arm(x, t, implementation(x, d, c), c->home);
  }
  for (uint32_t i = 0; i < array_count(shape_find(&x->shapes, t->shape)->instances); i++)
    add_arm(x, t, (ast *)d->function,
            x->classes.instances[shape_find(&x->shapes, t->shape)->instances[i] - 1]);
}

static ast *make_either(maker *m, ast *a, ast *b) {
  return make_compare(m, AST_OR, a, b);
}

static void choose_arms(expansion *x, task *t) {
  maker *m = &x->maker;
  const dispatch *d = t->data;
  for (const arm *a = d->arms; a; a = a->next) {
    ast *chosen = make_constant(m, m->bit, !a->next);
    const shape *s = shape_find(&x->shapes, t->shape);
    array_each (c, a->next ? s->classes : NULL)
      if (implementation(x, d, *c) == a->function && (*c)->home == a->home)
        chosen = make_either(m, chosen, make_is_of(x, make_copy(m, d->self), *c));
    array_each (instance, a->next ? s->instances : NULL)
      if (x->classes.instances[*instance - 1] == a->home)
        chosen = make_compare(m, AST_EQ, make_copy(m, d->self), make_number(m, *instance));
    chosen->list = LIST_condp;
    chosen->next = a->test->child;
    a->test->child = chosen;
    visit(x, chosen);
  }
}

/* Returns a reference that needs no further check. */
static ast *emit_receiver(expansion *x, ast *handle) {
  if (ast_has(handle, FLAG_THIS))
    return handle;
  ast *self = emit_kept(&x->maker, "$receiver", handle);
  self->list = LIST_exprp;
  emit_null_check(x, self);
  ast_set(self, FLAG_THIS, true);
  return self;
}

static void emit_dispatch(expansion *x, dispatch d) {
  ast *arms = emit(&x->maker, make_node(&x->maker, AST_BEGIN, NULL));
  shape_id of = shape_of_variable(x, variable_named(x->l, d.self));
  dispatch *kept = arena_copy(&x->l->arena, &d, sizeof d);
  expansion_add_task(x, PHASE_GROW, grow_dispatch, arms, of, kept);
  expansion_add_task(x, PHASE_CHOOSE, choose_arms, arms, of, kept);
}

static ast *emit_call_node(expansion *x, ast *handle) {
  maker *m = &x->maker;
  ast *call = make_node(m, handle ? AST_CMETHODCALL : AST_CCALL, NULL);
  if (handle)
    make_read(make_add(m, call, LIST_fromp, handle));
  emit_call(m, call);
  return call;
}

ast *emit_direct_call(expansion *x, const ast *function, ast *handle) {
  ast *call = emit_call_node(x, handle);
  tree_link(x->maker.tree, call, FIELD_funcp, function);
  ast_set(call, FLAG_superReference, true);
  return call;
}

void emit_added_call(expansion *x, const added_method *method, ast *handle, ast *result) {
  ast *call = emit_call_node(x, handle);
  call->variable_id = array_count(x->added) + 1;
  arrput(x->added, method);
  if (result)
    make_written(make_add(&x->maker, call, LIST_argsp, result));
}

static bool refuse_process(expansion *x, const ast *call, const ast *function) {
  const ast *home = function ? tree_follow(x->l->tree, function, FIELD_scopep) : NULL;
  if (!home || strcmp(home->name, "std.process") != 0)
    return false;
  lowering_refuse(x->l, call, "process::%s", method_name(function));
  return true;
}

static bool function_is_method(expansion *x, const ast *function) {
  const ast *own = tree_follow(x->l->tree, function, FIELD_scopep);
  return home_of_scope(x->l, own) != own;
}

void expand_call(expansion *x, ast *s) {
  ast *call = s->child, *from = ast_child(call, LIST_fromp);
  ast *function = tree_follow(x->l->tree, call, FIELD_funcp);
  const added_method *added = call->variable_id ? x->added[call->variable_id - 1] : NULL;
  const ast *origin = origin_of(x->l, function), *home = x->position.home;
  bool is_moved = origin && origin == inlined_origin(x) && home != origin;
  if (!added && (!function || ast_has(function, FLAG_dpiImportWrapper) ||
                 (!from && !is_moved && function_is_plain(x, function))))
    return;
  make_open(&x->maker, s);
  x->maker.at = call;
  if (refuse_process(x, call, function))
    return;
  bool is_virtual = call->kind != AST_CNEW && !ast_has(call, FLAG_superReference) &&
                    (added || method_is_virtual(&x->classes, function));
  bool is_elsewhere = from && origin && !ast_has(from, FLAG_THIS);
  ast *self = from ? emit_receiver(x, from) : NULL;
  if (self &&
      (is_virtual || is_elsewhere || make_type(&x->maker, self)->handle == HANDLE_INTERFACE)) {
    emit_dispatch(x, (dispatch){call, self, function, added, .is_virtual = is_virtual});
    return;
  }
  if (origin && !is_moved && !function_is_method(x, function))
    x->position.home = origin; /* each instance has its own copy */
  emit_inlined(x, function, self, call);
  x->position.home = home;
}

void expand_new(expansion *x, ast *a) {
  maker *m = &x->maker;
  ast *constructor = tree_follow(x->l->tree, a, FIELD_funcp);
  class_info *c = class_of(&x->classes, constructor);
  if (!c || refuse_process(x, a, constructor))
    return;
  const ast *call = make_open(m, a);
  ast *made = emit_kept(m, "$new",
                        make_allocation(x, make_type(m, call), class_at_home(x, c, constructor)));
  emit_inlined(x, constructor, make_copy(m, made), call);
  make_close(m, a, made);
}

typedef struct {
  const ast *original, *copy;
} copying;

static void copy_members(expansion *x, task *t) {
  maker *m = &x->maker;
  const copying *c = t->data;
  array_each (part, shape_find(&x->shapes, t->shape)->parts)
    emit_assign(m, make_member(x, make_copy(m, c->copy), part->declaration),
                covergroup_is_embedded(x, part->type)
                    ? make_constant(m, part->type, 0)
                    : make_member(x, make_copy(m, c->original), part->declaration));
  visit_children(x, t->node);
}

void expand_copy(expansion *x, ast *a) {
  maker *m = &x->maker;
  ast *call = make_open(m, a);
  ast *original = emit_receiver(x, make_take(call, LIST_rhsp));
  ast *made = emit_kept(m, "$new", make_allocation(x, make_type(m, call), NULL));
  ast_set(made, FLAG_THIS, true);
  shape_id of = shape_merge(&x->shapes, visit(x, original), visit(x, made));
  copying c = {original, make_copy(m, made)};
  expansion_add_task(x, PHASE_COPY, copy_members, emit(m, make_node(m, AST_BEGIN, NULL)), of,
                     arena_copy(&x->l->arena, &c, sizeof c));
  ast_set(made, FLAG_THIS, false);
  make_close(m, a, made);
}

typedef struct {
  ast *handle;
  const class_info *wanted;
  variable *fits;
} casting;

static void test_cast(expansion *x, task *t) {
  maker *m = &x->maker;
  const casting *c = t->data;
  ast *fits = make_constant(m, m->bit, 0);
  array_each (own, shape_find(&x->shapes, t->shape)->classes)
    if (class_derives(*own, c->wanted))
      fits = make_either(m, fits, make_is_of(x, make_copy(m, c->handle), *own));
  emit_set(m, c->fits, make_compare(m, AST_LOGOR, make_not(m, make_copy(m, c->handle)), fits));
  visit_children(x, t->node);
}

void expand_cast(expansion *x, ast *a) {
  maker *m = &x->maker;
  const class_info *wanted =
      class_of(&x->classes, make_type(m, ast_child(a, LIST_top))->definition);
  if (!wanted || !ast_child(a, LIST_fromp))
    return;
  ast *call = make_open(m, a);
  variable *kept = make_temporary(m, "$cast", make_type(m, ast_child(call, LIST_top)));
  emit_set(m, kept, make_take(call, LIST_fromp));
  casting c = {make_ref(m, kept), wanted, make_temporary(m, "$fits", m->bit)};
  ast_set(c.handle, FLAG_THIS, true);
  expansion_add_task(x, PHASE_CHOOSE, test_cast, emit(m, make_node(m, AST_BEGIN, NULL)),
                     shape_of_variable(x, kept), arena_copy(&x->l->arena, &c, sizeof c));
  emit_if (m, make_ref(m, c.fits))
    emit_assign(m, make_take(call, LIST_top), make_ref(m, kept));
  make_close(m, a, make_ref(m, c.fits));
}
