/* The expressions of constraints. A sum over an array becomes a loop that redefines one unknown:
 *
 *     d.sum() < 100        t = 0; foreach (d[i]) t = t + d[i]; t < 100 */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/problem.h"

/* `x inside {q}` and `seen.exists(x)` look x up in a mask, if it has no more bits than this. */
enum { MASKED_BITS = 8 };

static void substitute(problem *p, ast *a);

/* A value is inside an array of narrower elements if it fits one, and its low bits are there. */
static void narrow_sought(maker *m, ast *a) {
  ast_each_child (child, a)
    narrow_sought(m, child);
  if (!is_method(a, "inside"))
    return;
  ast *sought = ast_child(a, LIST_pinsp), *array = ast_child(a, LIST_fromp);
  const type *whole = make_type(m, sought), *element = make_type(m, array);
  while (is_array(element))
    element = type_item(element);
  if (whole->kind != TYPE_BITS || whole->width <= element->width)
    return;
  ast *low = make_operator(m, AST_SHIFTR, element, sought, make_number(m, 0));
  low->list = LIST_exprp;
  ast *high = make_operator(m, AST_SHIFTR, whole, sought, make_number(m, (uint32_t)element->width));
  ast *fits = whole->is_signed && element->is_signed
                  ? make_compare(m, AST_EQ, sought, make_operator(m, AST_EXTENDS, whole, low, NULL))
                  : make_not(m, high);
  make_replace(m, a, make_compare(m, AST_AND, fits, make_method(m, "inside", m->bit, array, low)));
}

ast *make_clause_term(problem *p, const ast *a) {
  ast *term = make_copy(p->m, a);
  term->list = LIST_exprp;
  narrow_sought(p->m, term);
  if (p->purpose != WALK_CHECK)
    substitute(p, term);
  term->list = LIST_UNKNOWN;
  return term;
}

ast *emit_clause(problem *p, clause_kind kind, ast *term, ast *guard) {
  ast *s = emit(p->m, make_node(p->m, AST_CLAUSE, NULL));
  s->variable_id = kind;
  s->name = p->block ?: "";
  if (term)
    make_add(p->m, s, LIST_exprp, term);
  if (guard)
    make_add(p->m, s, LIST_condp, guard);
  return s;
}

static void touch(problem *p, const path *at) {
  touches *t = &p->touched;
  t->level = max_u32(t->level, at->level);
  t->flat |= !at->longs && !shget(p->early, at->signature);
  if (!at->longs)
    arrput(p->signatures, at->signature);
  t->element |= at->longs == 1 && at->is_own;
  bool is_stray = at->longs == 1 && !outermost_long(p->loop);
  t->stray |= is_stray;
  t->other |= at->longs > 1 || (at->longs && !at->is_own && !is_stray);
  if (is_stray && p->purpose == WALK_ELEMENT)
    t->is_present = make_compare(p->m, AST_LOGAND, t->is_present ?: make_number(p->m, 1),
                                 make_is_in_element(p, at));
}

/* A value that a loop over an array builds up. */
typedef struct {
  const ast *source;
  ast *array, *value;
  ast *index;     /* of a selection: the random one */
  uint32_t depth; /* of that selection in the chain */
} folding;

static void emit_defined(problem *p, ast *value, ast *term) {
  make_add(p->m, emit_clause(p, CLAUSE_DEFINE, term, NULL), LIST_lhsp, value);
}

static void fold(problem *p, ast *a, folding *f, ast *start, element_body *body) {
  maker *m = p->m;
  path own = {.signature = arena_printf(&p->x->l->arena, "t%u", start->id)}, at;
  f->value = make_unknown(p, &own, "", make_type(m, a), NULL);
  f->value->list = LIST_exprp;
  p->touched.folds = true;
  emit_defined(p, f->value, start);
  p->touched.other |= array_is_long(make_type(m, f->array));
  if (path_find(p, f->array, &at))
    p->touched.level = max_u32(p->touched.level, at.level + path_is_sized(p, &at));
  emit_elements(p, f->array, body, f);
  make_replace(m, a, f->value);
}

