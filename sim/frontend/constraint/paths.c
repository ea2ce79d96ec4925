/* Which expressions name random variables. `o.k` does if `o` and `k` are both `rand`, and so does
 * any part of it. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/problem.h"

static bool is_listed(problem *p, const ast *declaration) {
  mark_each (listed, p->only) {
    const variable *v = variable_named(p->x->l, listed);
    if (declaration == (v ? v->declaration : tree_follow(p->m->tree, listed, FIELD_varp)))
      return true;
  }
  return false;
}

bool member_is_random(problem *p, const ast *declaration) {
  return p->only && p->scope == &p->top ? is_listed(p, declaration)
                                        : is_declared_random(declaration);
}

bool path_is_sized(problem *p, const path *array) {
  return shget(p->sized, array->signature);
}

static bool takes_any_bits(const type *t) {
  if (t->handle)
    return t->handle == HANDLE_BOX && t->inner && takes_any_bits(t->inner);
  for (uint32_t i = 0; t->members && i < t->count; i++)
    if (!takes_any_bits(t->members[i].type))
      return false;
  return !(t->definition && t->definition->kind == AST_ENUMDTYPE) && t->kind != TYPE_REAL &&
         (!t->element || takes_any_bits(t->element));
}

static bool has_element_of(const signature_set *set, const char *array) {
  for (ptrdiff_t i = 0; i < shlen(set); i++)
    if (text_after(text_after(set[i].key, array), "[]"))
      return true;
  return false;
}

bool path_is_free(problem *p, const ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  return array_is_long(t) && takes_any_bits(t) &&
         !ast_text_is(at->declaration, FIELD_rand, "RANDC") &&
         !has_element_of(p->constrained, at->signature) && !has_element_of(p->sized, at->signature);
}

static void add_index(problem *p, path *at, const ast *index) {
  if (at->index_count == UNKNOWN_MOST_INDICES)
    lowering_refuse(p->x->l, index, "a random array of so many dimensions");
  else
    at->indices[at->index_count++] = (ast *)index;
}

static void extend(problem *p, path *at, const char *suffix, const char *part) {
  at->signature = arena_printf(&p->x->l->arena, "%s%s", at->signature, suffix);
  at->is_part = true;
  at->shape = shape_of_part(&p->x->shapes, at->shape, part);
}

static const object_scope *scope_of(problem *p, const ast *handle) {
  for (const object_scope *s = p->scope; s; s = s->outer)
    if (s->handle &&
        (is_same_place(p->x->l, handle, s->handle) || is_same_place(p->x->l, handle, s->alias)))
      return s;
  return NULL;
}

static bool find_member(problem *p, const ast *a, path *at) {
  expansion *x = p->x;
  const ast *declaration = tree_follow(p->m->tree, a, FIELD_varp);
  ast *from = ast_child(a, LIST_fromp);
  if (declaration == x->contents) {
    bool is_random = path_find(p, from, at);
    at->shape = is_random
                    ? shape_member(&x->shapes, at->shape, declaration, make_type(p->m, a))->shape
                    : NO_SHAPE;
    return is_random;
  }
  const object_scope *s = scope_of(p, from);
  if (s)
    *at = s->path;
  if (!class_of(&x->classes, declaration) || (!s && !path_find(p, from, at)) ||
      !(p->only && s == &p->top ? is_listed(p, declaration) : is_declared_random(declaration)))
    return false;
  at->owner = from;
  at->owner_shape = at->shape;
  at->declaration = declaration;
  at->signature = arena_printf(&x->l->arena, "%u.%u",
                               (uint32_t)(shape_find(&x->shapes, at->shape) - x->shapes.shapes),
                               declaration->id);
  at->shape = shape_member(&x->shapes, at->shape, declaration, make_type(p->m, declaration))->shape;
  at->index_count = 0;
  at->is_part = false;
  at->exists = NULL;
  add_index(p, at, from);
  return true;
}

static bool has_static(const class_info *c, const ast *declaration) {
  array_each (own, c->statics)
    if (*own == declaration)
      return true;
  return c->parent && has_static(c->parent, declaration);
}

static bool find_static(problem *p, const ast *a, path *at) {
  variable *v = variable_named(p->x->l, a);
  for (const object_scope *s = v ? p->scope : NULL; s && s->handle; s = s->outer)
    array_each (c, shape_find(&p->x->shapes, s->path.shape)->classes)
      if (has_static(*c, v->declaration) &&
          (p->only && s == &p->top ? is_listed(p, v->declaration)
                                   : is_declared_random(v->declaration))) {
        *at = (path){arena_printf(&p->x->l->arena, "v%u", v->index),
                     .shape = shape_of_variable(p->x, v), .declaration = v->declaration};
        return true;
      }
  return false;
}

/* Whether an index is just the loop's own. For a fixed array, Verilator rebases and cuts it. */
static bool is_loop_index(problem *p, const ast *index, const array_loop *loop, int32_t low) {
  lowering *l = p->x->l;
  uint64_t offset = 0;
  if (is_same_place(l, index, loop->counter))
    return true;
  if (index->kind == AST_EXTEND || index->kind == AST_EXTENDS ||
      (index->kind == AST_SEL && constant_is_zero(l, ast_child(index, LIST_lsbp))))
    return is_loop_index(p, index->child, loop, low);
  if (low && index->kind == AST_SUB && constant_as_u64(l, ast_child(index, LIST_rhsp), &offset) &&
      offset == (uint32_t)low)
    return is_loop_index(p, index->child, loop, 0);
  return !low && is_same_place(l, index, loop->index);
}

