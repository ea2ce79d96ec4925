/* Constraints, from their marks to clauses. A condition that mentions nothing random is an ordinary
 * `if`, so what it guards need not exist otherwise. */
#include <sys/param.h>

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/problem.h"

static ast *operand(const ast *mark, uint32_t i) {
  ast *a = mark->child->next;
  while (a && i-- > 0)
    a = a->next;
  return a;
}

typedef enum { FOR_FLAT, FOR_ELEMENT, FOR_CHECK } clause_class;

static clause_class classify(const problem *p) {
  uint32_t longs = 0;
  bool in_random = false;
  for (const array_loop *loop = p->loop; loop; loop = loop->outer) {
    longs += loop->is_long;
    in_random |= loop->is_long && loop->signature;
  }
  const touches *t = &p->touched;
  if (t->other || t->stray || longs > 1 || (longs && (t->flat || !in_random)))
    return FOR_CHECK;
  return longs ? FOR_ELEMENT : FOR_FLAT;
}

static uint32_t level_of(const problem *p) {
  uint32_t level = p->touched.level;
  for (const array_loop *loop = p->loop; loop; loop = loop->outer)
    level = max_u32(level, loop->level);
  return level;
}

static bool is_wanted(problem *p, bool can_be_checked) {
  clause_class kind = classify(p);
  if (p->purpose == WALK_SURVEY) {
    /* The draws of the elements enforce it, even if it mentions none. */
    if (kind == FOR_ELEMENT)
      shput(p->constrained,
            arena_printf(&p->x->l->arena, "%s[]", outermost_long(p->loop)->signature), true);
    p->levels = max_u32(p->levels, level_of(p) + 1);
    p->has_leftovers |= kind == FOR_CHECK;
    p->leftovers_touch_flat |= kind == FOR_CHECK && p->touched.flat;
    p->needs_host |= kind == FOR_CHECK && !can_be_checked;
  }
  return p->purpose == WALK_HOST      ? level_of(p) == p->level
         : p->purpose == WALK_FLAT    ? kind == FOR_FLAT
         : p->purpose == WALK_ELEMENT ? kind == FOR_ELEMENT
                                      : p->purpose == WALK_CHECK && kind == FOR_CHECK;
}

typedef void clause_body(problem *p, const ast *mark, const ast *guard);

static void keep_preludes(maker *m, ast *block) {
  for (ast **link = &block->child; *link;)
    if ((*link)->kind == AST_CLAUSE || ast_contains(*link, AST_CLAUSE))
      *link = (*link)->next;
    else
      link = &(*link)->next;
  emit(m, block);
}

/* IEEE 1800 solves sizes before elements, and with them whatever they are tied to. A `dist` or a
 * `solve before` puts a variable first too. */
static void note_early(problem *p) {
  const char **signatures = outermost_long(p->loop) ? NULL : p->signatures;
  array_each (signature, signatures) {
    if (p->purpose == WALK_SURVEY && !shget(p->early, *signature))
      shput(p->early, *signature, make_temporary(p->m, "$first", p->m->bit));
    if (p->purpose == WALK_PRELUDE && shget(p->early, *signature))
      arrput(p->ordered, shget(p->early, *signature));
  }
}

/* `d[0] == 5` is checked at the end, since that element may not exist. But its draw heeds it too.
 */
static bool steers_element(const problem *p, const ast *mark) {
  const touches *t = &p->touched;
  return t->is_present && !t->other && !t->flat && !t->folds && mark_is(mark, MARK_HARD);
}

/* Only the terms of a clause show which walk it belongs to. */
static void emit_if_wanted(problem *p, clause_body *body, const ast *mark, const ast *guard,
                           bool can_be_checked) {
  walk_purpose purpose = p->purpose;
  ast *block = make_node(p->m, AST_BEGIN, NULL);
  p->touched = (touches){0};
  array_clear(p->signatures);
  p->purpose = purpose == WALK_CHECK ? WALK_SURVEY : purpose;
  emit_into (p->m, block, LIST_stmtsp)
    body(p, mark, guard);
  p->purpose = purpose;
  if (p->touched.size && !p->loop && classify(p) == FOR_FLAT)
    note_early(p);
  bool wanted = is_wanted(p, can_be_checked);
  while (arrlen(p->ordered))
    emit_set(p->m, arrpop(p->ordered), make_number(p->m, 1));
  if (purpose == WALK_PRELUDE)
    keep_preludes(p->m, block);
  else if (wanted && purpose == WALK_CHECK)
    body(p, mark, guard);
  else if (wanted)
    emit(p->m, block);
  else if (steers_element(p, mark))
    emit_if (p->m, p->touched.is_present)
      emit(p->m, block);
}

