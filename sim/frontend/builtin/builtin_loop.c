/* Which nodes are built-in loops, and the variables that last from round to round. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/container_output.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/host/dpi_tree.h"
#include "sim/frontend/host/file_call.h"
#include "sim/frontend/host/file_order.h"

/* The parts of variable_for_site. */
enum { PART_RESULT = 8, PART_ROUND, PART_FIRST };

typedef node_id loop_body(lowering *l, builtin_loop *op, ast *a);

static bool is_queue(lowering *l, const ast *a) {
  return a && lowering_type(l, a)->kind == TYPE_QUEUE;
}

static loop_body *body_of_method(lowering *l, const ast *a) {
  if (!is_queue(l, ast_child(a, LIST_fromp)))
    return is_method(a, KEY_WALKS) ? loop_walk_keys : NULL;
  if (is_method(a, "renew_copy"))
    return loop_rebuild;
  if (is_method(a, "insert erase"))
    return loop_splice;
  if (is_method(a, "reverse sort rsort"))
    return loop_reorder;
  return method_reduction(a->name) != OP_COUNT ? loop_reduce : NULL;
}

static loop_body *body_of(lowering *l, const ast *a) {
  switch (a->kind) {
  case AST_CMETHODHARD:
    return body_of_method(l, a);
  case AST_ASSIGNDLY:
  case AST_ASSIGN:
    if (assign_is_long(l, a))
      return loop_assign_array;
    return a->kind == AST_ASSIGN && is_queue(l, ast_child(a, LIST_lhsp)) &&
                   !ast_child(a, LIST_timingControlp) && !queue_is_literal(ast_child(a, LIST_rhsp))
               ? loop_rebuild
               : NULL;
  case AST_EQ ... AST_NEQCASE:
    return is_queue(l, ast_child(a, LIST_lhsp)) ? loop_compare : NULL;
  case AST_SOLVE:
    return solve_waits(a) ? loop_solve : NULL;
  case AST_READMEM:
    return loop_readmem;
  case AST_WRITEMEM:
    return container_is_output(l, a) ? loop_write_keyed : loop_writemem;
  case AST_TOSTRINGN:
    return container_is_output(l, a) ? loop_container_text : NULL;
  default:
    return file_call_needs_host(l, a) ? loop_file_call
           : dpi_call_waits(l, a)     ? loop_dpi_call
                                      : NULL;
  }
}

void builtin_survey(lowering *l, ast *a, bool at_run_time) {
  file_order_survey(l, a);
  loop_body *body = body_of(l, a);
  if (!body || (body == loop_assign_array && !at_run_time))
    return;
  ast_set(a, FLAG_ITERATES, true);
  ast_each_child (operand, a) {
    variable *v = variable_under(l, operand);
    bool is_array =
        operand->list == LIST_memp && (a->kind != AST_FREAD || file_call_fills_array(l, a));
    if (v && (is_array || body == loop_assign_array))
      v->usage.whole = true;
  }
}

bool builtin_is_one_call(lowering *l, const ast *a) {
  loop_body *body = body_of(l, a);
  return body == loop_dpi_call || body == loop_solve ||
         (body == loop_file_call && !file_call_fills_array(l, a));
}

node_id builtin_is_rearranging(lowering *l, const ast *a) {
  loop_body *body = body_of(l, a);
  if (body != loop_rebuild && body != loop_splice)
    return l->zero;
  return any(l, variable_for_site(l, a, PART_ROUND, "$round", 32)->placeholder);
}

static variable *result_of(lowering *l, const ast *a) {
  return variable_for_site(l, a, PART_RESULT, "$result", width_of(l, a));
}

variable *variable_ahead(lowering *l, ast *a) {
  ast_set(a, FLAG_AHEAD, true);
  return result_of(l, a);
}

void builtin_begin(lowering *l, ast *a) {
  builtin_loop op = {.node = a, .begins = true, .result = result_of(l, a)};
  write_variable(l, variable_for_site(l, a, PART_ROUND, "$round", 32), l->zero);
  body_of(l, a)(l, &op, a);
}

node_id builtin_round(lowering *l, ast *a) {
  variable *round = variable_for_site(l, a, PART_ROUND, "$round", 32);
  builtin_loop op = {.node = a, .round = read_variable(l, round), .result = variable_ahead(l, a)};
  write_variable(l, round, apply_number(l, OP_ADD, op.round, 1));
  return body_of(l, a)(l, &op, a);
}

node_id evaluate_ahead(lowering *l, ast *a) {
  ast_set(a, FLAG_AHEAD, ast_has(a, FLAG_AHEAD) && (is_builtin_loop(a) || !l->run->thread));
  node_id value = evaluate_to_keep(l, a);
  write_variable(l, variable_ahead(l, a), value);
  return value;
}

node_id value_left_by(lowering *l, ast *a) {
  if (!ast_has(a, FLAG_AHEAD) && l->run->thread)
    lowering_refuse(
        l, a,
        "a call that needs the host, or an operation on a whole queue or associative array, in "
        "a timing control, a case item or a function that Verilator does not inline");
  else if (!ast_has(a, FLAG_AHEAD))
    l->run->retry = true;
  return read_variable(l, result_of(l, a));
}

variable *builtin_variable(lowering *l, builtin_loop *op, uint32_t width, node_id start) {
  variable *v = variable_for_site(l, op->node, PART_FIRST + op->variables++, "$operand", width);
  if (op->begins && start)
    write_variable(l, v, start);
  return v;
}

node_id builtin_operand(lowering *l, builtin_loop *op, ast *a, uint32_t width) {
  return read_variable(
      l, builtin_variable(l, op, width, op->begins ? evaluate_to_keep(l, a) : NO_NODE));
}

node_id value_precedes(lowering *l, const type *t, node_id a, node_id b, bool falls) {
  if (falls)
    return value_precedes(l, t, b, a, false);
  if (t->kind == TYPE_STRING)
    return text_less(l, a, b);
  return t->kind == TYPE_REAL ? real_less(l, a, b) : apply(l, t->is_signed ? OP_LTS : OP_LTU, a, b);
}
