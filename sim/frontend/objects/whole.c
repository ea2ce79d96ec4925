/* Assignments and comparisons of whole containers, and of whatever holds them. The lowering copies
 * a box as it would any handle, so each copy is followed by one of the contents. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/objects/expansion.h"

/* A longer array in an object is copied or cleared in a loop. */
enum { SHORT_ARRAY = 64 };

static const type *type_at(expansion *x, const ast *a) {
  return make_type(&x->maker, a);
}

static bool is_place_of(const ast *a) {
  return a->kind == AST_VARREF || a->kind == AST_MEMBERSEL ||
         ((ast_is_selection(a) || container_is_element(a)) &&
          is_place_of(ast_child(a, LIST_fromp)));
}

static bool is_concatenation(const ast *a) {
  return a->kind == AST_CONSQUEUE || a->kind == AST_CONSDYNARRAY;
}

static bool is_deep(const type *t) {
  return t->has_boxes && !t->handle;
}

static bool is_long(const type *t) {
  return t->kind == TYPE_ARRAY && type_leaf_count(t) > SHORT_ARRAY;
}

/* An assignment that is to be lowered as it stands. */
static void emit_shallow(maker *m, ast *target, ast *source) {
  ast_set(emit_assign(m, target, source), FLAG_EXPANDED, true);
}

void expand_box(expansion *x, ast *handle) {
  maker *m = &x->maker, outer = *m;
  if (!is_place_of(handle))
    return;
  ast *box = emit_pinned(x, make_open(m, handle));
  variable *kept = make_temporary(m, "$box", type_at(x, box));
  emit_shallow(m, make_ref(m, kept), box);
  emit_if (m, make_not(m, make_ref(m, kept))) {
    emit_shallow(m, make_ref(m, kept), make_allocation(x, kept->type, NULL));
    emit_shallow(m, box, make_ref(m, kept));
  }
  make_close(m, handle, make_ref(m, kept));
  *m = outer;
}

void emit_cleared(expansion *x, ast *target) {
  maker *m = &x->maker;
  ast *index = NULL;
  if (!type_at(x, target)->copies && !is_long(type_at(x, target))) {
    emit_shallow(m, target, make_node(m, AST_CRESET, type_at(x, target)));
    return;
  }
  emit_each (m, index, target)
    emit_cleared(x, make_element(m, make_copy(m, target), index));
}

/* Gives each box in a pinned place a copy of its contents. */
static void emit_detached(expansion *x, ast *target) {
  maker *m = &x->maker;
  const type *t = type_at(x, target);
  ast *index = NULL;
  target->list = LIST_exprp;
  if (t->handle == HANDLE_BOX) {
    variable *shared = make_temporary(m, "$box", t);
    emit_set(m, shared, target);
    emit_if (m, make_ref(m, shared)) {
      emit_assign(m, target, make_number(m, 0));
      emit_assign(m, make_contents(x, make_copy(m, target)), make_contents(x, make_ref(m, shared)));
    }
  } else if (t->kind == TYPE_STRUCT) {
    for (const type_member *member = t->members; member < t->members + t->count; member++)
      if (member->type->has_boxes)
        emit_detached(x, make_field(m, target, member));
  } else {
    emit_each (m, index, target)
      emit_detached(x, make_element(m, target, index));
  }
}

/* The index of the element that lies so many places from the left. */
static ast *from_left(maker *m, const type *t, ast *offset) {
  if (!type_is_fixed_array(t) || t->left <= t->right)
    return make_copy(m, offset);
  return make_arithmetic(m, AST_SUB, make_number(m, type_length(t) - 1), make_copy(m, offset));
}

