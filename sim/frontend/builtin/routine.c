/* Which nodes are routines, and the variables that last from round to round. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/file_order.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/execute/assign.h"

/* The parts of variable_for_site. */
enum { PART_RESULT = 8, PART_ROUND, PART_FIRST };

typedef node_id routine_body(lowering *l, routine *r, ast *a);

static bool is_queue(lowering *l, const ast *a) {
  return a && lowering_type(l, a)->kind == TYPE_QUEUE;
}

static routine_body *body_of_method(lowering *l, const ast *a) {
  if (!is_queue(l, ast_child(a, SLOT_fromp)))
    return keyed_walks(a) ? routine_walk_keys : NULL;
  if (is_method(a, "renew_copy"))
    return routine_rebuild;
  if (is_method(a, "insert") || is_method(a, "erase"))
    return routine_splice;
  if (is_method(a, "reverse") || is_method(a, "sort") || is_method(a, "rsort"))
    return routine_reorder;
  return method_reduction(a->name) != OP_COUNT ? routine_reduce : NULL;
}

static routine_body *body_of(lowering *l, const ast *a) {
  switch (a->kind) {
  case AST_CMETHODHARD:
    return body_of_method(l, a);
  case AST_ASSIGNDLY:
  case AST_ASSIGN:
    if (assign_is_long(l, a))
      return routine_assign_array;
    return a->kind == AST_ASSIGN && is_queue(l, ast_child(a, SLOT_lhsp)) &&
                   !ast_child(a, SLOT_timingControlp) && !queue_is_literal(ast_child(a, SLOT_rhsp))
               ? routine_rebuild
               : NULL;
  case AST_EQ ... AST_NEQCASE:
    return is_queue(l, ast_child(a, SLOT_lhsp)) ? routine_compare : NULL;
  case AST_READMEM:
    return routine_readmem;
  case AST_WRITEMEM:
    return routine_writemem;
  default:
    return NULL;
  }
}

void routine_survey(lowering *l, ast *a, bool at_run_time) {
  file_order_survey(l, a);
  routine_body *body = body_of(l, a);
  if (!body || (body == routine_assign_array && !at_run_time))
    return;
  ast_set(a, FLAG_ITERATES, true);
  ast_each_child (operand, a) {
    variable *v = variable_under(l, operand);
    if (v && (operand->slot == SLOT_memp || body == routine_assign_array))
      v->usage.whole = true;
  }
}

static variable *result_of(lowering *l, const ast *a) {
  return variable_for_site(l, a, PART_RESULT, "$result", width_of(l, a));
}

variable *variable_ahead(lowering *l, ast *a) {
  ast_set(a, FLAG_AHEAD, true);
  return result_of(l, a);
}

void routine_begin(lowering *l, ast *a) {
  routine r = {.node = a, .begins = true, .result = result_of(l, a)};
  write_variable(l, variable_for_site(l, a, PART_ROUND, "$round", 32), l->zero);
  body_of(l, a)(l, &r, a);
}

node_id routine_step(lowering *l, ast *a) {
  variable *round = variable_for_site(l, a, PART_ROUND, "$round", 32);
  routine r = {.node = a, .round = read_variable(l, round), .result = variable_ahead(l, a)};
  write_variable(l, round, apply_number(l, OP_ADD, r.round, 1));
  return body_of(l, a)(l, &r, a);
}

node_id evaluate_ahead(lowering *l, ast *a) {
  ast_set(a, FLAG_AHEAD, ast_has(a, FLAG_AHEAD) && (is_routine(a) || !l->run->thread));
  node_id value = evaluate_to_keep(l, a);
  write_variable(l, variable_ahead(l, a), value);
  return value;
}

node_id value_left_by(lowering *l, ast *a) {
  if (!ast_has(a, FLAG_AHEAD) && l->run->thread)
    lowering_refuse(l, a,
                    "$readmem, $writemem or an operation on a whole queue or associative array, in "
                    "a timing control, a case item or a function that Verilator does not inline");
  else if (!ast_has(a, FLAG_AHEAD))
    l->run->retry = true;
  return read_variable(l, result_of(l, a));
}

variable *routine_variable(lowering *l, routine *r, uint32_t width, node_id start) {
  variable *v = variable_for_site(l, r->node, PART_FIRST + r->variables++, "$operand", width);
  if (r->begins)
    write_variable(l, v, start);
  return v;
}

node_id routine_operand(lowering *l, routine *r, ast *a, uint32_t width) {
  return read_variable(l,
                       routine_variable(l, r, width, r->begins ? evaluate_to_keep(l, a) : NO_NODE));
}

node_id value_precedes(lowering *l, const type *t, node_id a, node_id b, bool falls) {
  if (falls)
    return value_precedes(l, t, b, a, false);
  if (t->kind == TYPE_STRING)
    return text_less(l, a, b);
  return t->kind == TYPE_REAL ? real_less(l, a, b) : apply(l, t->is_signed ? OP_LTS : OP_LTU, a, b);
}