ast *make_position_of(problem *p, const ast *element) {
  maker *m = p->m;
  ast *from = ast_child(element, LIST_fromp),
      *index = ast_child(element, element->kind == AST_CMETHODHARD ? LIST_pinsp : LIST_bitp);
  if (index && element->kind == AST_CMETHODHARD && strstr(element->name, "Back"))
    return make_arithmetic(m, AST_ADD, make_size(m, from),
                           make_arithmetic(m, AST_NOT, index, NULL));
  if (!index || index->kind != AST_INDEX)
    return index;
  ast *given = ast_child(index, LIST_exprp);
  ast_kind conversion = make_type(m, given)->kind == TYPE_REAL ? AST_RTOIROUNDS
                        : ast_has(index, FLAG_signed)          ? AST_EXTENDS
                                                               : AST_EXTEND;
  int32_t low = type_low(make_type(m, from));
  given = make_arithmetic(m, conversion, given, NULL);
  return low ? make_arithmetic(m, AST_SUB, given, make_number(m, (uint32_t)low)) : given;
}

static bool find_element(problem *p, const ast *a, path *at) {
  maker *m = p->m;
  ast *from = ast_child(a, LIST_fromp),
      *index = path_find(p, from, at) ? make_position_of(p, a) : NULL;
  if (!index)
    return false;
  const type *t = make_type(m, from);
  const array_loop *loop = outermost_long(p->loop);
  bool is_fixed = type_is_fixed_array(t);
  if (array_is_long(t))
    at->is_own = ++at->longs == 1 && loop && loop->signature &&
                 !strcmp(loop->signature, at->signature) &&
                 is_loop_index(p, index, loop, is_fixed ? type_low(t) : 0);
  at->level += !is_fixed && path_is_sized(p, at);
  bool is_keyed = !is_fixed && t->kind == TYPE_ASSOCIATIVE;
  if (!is_keyed)
    index = make_operator(m, AST_EXTEND, m->word, make_copy(m, index), NULL);
  index->list = index->list ?: LIST_exprp;
  ast *exists = is_keyed
                    ? make_method(m, "exists", m->bit, make_read(make_copy(m, from)), index)
                    : make_compare(m, AST_LT, index,
                                   is_fixed ? make_number(m, type_length(t)) : make_size(m, from));
  at->exists = at->exists ? make_compare(m, AST_AND, at->exists, exists) : exists;
  at->exists->list = LIST_exprp;
  add_index(p, at, index);
  extend(p, at, "[]", PART_ELEMENT);
  return true;
}

static bool find_field(problem *p, const ast *a, path *at) {
  const type *t = make_type(p->m, a->child);
  const type_member *member = type_find_member(t, a->name);
  if (!member || !path_find(p, a->child, at))
    return false;
  extend(p, at, arena_printf(&p->x->l->arena, ".%s", a->name), a->name);
  return type_member_is_random(t, member);
}

bool path_find(problem *p, const ast *a, path *found) {
  if (!a)
    return false;
  if (!p->top.handle && p->only)
    mark_each (listed, p->only)
      if (is_same_place(p->x->l, a, listed)) {
        *found = (path){arena_printf(&p->x->l->arena, "#%u", listed->id),
                        .shape = make_type(p->m, a)->has_handles ? visit(p->x, make_copy(p->m, a))
                                                                 : NO_SHAPE};
        return true;
      }
  if (a->kind == AST_VARREF)
    return find_static(p, a, found);
  if (a->kind == AST_MEMBERSEL)
    return find_member(p, a, found);
  if (a->kind == AST_STRUCTSEL)
    return find_field(p, a, found);
  return (a->kind == AST_ARRAYSEL || container_is_element(a)) && find_element(p, a, found);
}

/* As in a loop over an array, its size is known by the time of `a[a.size() - 1]`. */
bool path_index_is_random(problem *p, const ast *element) {
  path at;
  array_loop within = {p->loop, .signature = path_find(p, ast_child(element, LIST_fromp), &at)
                                                 ? at.signature
                                                 : NULL};
  p->loop = &within;
  bool is_random =
      ast_any_child(child, element, child->list != LIST_fromp && path_mentioned(p, child));
  p->loop = within.outer;
  return is_random;
}