static ast *make_guard(problem *p, const ast *guard) {
  return guard ? make_clause_term(p, guard) : NULL;
}

static void emit_required(problem *p, clause_kind kind, const ast *condition, const ast *guard) {
  maker *m = p->m;
  ast *when = make_guard(p, guard), *term = make_clause_term(p, condition);
  if (p->purpose != WALK_CHECK)
    emit_clause(p, kind, term, when);
  else
    emit_if (m, make_compare(m, AST_LOGAND, when ?: make_number(m, 1), make_not(m, term)))
      emit_set(m, p->ok, make_number(m, 0));
}

static void emit_plain(problem *p, const ast *mark, const ast *guard) {
  emit_required(p, mark_is(mark, MARK_SOFT) ? CLAUSE_SOFT : CLAUSE_HARD, operand(mark, 0), guard);
}

/* The bounds of an item, and the value that they are compared with, have one type. */
static ast *make_compared(problem *p, const ast *a, const type *t, bool is_upper) {
  maker *m = p->m;
  if (!mark_is(a, MARK_OPEN))
    return make_operator(m, t->is_signed ? AST_EXTENDS : AST_EXTEND, t, make_clause_term(p, a),
                         NULL);
  ast *least = make_operator(m, AST_SHIFTL, t, make_constant(m, t, t->is_signed),
                             make_number(m, (uint32_t)t->width - 1));
  return is_upper ? make_operator(m, AST_NOT, t, least, NULL) : least;
}

static const type *common_type(problem *p, const ast *mark) {
  type t = {.kind = TYPE_BITS,
            .width = make_type(p->m, operand(mark, 0))->width,
            .is_signed = make_type(p->m, operand(mark, 0))->is_signed};
  for (const ast *item = operand(mark, 1); item; item = item->next)
    for (const ast *bound = operand(item, 0); bound->next; bound = bound->next)
      if (!mark_is(bound, MARK_OPEN)) {
        t.width = MAX(t.width, make_type(p->m, bound)->width);
        t.is_signed &= make_type(p->m, bound)->is_signed;
      }
  return type_add(&p->x->l->types, t);
}

static void emit_dist(problem *p, const ast *mark, const ast *guard) {
  maker *m = p->m;
  const type *t = common_type(p, mark);
  ast *when = make_guard(p, guard), *value = make_compared(p, operand(mark, 0), t, false);
  ast *items = make_node(m, AST_BEGIN, NULL);
  bool has_weight = false;
  note_early(p);
  for (const ast *item = operand(mark, 1); item; item = item->next) {
    const ast *low = operand(item, 0), *high = low->next->next ? low->next : low;
    if (is_array(make_type(m, low)))
      lowering_refuse(p->x->l, item, "an array as an item of a `dist`");
    ast *first = make_compared(p, low, t, false), *last = make_compared(p, high, t, true),
        *weight = make_clause_term(p, high->next);
    has_weight |= !constant_is_zero(p->x->l, high->next);
    emit_into (m, items, LIST_stmtsp) {
      ast *s = emit_clause(p, CLAUSE_ITEM, first, NULL);
      make_add(m, s, LIST_rhsp, last);
      make_add(m, s, LIST_valuep, weight);
      ast_set(s, FLAG_SHARED, mark_is(item, MARK_SHARED));
    }
  }
  if (!has_weight && !when && !mark_is(mark, MARK_SOFT_DIST))
    lowering_refuse(p->x->l, mark, "a `dist` whose weights are all 0, which no value satisfies");
  ast *s = emit_clause(p, CLAUSE_DIST, value, when);
  ast_set(s, FLAG_signed, t->is_signed);
  ast_set(s, FLAG_SOFT, mark_is(mark, MARK_SOFT_DIST));
  for (ast *item; (item = make_take(items, LIST_stmtsp));)
    make_add(m, s, LIST_itemsp, item);
}

typedef struct {
  leaf_body *body;
  void *context;
} leaf_walk;

static void emit_element_leaves(problem *p, ast *element, const array_loop *loop, void *context) {
  const leaf_walk *w = context;
  (void)loop;
  emit_leaves(p, element, w->body, w->context);
}

