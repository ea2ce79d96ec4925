/* Statements: the dispatch, conditions, jumps and calls. */
#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/recursion.h"
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/delay_line.h"
#include "sim/frontend/process/postponed.h"
#include "sim/frontend/process/thread.h"

static void execute_if(lowering *l, ast *s) {
  node_id condition = is_reached(l) ? evaluate_condition(l, ast_child(s, LIST_condp)) : l->zero;
  branch b = branch_begin(l, condition);
  b.entered = ast_has(s, FLAG_WAITS);
  execute_all(l, s, LIST_thensp);
  branch_else(l, &b);
  execute_all(l, s, LIST_elsesp);
  branch_end(l, &b);
}

void execute_block(lowering *l, ast *s) {
  exit_target target;
  target_open(l, &target, s);
  execute_all(l, s, LIST_stmtsp);
  target_close(l, &target);
}

static void execute_jump(lowering *l, const ast *s) {
  exit_target *target = target_find(l, l->run->targets, s);
  if (target)
    target_arrive(l, target, flow_take(l));
}

static void execute_expression(lowering *l, ast *a) {
  if (a && is_disable(l, a))
    execute_disable(l, a);
  else if (a && a->kind == AST_CCALL)
    execute_call(l, a);
  else
    evaluate(l, a);
}

/* The part of a statement that is evaluated before the rest. */
static ast *leading_expression(ast *s) {
  if (s->kind == AST_IF || s->kind == AST_LOOPTEST)
    return ast_child(s, LIST_condp);
  if (s->kind == AST_CASE)
    return ast_child(s, LIST_exprp);
  if (s->kind == AST_ASSIGN && ast_child(s, LIST_timingControlp))
    return ast_child(s, LIST_rhsp);
  return s->kind == AST_ASSIGN || s->kind == AST_ASSIGNW || s->kind == AST_ASSIGNDLY ||
                 s->kind == AST_DISPLAY || s->kind == AST_STMTEXPR || s->kind == AST_SFORMAT ||
                 s->kind == AST_READMEM || s->kind == AST_WRITEMEM || s->kind == AST_SYSTEMT ||
                 s->kind == AST_DEMAND || s->kind == AST_FCLOSE
             ? s
             : NULL;
}

static void dispatch(lowering *l, ast *s) {
  if (l->run->retry || !(is_reached(l) || (l->run->resuming && ast_has(s, FLAG_WAITS))))
    return;
  l->run->entered = ast_has(s, FLAG_WAITS) ? NO_NODE : l->run->flow.condition;
  ast *leading = ast_has(s, FLAG_WAITS) ? leading_expression(s) : NULL;
  if (leading && ast_has(leading, FLAG_WAITS))
    thread_hoist(l, leading);
  if (!is_reached(l) && (leading == s || s->kind == AST_LOOPTEST))
    return;
  if (is_builtin_loop(s)) {
    value_left_by(l, s);
    return;
  }
  switch (s->kind) {
  case AST_COMMENT:
  case AST_VAR:
  case AST_TYPEDEF:
  case AST_PRAGMA:
    break;
  case AST_ASSIGN:
  case AST_ASSIGNW:
  case AST_ASSIGNDLY:
    execute_assignment(l, s);
    break;
  case AST_ASSIGNFORCE:
  case AST_ASSIGNCONT:
  case AST_RELEASE:
  case AST_DEASSIGN:
    execute_force(l, s);
    break;
  case AST_POSTPONE:
    postponed_call(l, s);
    break;
  case AST_ACTION:
    execute_action(l, s);
    break;
  case AST_SHIFTLINE:
  case AST_FILLLINE:
    delay_line_execute(l, s);
    break;
  case AST_COVERINC:
    cover_execute(l, s);
    break;
  case AST_IF:
    execute_if(l, s);
    break;
  case AST_CASE:
    execute_case(l, s);
    break;
  case AST_BEGIN:
  case AST_INITIALAUTOMATICSTMT:
    execute_all(l, s, LIST_stmtsp);
    break;
  case AST_LOOP:
    execute_loop(l, s);
    break;
  case AST_LOOPTEST:
    execute_loop_test(l, s);
    break;
  case AST_JUMPBLOCK:
    execute_block(l, s);
    break;
  case AST_JUMPGO:
  case AST_CRETURN:
    execute_jump(l, s);
    break;
  case AST_RECURSIVE:
  case AST_RECURSE:
    execute_recursion(l, s);
    break;
  case AST_CLAUSE:
    execute_clause(l, s);
    break;
  case AST_INEXACT:
    execute_all(l, is_inexact(l, s) ? s : NULL, LIST_stmtsp);
    break;
  case AST_TRAIL:
    execute_trail(l, s);
    break;
  case AST_DEMAND:
    execute_demand(l, s);
    break;
  case AST_STMTEXPR:
    execute_expression(l, ast_child(s, LIST_exprp));
    break;
  case AST_DELAY ... AST_FIREEVENT:
    thread_execute(l, s);
    break;
  default:
    execute_system_task(l, s);
  }
}

void execute(lowering *l, ast *s) {
  node_id outer = l->run->entered;
  dispatch(l, s);
  l->run->entered = outer;
}

void execute_all(lowering *l, const ast *parent, ast_list list) {
  ast_each (s, parent, list)
    execute(l, s);
}