static void assign_pattern(expansion *x, ast *target, ast *pattern) {
  maker *m = &x->maker;
  ast *fallback = ast_child(pattern, LIST_defaultp), *index = NULL;
  if (fallback)
    emit_each (m, index, target)
      emit_assign(m, make_item(x, target, index), fallback);
  const uint64_t *indices = aggregate_indices(x->l, pattern, type_length(type_at(x, target)));
  ast_each (item, indices ? pattern : NULL, LIST_initsp)
    emit_assign(m, make_item(x, target, make_number(m, (uint32_t)*indices++)),
                ast_child(item, LIST_valuep));
}

/* One of the two is a fixed array, and the other that or a queue. */
static void assign_elements(expansion *x, ast *target, ast *source) {
  maker *m = &x->maker;
  const type *to = type_at(x, target), *from = type_at(x, source);
  ast *offset = NULL, *counted = type_is_fixed_array(from) ? source : target;
  if (to->is_dynamic_array && !to->copies)
    emit_call(m, make_method(m, "renew", NULL, make_written(make_copy(m, target)),
                             make_number(m, type_length(from))));
  else if (!type_is_fixed_array(to))
    emit_reset(m, target);
  else if (!type_is_fixed_array(from))
    emit_demand(m, make_compare(m, AST_EQ, make_size(m, source), make_number(m, type_length(to))),
                "an array is assigned a queue of another size");
  emit_each (m, offset, counted)
    emit_assign(m, make_item(x, target, from_left(m, to, offset)),
                make_item(x, source, from_left(m, from, offset)));
}

static void copy_keyed(expansion *x, ast *target, ast *source) {
  maker *m = &x->maker;
  ast *key = NULL;
  emit_reset(m, target);
  emit_each (m, key, source)
    emit_assign(m, make_item(x, target, make_copy(m, key)), make_item(x, source, key));
}

static bool may_be_one(expansion *x, ast *a, ast *b) {
  a = make_root(a);
  b = make_root(b);
  return a->kind == b->kind && !strcmp(a->name, b->name) &&
         variable_named(x->l, a) == variable_named(x->l, b);
}

static void assign_keyed(expansion *x, ast *target, ast *source) {
  if (may_be_one(x, target, source)) {
    ast *between = make_ref(&x->maker, make_temporary(&x->maker, "$copy", type_at(x, source)));
    between->list = LIST_exprp;
    copy_keyed(x, between, source);
    source = between;
  }
  copy_keyed(x, target, source);
}

static void replace_by_temporary(expansion *x, ast *a, const type *t) {
  variable *v = make_temporary(&x->maker, "$whole", t);
  emit_set(&x->maker, v, a->kind == AST_CVTUNPACKEDTOQUEUE ? a->child : a);
  make_replace(&x->maker, a, make_ref(&x->maker, v));
}

/* Emits whatever must run before a value of type `t`, so that a built-in loop can copy the rest. */
static void lift(expansion *x, ast *a, const type *t) {
  maker *m = &x->maker, outer = *m;
  if (a->kind == AST_CMETHODHARD) {
    expand_method(x, a);
    expand_operands(x, a);
    *m = outer;
  }
  if (a->kind == AST_EXPRSTMT) {
    for (ast *s; (s = make_take(a, LIST_stmtsp));)
      emit(m, s);
    make_replace(m, a, make_take(a, LIST_resultp));
    lift(x, a, t);
  } else if (a->kind == AST_COND) {
    variable *v = make_temporary(m, "$whole", t);
    emit_if (m, make_take(a, LIST_condp))
      emit_set(m, v, make_take(a, LIST_thenp));
    emit_else (m)
      emit_set(m, v, make_take(a, LIST_elsep));
    make_replace(m, a, make_ref(m, v));
  } else if (a->kind == AST_CVTUNPACKEDTOQUEUE) {
    make_replace(m, a, make_take(a, LIST_fromp));
    lift(x, a, type_at(x, a));
  }
  ast_each_child (part, a) {
    if (!is_concatenation(a) ||
        ast_has(a, part->list == LIST_lhsp ? FLAG_lhsIsValue : FLAG_rhsIsValue))
      continue;
    lift(x, part, t);
    if (type_is_fixed_array(type_at(x, part)))
      replace_by_temporary(x, part, t);
  }
  if (is_concatenation(a))
    a->type_id = t->id; /* `{}` has none */
}