void emit_leaves(problem *p, ast *whole, leaf_body *body, void *context) {
  const type *t = make_type(p->m, whole);
  path at;
  if (whole->kind == AST_SLICESEL) {
    index_bounds range = ast_bounds(whole, FIELD_declRange);
    for (int32_t i = MIN(range.left, range.right); i <= MAX(range.left, range.right); i++)
      emit_leaves(p, make_item(p->x, whole->child, make_number(p->m, (uint32_t)i)), body, context);
  } else if (is_array(t)) {
    p->touched.other |= array_is_long(t);
    if (path_find(p, whole, &at))
      p->touched.level = max_u32(p->touched.level, at.level + path_is_sized(p, &at));
    emit_elements(p, whole, emit_element_leaves, &(leaf_walk){body, context});
  } else if (t->kind == TYPE_STRUCT) {
    for (const type_member *member = t->members; member < t->members + t->count; member++)
      emit_leaves(p, make_contents(p->x, make_field(p->m, make_copy(p->m, whole), member)), body,
                  context);
  } else if (t->kind == TYPE_BITS && !t->handle) {
    body(p, whole, context);
  }
}

/* For each leaf of one operand, and each of another. */
typedef struct {
  const ast *second, *guard;
  ast *first;
  void (*relate)(problem *p, ast *first, ast *second, const ast *guard);
  variable *first_count, *second_count; /* set if the two operands are one */
} pairing;

static void pair_second(problem *p, ast *leaf, void *context) {
  maker *m = p->m;
  const pairing *w = context;
  emit_if (m, w->first_count ? make_compare(m, AST_LT, make_ref(m, w->first_count),
                                            make_ref(m, w->second_count))
                             : make_number(m, 1))
    w->relate(p, w->first, leaf, w->guard);
  if (w->first_count)
    emit_add(m, w->second_count, 1);
}

static void pair_first(problem *p, ast *leaf, void *context) {
  pairing *w = context;
  w->first = leaf;
  if (w->first_count)
    emit_set(p->m, w->second_count, make_number(p->m, 0));
  emit_leaves(p, make_copy(p->m, w->second), pair_second, w);
  if (w->first_count)
    emit_add(p->m, w->first_count, 1);
}

static void relate_unequal(problem *p, ast *first, ast *second, const ast *guard) {
  emit_required(p, CLAUSE_HARD,
                make_compare(p->m, AST_NEQ, make_copy(p->m, first), make_copy(p->m, second)),
                guard);
}

static void emit_unique(problem *p, const ast *mark, const ast *guard) {
  maker *m = p->m;
  mark_each (first, mark)
    for (const ast *second = first; second; second = second->next) {
      pairing w = {second, guard, .relate = relate_unequal};
      if (second == first) {
        w.first_count = make_temporary(m, "$first", m->word);
        w.second_count = make_temporary(m, "$second", m->word);
        emit_set(m, w.first_count, make_number(m, 0));
      }
      emit_leaves(p, make_copy(m, first), pair_first, &w);
    }
}

static ast *make_earlier(problem *p, ast *leaf) {
  array_clear(p->signatures);
  ast *term = make_clause_term(p, leaf);
  note_early(p);
  return term;
}

static void relate_before(problem *p, ast *first, ast *second, const ast *guard) {
  ast *earlier = make_earlier(p, first), *later = make_clause_term(p, second);
  (void)guard;
  make_add(p->m, emit_clause(p, CLAUSE_BEFORE, earlier, NULL), LIST_rhsp, later);
}

/* The device draws the elements of a long array last anyway. */
static void emit_before(problem *p, const ast *mark, const ast *guard) {
  mark_each (first, operand(mark, 0))
    mark_each (second, operand(mark, 1))
      if (p->purpose != WALK_HOST && array_is_long(make_type(p->m, second)) &&
          make_type(p->m, first)->kind == TYPE_BITS)
        make_earlier(p, first);
      else
        emit_leaves(p, make_copy(p->m, first), pair_first,
                    &(pairing){second, guard, .relate = relate_before});
}

static void unsoften(problem *p, ast *leaf, void *context) {
  ast *term = make_clause_term(p, leaf);
  (void)context;
  if (term->kind == AST_UNKNOWN_VALUE)
    make_add(p->m, emit_clause(p, CLAUSE_UNSOFT, NULL, NULL), LIST_lhsp, term);
}

static void emit_unsoft(problem *p, const ast *mark, const ast *guard) {
  if (guard)
    lowering_refuse(p->x->l, mark, "`disable soft` under a random condition");
  emit_leaves(p, make_copy(p->m, operand(mark, 0)), unsoften, NULL);
}

