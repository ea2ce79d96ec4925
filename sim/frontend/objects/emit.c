/* Statements. */
#include "sim/frontend/builtin/container.h"
#include "sim/frontend/execute/execution.h"
#include "sim/frontend/objects/make.h"
#include "sim/frontend/objects/objects.h"

/* A loop over more elements is not unrolled. */
enum { MOST_UNROLLED = 64 };

ast *emit(maker *m, ast *s) {
  return make_add(m, m->into.parent, m->into.list, s);
}

ast *emit_assign(maker *m, ast *target, ast *source) {
  ast *s = make_node(m, AST_ASSIGN, make_type(m, target));
  make_read(make_add(m, s, LIST_rhsp, source));
  make_written(make_add(m, s, LIST_lhsp, target));
  return emit(m, s);
}

void emit_set(maker *m, variable *v, ast *source) {
  emit_assign(m, make_ref(m, v), source);
}

void emit_add(maker *m, variable *v, int32_t amount) {
  emit_set(m, v, make_arithmetic(m, AST_ADD, make_ref(m, v), make_number(m, (uint32_t)amount)));
}

void emit_reset(maker *m, ast *target) {
  emit_assign(m, target, make_node(m, AST_CRESET, make_type(m, target)));
}

void emit_call(maker *m, ast *call) {
  make_add(m, emit(m, make_node(m, AST_STMTEXPR, NULL)), LIST_exprp, call);
}

ast *emit_kept(maker *m, const char *role, ast *value) {
  variable *v = make_temporary(m, role, make_type(m, value));
  emit_set(m, v, value);
  return make_ref(m, v);
}

static ast *add_demand(maker *m, ast *condition, const char *message) {
  ast *s = emit(m, make_node(m, AST_DEMAND, NULL));
  s->name = message;
  make_add(m, s, LIST_condp, condition);
  return s;
}

void emit_demand(maker *m, ast *condition, const char *message) {
  add_demand(m, condition, message);
}

void emit_demand_room(maker *m, ast *condition, room r) {
  add_demand(m, condition, "")->variable_id = objects_add_room(m->l, r);
}

void emit_test(maker *m, ast *condition) {
  make_add(m, emit(m, make_node(m, AST_LOOPTEST, NULL)), LIST_condp, condition);
}

ast *make_open(maker *m, ast *a) {
  m->at = make_displace(m, a, make_is_statement(a) ? AST_BEGIN : AST_EXPRSTMT);
  m->into = (insertion){a, LIST_stmtsp};
  return (ast *)m->at;
}

void make_close(maker *m, ast *a, ast *result) {
  make_add(m, a, a->kind == AST_BEGIN ? LIST_stmtsp : LIST_resultp, result);
}

emitting emit_enter(maker *m, ast *parent, ast_list list) {
  emitting e = {m->into, .is_open = true};
  m->into = (insertion){parent, list};
  return e;
}

emitting emit_enter_if(maker *m, ast *condition) {
  ast *s = emit(m, make_node(m, AST_IF, NULL));
  make_add(m, s, LIST_condp, condition);
  return emit_enter(m, s, LIST_thensp);
}

emitting emit_enter_else(maker *m) {
  ast *last = ast_child(m->into.parent, m->into.list);
  while (ast_next(last))
    last = ast_next(last);
  return emit_enter(m, last, LIST_elsesp);
}

emitting emit_enter_count(maker *m, ast **counter, ast *count) {
  variable *v = make_temporary(m, "$counter", m->integer);
  emit_set(m, v, make_number(m, 0));
  ast *loop = emit(m, make_node(m, AST_LOOP, NULL));
  uint64_t rounds = UINT64_MAX;
  constant_as_u64(m->l, count, &rounds);
  emitting e = emit_enter(m, loop, LIST_stmtsp);
  ast_set(loop, FLAG_LONG, rounds > MOST_UNROLLED);
  emit_test(m, make_compare(m, AST_LT, make_ref(m, v), count));
  *counter = make_ref(m, v);
  e.counter = v;
  return e;
}

emitting emit_enter_each(maker *m, ast **index, ast *array) {
  static const type any_key = {.kind = TYPE_BITS, .width = 64, .two_state = true};
  const type *t = make_type(m, array);
  array = make_read(make_copy(m, array));
  bool is_fixed = type_is_fixed_array(t);
  emitting e =
      emit_enter_count(m, index, is_fixed ? make_number(m, type_length(t)) : make_size(m, array));
  if (!is_fixed && t->kind == TYPE_ASSOCIATIVE)
    *index = emit_kept(
        m, "$key",
        make_method(m, METHOD_KEY_AT, t->key ?: type_add(&m->l->types, any_key), array, *index));
  return e;
}

void emit_leave(maker *m, emitting *e) {
  if (e->counter)
    emit_add(m, e->counter, 1);
  m->into = e->outer;
  e->is_open = false;
}
