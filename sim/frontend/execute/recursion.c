#include "sim/frontend/execute/recursion.h"

#include "sim/frontend/process/thread.h"

static void add_calls(lowering *l, const ast *block, const ast *a, ast ***calls) {
  ast_each_child (child, a) {
    if (child->kind == AST_RECURSE && tree_follow(l->tree, child, FIELD_blockp) == block)
      arrput(*calls, child);
    add_calls(l, block, child, calls);
  }
}

ast **recursion_list_calls(lowering *l, const ast *block) {
  ast **calls = NULL;
  add_calls(l, block, block, &calls);
  return calls;
}

void execute_recursion(lowering *l, ast *s) {
  if (!l->run->thread) {
    l->run->retry = true;
    return;
  }
  if (s->kind == AST_RECURSE)
    thread_suspend_at_head(l, tree_follow(l->tree, s, FIELD_blockp));
  thread_resume_at_head(l, s);
  if (s->kind == AST_RECURSE)
    return;
  execute_all(l, s, LIST_stmtsp);
  ast **calls = is_reached(l) ? recursion_list_calls(l, s) : NULL;
  array_each (call, calls) {
    branch b = branch_begin(
        l, apply_number(l, OP_EQ, evaluate_child(l, s, LIST_condp), (*call)->variable_id));
    thread_suspend_at_head(l, *call);
    branch_end(l, &b);
  }
  arrfree(calls);
}