static void emit_condition(problem *p, const ast *mark, const ast *guard) {
  maker *m = p->m;
  ast *condition = operand(mark, 0), *otherwise = operand(mark, 2);
  if (!path_mentioned(p, condition)) {
    walk_purpose purpose = p->purpose;
    p->purpose = purpose == WALK_CHECK ? WALK_SURVEY : purpose;
    ast *term = make_clause_term(p, condition);
    p->purpose = purpose;
    emit_if (m, term)
      emit_constraint(p, operand(mark, 1), guard);
    if (otherwise)
      emit_else (m)
        emit_constraint(p, otherwise, guard);
    return;
  }
  for (int arm = 1; arm <= (otherwise ? 2 : 1); arm++) {
    ast *holds =
        arm == 1 ? make_operator(m, AST_REDOR, m->bit, condition, NULL) : make_not(m, condition);
    emit_constraint(p, operand(mark, (uint32_t)arm),
                    guard ? make_compare(m, AST_AND, make_copy(m, guard), holds) : holds);
  }
}

static void replace_index(problem *p, ast *a, const variable *dummy, const ast *index) {
  maker *m = p->m;
  if (variable_named(p->x->l, a) != dummy)
    ast_each_child (child, a)
      replace_index(p, child, dummy, index);
  else if (dummy->type->kind == TYPE_BITS && !make_type(m, index)->handle)
    make_replace(m, a, make_operator(m, AST_EXTEND, make_type(m, a), make_copy(m, index), NULL));
  else
    make_replace(m, a, make_copy(m, index));
}

typedef struct {
  const ast *mark, *guard;
} iterated;

static void emit_body(problem *p, ast *element, const array_loop *loop, void *context) {
  const iterated *each = context;
  ast *body = make_copy(p->m, operand(each->mark, 2));
  (void)element;
  replace_index(p, body, variable_named(p->x->l, operand(each->mark, 1)), loop->index);
  emit_constraint(p, body, each->guard);
}

static void emit_foreach(problem *p, const ast *mark, const ast *guard) {
  maker *m = p->m;
  const type *t = make_type(m, operand(mark, 0));
  iterated each = {mark, guard};
  if (is_array(t)) {
    emit_elements(p, operand(mark, 0), emit_body, &each);
    return;
  }
  if (t->kind != TYPE_BITS) {
    lowering_refuse(p->x->l, mark, "`foreach` over this, in a constraint");
    return;
  }
  int32_t left = t->element ? t->element_left : t->left,
          right = t->element ? t->element_right : t->right;
  ast *counter = NULL;
  emit_count (m, counter, make_number(m, (uint32_t)abs(left - right) + 1)) {
    ast_set(m->into.parent, FLAG_LONG, false);
    ast *index =
        emit_kept(m, "$index",
                  make_arithmetic(m, AST_ADD, counter, make_number(m, (uint32_t)MIN(left, right))));
    array_loop loop = {p->loop, .counter = index, .index = index};
    p->loop = &loop;
    emit_body(p, NULL, &loop, &each);
    p->loop = loop.outer;
  }
}

void emit_constraint(problem *p, const ast *mark, const ast *guard) {
  const ast *outer = p->m->at;
  p->m->at = mark;
  if (mark_is(mark, MARK_ALL))
    mark_each (item, mark)
      emit_constraint(p, item, guard);
  else if (mark_is(mark, MARK_IF))
    emit_condition(p, mark, guard);
  else if (mark_is(mark, MARK_EACH))
    emit_foreach(p, mark, guard);
  else if (mark_is(mark, MARK_HARD " " MARK_SOFT))
    emit_if_wanted(p, emit_plain, mark, guard, true);
  else if (mark_is(mark, MARK_UNIQUE))
    emit_if_wanted(p, emit_unique, mark, guard, true);
  else if (mark_is(mark, MARK_DIST " " MARK_SOFT_DIST))
    emit_if_wanted(p, emit_dist, mark, guard, false);
  else if (mark_is(mark, MARK_BEFORE " " MARK_UNSOFT))
    emit_if_wanted(p, mark_is(mark, MARK_BEFORE) ? emit_before : emit_unsoft, mark, guard, false);
  else if (!mark_is(mark, MARK_STATIC))
    lowering_refuse(p->x->l, mark, "a constraint of this form");
  p->m->at = outer;
}
