/* What each walk does with a random variable. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/problem.h"

/* A size that nothing bounds stays below this. */
enum { USUAL_LARGEST_SIZE = 65535 };

static bool is_leaf(const type *t) {
  return (t->kind == TYPE_BITS && !t->handle) || t->kind == TYPE_REAL;
}

ast *make_is_off(problem *p, const path *at) {
  return at->declaration && !(p->only && p->scope == &p->top)
             ? make_member_is_off(p->x, at->owner, at->owner_shape, at->declaration)
             : NULL;
}

static ast *make_bits(maker *m, ast *whole, const type *t, uint32_t lsb) {
  return make_operator(m, AST_SHIFTR, t, whole, make_number(m, lsb));
}

/* An enum takes only its own values, also inside a packed struct. */
static void emit_enums(problem *p, ast *value, const type *t, uint32_t lsb, ast *is_on) {
  maker *m = p->m;
  if (t->definition && t->definition->kind == AST_ENUMDTYPE) {
    ast *is_item = make_constant(m, m->bit, 0);
    ast_each (item, t->definition, LIST_itemsp)
      is_item = make_compare(
          m, AST_OR, is_item,
          make_compare(m, AST_EQ, make_bits(m, value, t, lsb),
                       make_operator(m, AST_EXTEND, t, ast_child(item, LIST_valuep), NULL)));
    p->block = "the values of an enum";
    emit_clause(p, CLAUSE_HARD, is_item, is_on ? make_copy(m, is_on) : NULL);
    p->block = NULL;
    return;
  }
  bool is_union = t->members && t->count > 1 && t->members[0].lsb == 0;
  for (uint32_t i = 0; !is_union &&
                       (t->members || (t->element && (t->element->members || t->element->element ||
                                                      t->element->definition))) &&
                       i < t->count;
       i++)
    emit_enums(p, value, type_part(t, i).type, lsb + type_part(t, i).lsb, is_on);
}

/* `target` may be NULL. */
static ast *emit_declared(problem *p, const path *at, const char *suffix, const type *t,
                          ast *target) {
  ast *value = make_unknown(p, at, suffix, t, NULL),
      *s = emit_clause(p, CLAUSE_VARIABLE, NULL, NULL);
  make_add(p->m, s, LIST_lhsp, value);
  if (target)
    make_written(make_add(p->m, s, LIST_outp, make_copy(p->m, target)));
  return value;
}

static void emit_held(problem *p, ast *value, ast *old, ast *is_off) {
  p->block = "rand_mode(0)";
  if (is_off)
    emit_clause(p, CLAUSE_HARD, make_compare(p->m, AST_EQ, value, old), make_copy(p->m, is_off));
  p->block = NULL;
}

static bool has_random_size(problem *p, const ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  return t->kind == TYPE_QUEUE && !t->copies && path_is_sized(p, at);
}

/* Where a drawn size waits. Outside any loop, the walks meet the same arrays in the same order. */
static ast *make_drawn_size(problem *p) {
  if (p->loop)
    return NULL;
  if (p->size_count == array_count(p->sizes))
    arrput(p->sizes, make_temporary(p->m, "$size", p->m->integer));
  return make_ref(p->m, p->sizes[p->size_count++]);
}

static bool is_in_walk(const problem *p, const path *at) {
  return p->purpose == WALK_HOST ? at->level == p->level
                                 : at->longs == (p->purpose == WALK_ELEMENT);
}

static void survey(problem *p, ast *part, const path *at) {
  bool is_long = array_is_long(make_type(p->m, part)) && !path_is_free(p, part, at),
       is_sized = has_random_size(p, part, at);
  p->has_longs |= is_long || is_sized;
  p->has_long_loops |= is_sized;
  p->levels = max_u32(p->levels, at->level + is_sized + 1);
  p->has_inner_sizes |= is_sized && p->loop;
  p->needs_host |= (is_long && at->longs) || (is_sized && p->loop);
}

