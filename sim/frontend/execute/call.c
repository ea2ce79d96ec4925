/* Calls of the functions that Verilator does not inline. They are inlined here. A recursive one is
 * inlined DEEPEST_CALL times, and a deeper call fails the lane. */
#include <string.h>

#include "sim/frontend/draft/prove.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/thread.h"

enum { DEEPEST_CALL = 64, MOST_RECURSIVE_CALLS = 4096 };

/* The function's arguments first, in order. The caller frees the stb_ds array. */
static variable **find_locals(lowering *l, const ast *function) {
  const ast *home = tree_follow(l->tree, function, FIELD_scopep);
  variable **locals = NULL;
  ast_each_child (declaration, function) {
    variable *v = NULL;
    ast_each (a, declaration->kind == AST_VAR ? home : NULL, LIST_varsp)
      if (a->kind == AST_VARSCOPE && a->variable &&
          l->variables[a->variable - 1]->declaration == declaration)
        v = l->variables[a->variable - 1];
    if ((v && v->placeholder) || declaration->list == LIST_argsp)
      arrput(locals, v);
  }
  return locals;
}

static const char *find_fault(lowering *l, const ast *call, const ast *function,
                              variable **locals) {
  if (ast_has(function, FLAG_dpiImportWrapper) ||
      ast_count(function, LIST_argsp) != ast_count(call, LIST_argsp))
    return "a call of this form";
  if (thread_needed(function))
    return "a task with timing controls that Verilator does not inline";
  if (function->call_depth && ++l->run->recursive_calls > MOST_RECURSIVE_CALLS)
    return "a recursion that branches this widely";
  array_each (v, locals)
    if (!*v || !(*v)->placeholder)
      return !*v || (*v)->type->what
                 ? "a class"
                 : "an argument of this type to a function that Verilator does not inline";
  return NULL;
}

static bool returns_value(const ast *formal) {
  return !ast_text_is(formal, FIELD_direction, "INPUT") &&
         !ast_text_is(formal, FIELD_direction, "CONSTREF");
}

/* Swaps the locals' values with `values`. */
static void exchange(lowering *l, variable **locals, node_id *values) {
  for (uint32_t i = 0; i < array_count(locals); i++) {
    node_id old = read_variable(l, locals[i]);
    if (values[i])
      write_variable(l, locals[i], values[i]);
    values[i] = old;
  }
}

static void run_function(lowering *l, const ast *call, ast *function, variable **locals) {
  node_id *values = arena_new(&l->scratch, node_id, array_count(locals) + 1);
  uint32_t i = 0;
  ast_each (actual, call, LIST_argsp) {
    bool output = ast_text_is(locals[i]->declaration, FIELD_direction, "OUTPUT");
    values[i] = output ? l->zero : evaluate_as(l, actual, locals[i]->type);
    i++;
  }
  exchange(l, locals, values);
  function->call_depth++;
  execute_block(l, function);
  function->call_depth--;
  /* An outer call of the same function gets its own locals back. */
  if (!function->call_depth)
    memset(values, 0, array_count(locals) * sizeof *values);
  exchange(l, locals, values);
  i = 0;
  ast_each (actual, call, LIST_argsp) {
    if (returns_value(locals[i]->declaration))
      assign_value(l, actual, values[i]);
    i++;
  }
}

void execute_call(lowering *l, ast *call) {
  ast *function = tree_follow(l->tree, call, FIELD_funcp);
  variable **locals = function ? find_locals(l, function) : NULL;
  const char *fault = function ? find_fault(l, call, function, locals) : "a call of this form";
  if (fault)
    lowering_refuse(l, call, "%s", fault);
  else if (function->call_depth == DEEPEST_CALL)
    fail_if(l, l->one, call, "a recursion is more than 64 calls deep");
  else if (!function->call_depth || !prove_always(l, invert(l, l->run->flow.condition)))
    run_function(l, call, function, locals);
  arrfree(locals);
}