ast *emit_placed(expansion *x, ast *a) {
  a = make_copy(&x->maker, a);
  a->list = LIST_exprp;
  lift(x, a, type_at(x, a));
  if (!is_place_of(a))
    replace_by_temporary(x, a, type_at(x, a));
  return emit_pinned(x, a);
}

static bool goes_by_element(expansion *x, ast *target, ast *source) {
  const type *to = type_at(x, target), *from = type_at(x, source);
  if (to->copies || from->copies ||
      (type_is_fixed_array(to) != type_is_fixed_array(from) && source->kind != AST_CRESET))
    return type_is_container(to) || type_is_container(from);
  return is_long(to) &&
         (make_root(target)->kind == AST_MEMBERSEL || make_root(source)->kind == AST_MEMBERSEL) &&
         (source->kind == AST_CRESET || is_place_of(source) ||
          (source->kind == AST_INITARRAY && !ast_child(source, LIST_initsp)));
}

void expand_assignment(expansion *x, ast *s) {
  maker *m = &x->maker;
  ast *target = ast_child(s, LIST_lhsp), *source = ast_child(s, LIST_rhsp);
  if (!target || !source)
    return;
  const type *t = type_at(x, target);
  if (t->handle == HANDLE_BOX && !t->has_boxes)
    expand_box(x, source); /* so that both name one event */
  if (!type_is_container(t) && !is_deep(t) && !goes_by_element(x, target, source))
    return;
  if (s->kind != AST_ASSIGN || ast_child(s, LIST_timingControlp)) {
    if (is_deep(t))
      lowering_refuse(x->l, s,
                      "a non-blocking or delayed assignment of a value that holds containers");
    return;
  }
  make_open(m, s);
  lift(x, source, t);
  target = emit_pinned(x, target);
  if (source->kind == AST_CRESET)
    emit_cleared(x, target);
  else if (goes_by_element(x, target, source) && source->kind == AST_INITARRAY)
    assign_pattern(x, target, source);
  else if (goes_by_element(x, target, source))
    assign_elements(x, target, emit_placed(x, source));
  else if (t->kind == TYPE_ASSOCIATIVE && is_place_of(source))
    assign_keyed(x, target, emit_pinned(x, source));
  else {
    emit_shallow(m, target, source);
    if (is_deep(t))
      emit_detached(x, target);
  }
}

/* Clears `same` if two pinned places differ. */
static void emit_compared(expansion *x, ast *a, ast *b, variable *same) {
  maker *m = &x->maker;
  const type *t = type_at(x, a), *other = type_at(x, b);
  ast *index = NULL;
  a->list = b->list = LIST_exprp;
  if (t->kind == TYPE_STRUCT && t->has_boxes) {
    for (const type_member *member = t->members; member < t->members + t->count; member++)
      emit_compared(x, make_contents(x, make_field(m, a, member)),
                    make_contents(x, make_field(m, b, member)), same);
    return;
  }
  bool is_whole = !t->has_boxes && !type_is_container(t);
  ast *unequal = is_whole ? make_compare(m,
                                         t->kind == TYPE_STRING ? AST_NEQN
                                         : t->kind == TYPE_REAL ? AST_NEQD
                                                                : AST_NEQ,
                                         a, b)
                 : type_is_fixed_array(t)
                     ? make_constant(m, m->bit, 0)
                     : make_compare(m, AST_NEQ, make_size(m, a), make_size(m, b));
  emit_if (m, unequal)
    emit_set(m, same, make_constant(m, m->bit, 0));
  if (is_whole)
    return;
  emit_each (m, index, a) {
    emit_test(m, make_ref(m, same));
    if (t->kind == TYPE_ASSOCIATIVE && !t->copies)
      emit_set(m, same, make_method(m, "exists", m->bit, b, make_copy(m, index)));
    emit_compared(x, make_item(x, a, from_left(m, t, index)),
                  make_item(x, b, from_left(m, other, index)), same);
  }
}