static void declare_size(problem *p, ast *part, const path *at, ast *drawn) {
  maker *m = p->m;
  ast *size = emit_declared(p, at, ".size", m->integer, p->purpose == WALK_FLAT ? drawn : NULL);
  p->block = "the size of an array";
  emit_clause(p, CLAUSE_HARD, make_compare(m, AST_LTS, make_number(m, UINT32_MAX), size), NULL);
  emit_clause(p, CLAUSE_SOFT, make_compare(m, AST_LTE, size, make_number(m, USUAL_LARGEST_SIZE)),
              NULL);
  if (make_type(m, part)->count)
    emit_clause(p, CLAUSE_HARD,
                make_compare(m, AST_LTE, size, make_number(m, (uint32_t)make_type(m, part)->count)),
                NULL);
  emit_held(p, size, make_size(m, part), make_is_off(p, at));
}

bool declare_unknowns(problem *p, ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  ast *drawn = has_random_size(p, part, at) ? make_drawn_size(p) : NULL;
  if (p->purpose == WALK_SURVEY)
    survey(p, part, at);
  if (p->purpose != WALK_SURVEY && !is_in_walk(p, at))
    return true;
  if (has_random_size(p, part, at))
    declare_size(p, part, at, drawn);
  if (!is_leaf(t) || cyclic_is_permuted(p, part, at))
    return true;
  bool assigns = p->purpose != WALK_HOST || !p->has_long_loops;
  ast *value = emit_declared(p, at, "", t->kind == TYPE_REAL ? make_vector_type(p->m, 64) : t,
                             assigns ? part : NULL),
      *is_off = make_is_off(p, at);
  emit_held(p, value, part, is_off);
  emit_enums(p, value, t, 0, is_off ? make_not(p->m, make_copy(p->m, is_off)) : NULL);
  if (ast_text_is(at->declaration, FIELD_rand, "RANDC"))
    emit_if (p->m, is_off ? make_not(p->m, is_off) : make_number(p->m, 1))
      emit_fresh(p, part, at);
  return true;
}

bool declare_targets(problem *p, ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  if (is_leaf(t) && !cyclic_is_permuted(p, part, at))
    emit_declared(p, at, "", t->kind == TYPE_REAL ? make_vector_type(p->m, 64) : t, part);
  return true;
}

/* One request for each element of the innermost long arrays, and for each object. */
bool fetch_elements(problem *p, ast *part, const path *at) {
  if (!is_leaf(make_type(p->m, part)) || !at->longs)
    return true;
  ast *fetch = make_solve(p, SOLVE_FETCH);
  emit_into (p->m, fetch, LIST_stmtsp)
    declare_targets(p, part, at);
  emit_call(p->m, fetch);
  return true;
}

static void draw_leaf(problem *p, ast *leaf, void *context) {
  path at;
  (void)context;
  if (!path_find(p, leaf, &at))
    return;
  ast *draw = make_device_draw(p, (draw_facts){.call = p->facts});
  emit_into (p->m, draw, LIST_stmtsp)
    emit_declared(p, &at, "", make_type(p->m, leaf), leaf);
  emit_call(p->m, draw);
}

bool draw_free_elements(problem *p, ast *part, const path *at) {
  if (!path_is_free(p, part, at))
    return true;
  ast *is_off = make_is_off(p, at);
  emit_if (p->m, is_off ? make_not(p->m, is_off) : make_number(p->m, 1))
    emit_leaves(p, part, draw_leaf, NULL);
  return false;
}

/* A size that lies in a loop is held by a plain clause, which the host cannot take back. */
bool keep_sizes(problem *p, ast *part, const path *at) {
  if (!has_random_size(p, part, at) || at->level != p->level)
    return true;
  ast *size = emit_declared(p, at, ".size", p->m->integer, NULL);
  p->block = "the size of an array";
  if (p->has_inner_sizes)
    emit_clause(p, CLAUSE_HARD, make_compare(p->m, AST_EQ, size, make_size(p->m, part)), NULL);
  p->block = NULL;
  return false;
}

