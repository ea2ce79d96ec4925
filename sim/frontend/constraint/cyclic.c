/* randc. A narrow one, or an enum, has a bit for each value that it has had in this cycle. A wide
 * one goes through a permutation, or if it is constrained, keeps its values in an associative
 * array. */
#include "sim/frontend/constraint/problem.h"

enum { MOST_MASKED_BITS = 10, PERMUTATION_ROUNDS = 4 };

static bool is_cyclic(const path *at) {
  return ast_text_is(at->declaration, FIELD_rand, "RANDC");
}

static bool is_enum(const type *t) {
  return t->definition && t->definition->kind == AST_ENUMDTYPE;
}

static bool is_masked(const type *t) {
  return is_enum(t) || t->width <= MOST_MASKED_BITS;
}

bool cyclic_is_permuted(problem *p, const ast *leaf, const path *at) {
  const type *t = make_type(p->m, leaf);
  return is_cyclic(at) && !is_masked(t) && t->width <= 32 && !shget(p->constrained, at->signature);
}

static ast *make_history(problem *p, const path *at, const type *t) {
  type keyed = {.kind = TYPE_ASSOCIATIVE, .width = 1, .element = p->m->bit, .key = t};
  const type *kind = !is_masked(t)
                         ? type_add(&p->x->l->types, keyed)
                         : make_vector_type(p->m, is_enum(t) ? ast_count(t->definition, LIST_itemsp)
                                                             : UINT64_C(1) << t->width);
  ast *history = make_companion(p->x, at->owner, at->declaration, "$history", kind);
  history->list = LIST_exprp;
  return history;
}

/* The value's bit in the mask. */
static ast *make_position(maker *m, ast *value, const type *t) {
  if (!is_enum(t))
    return make_copy(m, value);
  ast *found = make_number(m, 0);
  uint32_t i = 0;
  ast_each (item, t->definition, LIST_itemsp)
    found = make_choice(
        m,
        make_compare(m, AST_EQ, make_copy(m, value),
                     make_operator(m, AST_EXTEND, t, ast_child(item, LIST_valuep), NULL)),
        make_number(m, i++), found);
  return found;
}

static ast *make_was_taken(maker *m, ast *history, ast *value, const type *t) {
  return is_masked(t) ? make_operator(m, AST_SHIFTR, m->bit, history, make_position(m, value, t))
                      : make_method(m, "exists", m->bit, history, make_copy(m, value));
}

void emit_fresh(problem *p, ast *leaf, const path *at) {
  maker *m = p->m;
  const type *t = make_type(m, leaf);
  if (at->is_part) {
    lowering_refuse(p->x->l, at->declaration, "an array or a struct that is `randc`");
    return;
  }
  ast *history = make_history(p, at, t), *value = make_unknown(p, at, "", t, NULL), *key = NULL;
  value->list = LIST_exprp;
  if (is_masked(t)) {
    make_add(m,
             emit_clause(p, CLAUSE_FRESH, make_not(m, make_was_taken(m, history, value, t)), NULL),
             LIST_lhsp, value);
    return;
  }
  p->needs_host = p->has_long_loops = true;
  make_add(m, emit_clause(p, CLAUSE_FRESH, make_constant(m, m->bit, 1), NULL), LIST_lhsp, value);
  emit_each (m, key, history)
    make_add(m, emit_clause(p, CLAUSE_FRESH, make_compare(m, AST_NEQ, value, key), NULL), LIST_lhsp,
             value);
}

/* Each round adds a part of the key, multiplies by an odd number, and folds the top half down. */
static void emit_permuted(problem *p, ast *leaf, const path *at) {
  maker *m = p->m;
  const type *t = make_vector_type(m, make_type(m, leaf)->width), *wide = make_vector_type(m, 64);
  ast *count = make_companion(p->x, at->owner, at->declaration, "$count", t);
  ast *key = make_companion(p->x, at->owner, at->declaration, "$key", wide);
  count->list = key->list = LIST_exprp;
  emit_if (m, make_not(m, count))
    emit_assign(m, key, make_key(p->x, at->owner, at->owner_shape));
  variable *value = make_temporary(m, "$permuted", t);
  emit_set(m, value, count);
  for (uint32_t round = 0; round < PERMUTATION_ROUNDS; round++) {
    ast *sum = make_operator(m, AST_ADD, t, make_ref(m, value),
                             make_operator(m, AST_SHIFTR, t, key, make_number(m, 11 * round)));
    emit_set(
        m, value,
        make_operator(m, AST_MUL, t, sum, make_constant(m, t, 0x9e3779b1U >> (32 - t->width) | 1)));
    emit_set(m, value,
             make_operator(m, AST_XOR, t, make_ref(m, value),
                           make_operator(m, AST_SHIFTR, t, make_ref(m, value),
                                         make_number(m, ((uint32_t)t->width + 1) / 2))));
  }
  emit_assign(m, leaf, make_ref(m, value));
  emit_assign(m, count, make_operator(m, AST_ADD, t, count, make_constant(m, t, 1)));
}

/* A value comes again only once no other is left, and then starts the next cycle. */
static void emit_noted(problem *p, ast *leaf, const path *at) {
  maker *m = p->m;
  const type *t = make_type(m, leaf);
  ast *history = make_history(p, at, t);
  const type *kind = make_type(m, history);
  emit_if (m, make_was_taken(m, history, leaf, t))
    emit_reset(m, history);
  if (is_masked(t))
    emit_assign(m, history,
                make_operator(m, AST_OR, kind, history,
                              make_operator(m, AST_SHIFTL, kind, make_constant(m, kind, 1),
                                            make_position(m, leaf, t))));
  else
    emit_assign(m, make_element(m, history, leaf), make_number(m, 1));
}

bool advance_cycles(problem *p, ast *part, const path *at) {
  maker *m = p->m;
  if (!is_cyclic(at) || at->is_part || make_type(m, part)->kind != TYPE_BITS)
    return make_type(m, part)->has_handles;
  ast *is_off =
      p->only ? NULL : make_member_is_off(p->x, at->owner, at->owner_shape, at->declaration);
  emit_if (m, is_off ? make_not(m, is_off) : make_number(m, 1))
    (cyclic_is_permuted(p, part, at) ? emit_permuted : emit_noted)(p, part, at);
  return false;
}