static void reduce_element(problem *p, ast *element, const array_loop *loop, void *context) {
  const folding *f = context;
  (void)element;
  ast *term = make_clause_term(p, make_term(p->x, f->source, f->array, (ast *)loop->counter));
  emit_defined(p, f->value,
               make_operator(p->m, reduction_operator(f->source), make_type(p->m, f->value),
                             f->value, term));
}

static void reduce(problem *p, ast *a) {
  maker *m = p->m;
  ast *call = make_copy(m, a);
  const type *t = make_type(m, a);
  ast *start = make_constant(m, t, is_method(a, "r_product"));
  fold(p, a, &(folding){call, .array = ast_child(call, LIST_fromp)},
       is_method(a, "r_and") ? make_operator(m, AST_NOT, t, start, NULL) : start, reduce_element);
}

static void match_key(problem *p, ast *element, const array_loop *loop, void *context) {
  maker *m = p->m;
  const folding *f = context;
  (void)element;
  ast *is_it = make_compare(m, AST_EQ, make_clause_term(p, f->index), make_copy(m, loop->counter));
  emit_defined(p, f->value, make_operator(m, AST_OR, make_type(m, f->value), f->value, is_it));
}

static void look_up_key(problem *p, ast *a) {
  ast *call = make_copy(p->m, a);
  fold(p, a, &(folding){call, ast_child(call, LIST_fromp), .index = ast_child(call, LIST_pinsp)},
       make_constant(p->m, make_type(p->m, a), 0), match_key);
}

static ast *index_of(const ast *a) {
  return a->kind == AST_ARRAYSEL || container_is_element(a)
             ? ast_child(a, a->kind == AST_CMETHODHARD ? LIST_pinsp : LIST_bitp)
             : NULL;
}

/* The innermost selection of the chain whose index is random, or NULL. */
static ast *find_random_selection(problem *p, ast *a) {
  ast *from = ast_child(a, LIST_fromp), *inner = from ? find_random_selection(p, from) : NULL;
  return inner ?: index_of(a) && path_index_is_random(p, a) ? a : NULL;
}

static void select_element(problem *p, ast *element, const array_loop *loop, void *context) {
  maker *m = p->m;
  const folding *f = context;
  (void)element;
  ast *chain = make_copy(m, f->source);
  ast *selection = chain;
  for (uint32_t i = 0; i < f->depth; i++)
    selection = ast_child(selection, LIST_fromp);
  make_replace(m, index_of(selection), make_copy(m, loop->counter));
  ast *is_it = make_compare(m, AST_EQ, make_clause_term(p, f->index), make_copy(m, loop->counter));
  emit_defined(p, f->value, make_choice(m, is_it, make_clause_term(p, chain), f->value));
}

static void select_at_random(problem *p, ast *a) {
  ast *chain = make_copy(p->m, a), *selection = find_random_selection(p, chain);
  folding f = {chain, ast_child(selection, LIST_fromp),
               .index = make_copy(p->m, make_position_of(p, selection))};
  for (const ast *part = chain; part != selection; part = ast_child(part, LIST_fromp))
    f.depth++;
  fold(p, a, &f, make_constant(p->m, make_type(p->m, a), 0), select_element);
}

static bool may_loop(const ast *a) {
  return a->kind == AST_EXPRSTMT ||
         (a->kind == AST_CMETHODHARD && !container_is_element(a) && !is_method(a, "size exists")) ||
         a->kind == AST_SFORMATF;
}

/* The walks meet the same expressions in the same order. Returns whether this one computes it. */
static bool take_prelude(problem *p, const type *t, variable **kept) {
  if (p->prelude_count == array_count(p->preludes))
    arrput(p->preludes, make_temporary(p->m, "$state", t));
  *kept = p->preludes[p->prelude_count++];
  return p->purpose == WALK_PRELUDE;
}

static void hoist_state(problem *p, ast *a) {
  variable *kept = NULL;
  if (p->loop || !ast_any(a, may_loop))
    return;
  if (take_prelude(p, make_type(p->m, a), &kept))
    emit_set(p->m, kept, a);
  make_replace(p->m, a, make_ref(p->m, kept));
}

static const ast *without_zeros(const ast *a) {
  return a->kind == AST_EXTEND ? without_zeros(a->child) : a;
}