/* Elements that are all about to be assigned need not be kept or cleared. */
static void emit_resized(problem *p, ast *array, ast *size, const path *at) {
  maker *m = p->m;
  const type *t = make_type(m, array);
  ast *target = make_written(make_copy(m, array));
  target->list = size->list = LIST_exprp;
  if (is_leaf(t->element) && !make_is_off(p, at)) {
    emit_call(m, make_method(m, METHOD_RESIZE, NULL, target, size));
  } else if (t->is_dynamic_array) {
    ast *call = make_method(m, "renew_copy", NULL, target, size);
    make_add(m, call, LIST_pinsp, array);
    emit_call(m, call);
  } else {
    emit_loop (m) {
      ast_set(m->into.parent, FLAG_LONG, true);
      emit_test(m, make_compare(m, AST_NEQ, make_size(m, array), size));
      emit_if (m, make_compare(m, AST_LT, make_size(m, array), size))
        ast_set(emit_assign(m, make_element(m, target, make_size(m, array)),
                            make_node(m, AST_CRESET, t->element)),
                FLAG_EXPANDED, true);
      emit_else (m)
        emit_call(m, make_method(m, "pop_back", t->element, target, NULL));
    }
  }
}

/* The copy of a member lies in its own object. A variable that a call lists has one for the call.
 */
static ast *make_saved(problem *p, ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  if (at->declaration)
    return make_companion(p->x, at->owner, at->declaration, "$saved", t);
  mark_each (listed, p->only)
    if (is_same_place(p->x->l, part, listed))
      return make_companion(p->x, NULL, listed, "$saved", t);
  return NULL;
}

bool resize_arrays(problem *p, ast *part, const path *at) {
  maker *m = p->m;
  if (!has_random_size(p, part, at))
    return true;
  ast *size = make_drawn_size(p) ?: make_ref(m, make_temporary(m, "$size", m->integer));
  if (at->level != p->level)
    return true;
  if (p->purpose == WALK_HOST) {
    ast *fetch = make_solve(p, SOLVE_FETCH);
    emit_into (m, fetch, LIST_stmtsp)
      emit_declared(p, at, ".size", m->integer, size);
    emit_call(m, fetch);
    /* An earlier try may have cut off objects, or members that are not random. */
    if (!is_leaf(make_type(m, part)->element) && !at->is_part && !at->level)
      emit_assign(m, part, make_saved(p, part, at));
  }
  emit_resized(p, part, size, at);
  return false;
}

static bool is_whole_variable(problem *p, const ast *part, const path *at) {
  return !at->is_part && make_type(p->m, part)->handle == HANDLE_NONE &&
         (!path_is_free(p, part, at) || has_random_size(p, part, at));
}

bool save_members(problem *p, ast *part, const path *at) {
  if (is_whole_variable(p, part, at))
    emit_assign(p->m, make_saved(p, part, at), part);
  return make_type(p->m, part)->has_handles;
}

static bool may_be_resized(const type *t) {
  return type_is_container(t) || t->has_boxes;
}

/* The other members keep what the device has drawn, for hold_early. */
bool restore_containers(problem *p, ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  return may_be_resized(t) ? restore_members(p, part, at) : t->has_handles;
}

/* With `kind dist {0, 1}; kind -> x inside {q};` most tries with a `kind` of 1 fail. Later tries
 * and the host keep it if they can, or it would be rare. */
bool hold_early(problem *p, ast *part, const path *at) {
  const type *t = make_type(p->m, part);
  p->block = "an earlier try";
  if (t->kind == TYPE_BITS && !t->handle && shget(p->early, at->signature))
    emit_clause(p, p->purpose == WALK_HOST ? CLAUSE_SOFT : CLAUSE_HARD,
                make_compare(p->m, AST_EQ, make_unknown(p, at, "", t, NULL), make_copy(p->m, part)),
                make_ref(p->m, shget(p->early, at->signature)));
  p->block = NULL;
  return !array_is_long(t) && !may_be_resized(t);
}

bool restore_members(problem *p, ast *part, const path *at) {
  if (is_whole_variable(p, part, at))
    emit_assign(p->m, part, make_saved(p, part, at));
  return make_type(p->m, part)->has_handles;
}