void expand_comparison(expansion *x, ast *a) {
  maker *m = &x->maker;
  ast *left = ast_child(a, LIST_lhsp), *right = ast_child(a, LIST_rhsp);
  if (!left || !right)
    return;
  const type *t = type_at(x, is_concatenation(left) ? right : left);
  if (t->handle == HANDLE_BOX && !t->has_boxes && type_at(x, right)->handle == HANDLE_BOX) {
    expand_box(x, left);
    expand_box(x, right);
  }
  if (!is_deep(t) && !type_is_container(t))
    return;
  bool is_equality = a->kind == AST_EQ || a->kind == AST_EQCASE;
  make_open(m, a);
  variable *same = make_temporary(m, "$same", m->bit);
  for (ast *side = left; side; side = side == left ? right : NULL)
    side->type_id = is_concatenation(side) ? t->id : side->type_id;
  left = emit_placed(x, left);
  right = emit_placed(x, right);
  emit_set(m, same, make_constant(m, m->bit, 1));
  emit_compared(x, left, right, same);
  make_close(m, a, is_equality ? make_ref(m, same) : make_not(m, make_ref(m, same)));
}

/* The type in which the child's value is to be stored, if it is a value of a pattern or a push. */
static const type *destination(expansion *x, const ast *a, const ast *child) {
  if (a->kind == AST_CONSPACKMEMBER)
    return type_stored(&x->l->types, type_at(x, a));
  if (child->list == LIST_pinsp && !ast_next(child) &&
      (method_begins(a, "push_") || is_method(a, "insert")))
    return type_at(x, ast_child(a, LIST_fromp))->element;
  bool is_value = is_concatenation(a)
                      ? ast_has(a, child->list == LIST_lhsp ? FLAG_lhsIsValue : FLAG_rhsIsValue)
                      : a->kind >= AST_CONSASSOC && a->kind <= AST_SETWILDCARD &&
                            (child->list == LIST_valuep || child->list == LIST_defaultp);
  return is_value ? type_at(x, a)->element : NULL;
}

/* The value goes through a variable, which gives it boxes of its own and keeps its objects alive.
 */
static void expand_stored(expansion *x, ast *value, const type *t) {
  maker *m = &x->maker;
  ast *given = make_open(m, value);
  variable *v = make_temporary(m, "$stored", t);
  value->type_id = t->id;
  if (t->has_boxes)
    emit_shallow(m, make_ref(m, v), make_node(m, AST_CRESET, t));
  emit_assign(m, make_contents(x, make_ref(m, v)), given);
  make_close(m, value, make_ref(m, v));
}

static bool needs_place(expansion *x, const ast *a, const ast *child) {
  return type_is_container(type_at(x, child)) && !is_place_of(child) &&
         (child->list == LIST_fromp || a->kind == AST_TOSTRINGN || is_method(a, "renew_copy")) &&
         a->kind != AST_CVTUNPACKEDTOQUEUE;
}

void expand_operands(expansion *x, ast *a) {
  ast_each_child (child, a) {
    const type *kept = destination(x, a, child);
    if (kept && child->list == LIST_defaultp && kept->has_boxes)
      lowering_refuse(x->l, child, "a default for an associative array of containers");
    if (kept && (kept->has_boxes ||
                 (kept->has_handles && (kept->handle == HANDLE_BOX || !method_begins(a, "push_")))))
      expand_stored(x, child, kept);
  }
  if (!ast_any_child(child, a, needs_place(x, a, child)))
    return;
  ast *inner = make_open(&x->maker, a);
  ast_each_child (child, inner)
    if (needs_place(x, inner, child))
      make_replace(&x->maker, child, emit_placed(x, child));
  make_close(&x->maker, a, inner);
}