static bool is_masked(problem *p, const ast *a) {
  const type *array = make_type(p->m, a->child),
             *sought = make_type(p->m, without_zeros(ast_child(a, LIST_pinsp)));
  const type *held = is_method(a, "exists") ? array->key : type_item(array);
  return !p->loop && array_is_long(array) && held && held->kind == TYPE_BITS && !held->handle &&
         (!held->is_signed || held->width == sought->width) && sought->kind == TYPE_BITS &&
         sought->width <= MASKED_BITS && !path_mentioned(p, a->child);
}

static void look_up_in_mask(problem *p, ast *a) {
  maker *m = p->m;
  ast *array = a->child, *index = NULL;
  const ast *sought = without_zeros(ast_child(a, LIST_pinsp));
  const type *t = make_vector_type(m, UINT64_C(1) << make_type(m, sought)->width);
  variable *mask = NULL;
  if (take_prelude(p, t, &mask)) {
    emit_set(m, mask, make_number(m, 0));
    emit_each (m, index, array)
      emit_set(m, mask,
               make_operator(
                   m, AST_OR, t, make_ref(m, mask),
                   make_operator(m, AST_SHIFTL, t, make_constant(m, t, 1),
                                 is_method(a, "exists") ? index : make_element(m, array, index))));
  }
  ast *found = make_operator(m, AST_SHIFTR, m->bit, make_ref(m, mask), make_clause_term(p, sought));
  make_replace(m, a, make_operator(m, AST_EXTEND, make_type(m, a), found, NULL));
}

static void copy_leaf(problem *p, ast *leaf, void *context) {
  ast **whole = context, *target = make_copy(p->m, leaf), *root = target;
  while (!is_same_place(p->x->l, root, whole[0]))
    root = ast_child(root, LIST_fromp);
  make_replace(p->m, root, make_copy(p->m, whole[1]));
  emit_assign(p->m, target, make_clause_term(p, leaf));
}

/* A short array or a struct as one value, as in `a == b`. */
static void assemble(problem *p, ast *a) {
  const type *t = make_type(p->m, a);
  if (array_is_long(t) || t->has_handles) {
    lowering_refuse(p->x->l, a, "this use of a whole random array in a constraint");
    return;
  }
  ast *whole[] = {make_copy(p->m, a), make_ref(p->m, make_temporary(p->m, "$whole", t))};
  emit_leaves(p, whole[0], copy_leaf, whole);
  make_replace(p->m, a, whole[1]);
}

static void substitute_variable(problem *p, ast *a, const path *at) {
  const type *t = make_type(p->m, a);
  if (t->kind != TYPE_BITS) {
    if (t->kind == TYPE_REAL)
      lowering_refuse(p->x->l, a, "a constraint on a random real");
    else
      assemble(p, a);
    return;
  }
  touch(p, at);
  shput(p->constrained, at->signature, true);
  make_replace(p->m, a, make_unknown(p, at, "", t, a));
}

static void substitute(problem *p, ast *a) {
  path at;
  if (!path_mentioned(p, a)) {
    if (make_type(p->m, a)->kind == TYPE_BITS && !make_is_statement(a))
      hoist_state(p, a);
  } else if (is_method(a, "size")) {
    path_find(p, a->child, &at);
    shput(p->sized, at.signature, true);
    touch(p, &at);
    p->touched.size |= !at.longs;
    make_replace(p->m, a, make_unknown(p, &at, ".size", p->m->integer, a));
  } else if (is_method(a, "inside exists") && is_masked(p, a)) {
    look_up_in_mask(p, a);
  } else if (is_method(a, "exists")) {
    look_up_key(p, a);
  } else if (a->kind == AST_CMETHODHARD && method_reduction(a->name) != OP_COUNT) {
    reduce(p, a);
  } else if (a->kind != AST_SEL && make_type(p->m, a)->kind == TYPE_BITS &&
             find_random_selection(p, a)) {
    select_at_random(p, a);
  } else if (path_find(p, a, &at)) {
    substitute_variable(p, a, &at);
  } else if (a->kind == AST_CMETHODHARD) {
    lowering_refuse(p->x->l, a, "the method %s of a random array, in a constraint", a->name);
  } else {
    ast_each_child (child, a)
      if (path_mentioned(p, child) || (a->kind != AST_EXPRSTMT && !make_is_statement(a)))
        substitute(p, child);
  }
}