/* A handle is never random itself, and nor is the size of an array that is not resized. */
bool path_mentioned(problem *p, const ast *a) {
  path at;
  if (is_method(a, "size") && path_find(p, a->child, &at)) {
    for (const array_loop *loop = p->loop; loop; loop = loop->outer)
      if (loop->signature && !strcmp(loop->signature, at.signature))
        return false;
    return make_type(p->m, a->child)->kind == TYPE_QUEUE;
  }
  if (a->kind == AST_MEMBERSEL || a->kind == AST_VARREF || a->kind == AST_STRUCTSEL ||
      a->kind == AST_ARRAYSEL || container_is_element(a)) {
    type_kind kind = make_type(p->m, a)->kind;
    if (path_find(p, a, &at) && !make_type(p->m, a)->handle && kind != TYPE_STRING)
      return true;
    for (; a; a = ast_child(a, LIST_fromp))
      if (path_index_is_random(p, a))
        return true;
    return false;
  }
  if (is_method(a, "exists"))
    return path_mentioned(p, ast_child(a, LIST_pinsp));
  return ast_any_child(child, a, path_mentioned(p, child));
}

ast *make_unknown(problem *p, const path *at, const char *suffix, const type *t, ast *present) {
  maker *m = p->m;
  randomizer *r = randomizer_of(p->x);
  const char *signature = arena_printf(&p->x->l->arena, "%s%s", at->signature, suffix);
  if (shgeti(r->numbers, signature) < 0)
    shput(r->numbers, signature, (uint32_t)shlen(r->numbers));
  ast *a = make_node(m, AST_UNKNOWN_VALUE, t);
  a->variable_id = shget(r->numbers, signature);
  for (uint32_t i = 0; i < at->index_count; i++)
    make_add(m, a, LIST_argsp, make_copy(m, at->indices[i]));
  if (present)
    make_read(make_add(m, a, LIST_exprp, make_copy(m, present)));
  if (present && at->exists && p->purpose == WALK_HOST)
    make_add(m, a, LIST_condp, at->exists);
  return a;
}

/* Two objects may share a signature. */
static ast *make_is_element_array(problem *p, const path *array) {
  ast *same = make_number(p->m, 1);
  for (uint32_t i = 0; i < p->element_array->index_count; i++)
    same = make_compare(p->m, AST_LOGAND, same,
                        make_compare(p->m, AST_EQ, make_copy(p->m, array->indices[i]),
                                     make_copy(p->m, p->element_array->indices[i])));
  return same;
}

ast *make_is_in_element(problem *p, const path *at) {
  maker *m = p->m;
  if (!text_after(text_after(at->signature, p->element_array->signature), "[]"))
    return make_number(m, 0);
  return make_compare(m, AST_LOGAND, make_is_element_array(p, at),
                      make_compare(m, AST_EQ,
                                   make_copy(m, at->indices[p->element_array->index_count]),
                                   make_copy(m, p->element_counter)));
}

static void emit_element(problem *p, ast *array, array_loop *loop, ast *counter, element_body *body,
                         void *context) {
  const type *t = make_type(p->m, array);
  bool is_rebased = type_is_fixed_array(t) && type_low(t);
  counter->list = LIST_exprp;
  loop->counter = counter;
  loop->index = is_rebased ? emit_kept(p->m, "$index",
                                       make_arithmetic(p->m, AST_ADD, counter,
                                                       make_number(p->m, (uint32_t)type_low(t))))
                           : counter;
  p->loop = loop;
  ast *element = make_item(p->x, make_copy(p->m, array), counter);
  element->list = LIST_exprp;
  body(p, element, loop, context);
  p->loop = loop->outer;
}

void emit_elements(problem *p, ast *array, element_body *body, void *context) {
  const type *t = make_type(p->m, array);
  path at = {0};
  bool is_random = path_find(p, array, &at);
  array_loop loop = {p->loop, is_random ? at.signature : NULL, .is_long = array_is_long(t),
                     .level = is_random ? at.level + (!t->copies && path_is_sized(p, &at)) : 0};
  ast *counter = NULL;
  if (p->purpose == WALK_HOST && loop.level > p->level)
    return;
  if (!loop.is_long ||
      (p->purpose != WALK_FLAT && p->purpose != WALK_ELEMENT && p->purpose != WALK_PRELUDE)) {
    p->has_long_loops |= loop.is_long;
    emit_each (p->m, counter, array) {
      ast_set(p->m->into.parent, FLAG_LONG, loop.is_long);
      emit_element(p, array, &loop, counter, body, context);
    }
  } else if (p->purpose == WALK_ELEMENT && is_random && !outermost_long(p->loop) &&
             !strcmp(at.signature, p->element_array->signature)) {
    emit_if (p->m, make_is_element_array(p, &at))
      emit_element(p, array, &loop, p->element_counter, body, context);
  }
}
