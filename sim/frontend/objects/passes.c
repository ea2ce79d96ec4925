/* How often a loop runs. The objects of `for (i = 0; i < 4; i++) agents[i] = new;` get four slots
 * of their own, and need no pool. */
#include "sim/frontend/execute/execution.h"
#include "sim/frontend/objects/expansion.h"

bool is_same_place(lowering *l, const ast *a, const ast *b) {
  if (!a || !b)
    return a == b;
  return a->kind == b->kind && !strcmp(a->name, b->name) &&
         variable_named(l, a) == variable_named(l, b) && is_same_place(l, a->child, b->child) &&
         (!a->child || is_same_place(l, a->child->next, b->child->next));
}

static uint32_t count_writes(lowering *l, const ast *a, const ast *counter) {
  uint32_t count = ast_has(a, FLAG_WRITTEN) && is_same_place(l, a, counter);
  ast_each_child (child, a)
    count += count_writes(l, child, counter);
  return count;
}

/* Of `counter OP constant`, either way round. */
static bool other_operand(lowering *l, const ast *a, const ast *counter, int64_t *value) {
  const ast *left = ast_child(a, LIST_lhsp), *right = ast_child(a, LIST_rhsp);
  uint64_t found = 0;
  bool is_known = constant_as_u64(l,
                                  is_same_place(l, left, counter)    ? right
                                  : is_same_place(l, right, counter) ? left
                                                                     : NULL,
                                  &found);
  *value = (int32_t)found;
  return is_known && lowering_type(l, left)->width == 32;
}

uint32_t count_passes(expansion *x, const ast *loop, const ast *before) {
  lowering *l = x->l;
  const ast *test = loop->child, *step = test;
  while (step && step->next)
    step = step->next;
  uint64_t first = 0;
  if (!before || before->kind != AST_ASSIGN || !test || test->kind != AST_LOOPTEST ||
      !test->child || step->kind != AST_ASSIGN ||
      !constant_as_u64(l, ast_child(before, LIST_rhsp), &first))
    return MANY_PASSES;
  const ast *counter = ast_child(before, LIST_lhsp), *next = ast_child(step, LIST_rhsp),
            *goes_on = test->child;
  int64_t bound = 0, stride = 0;
  if (!next || (next->kind != AST_ADD && next->kind != AST_SUB) || goes_on->kind < AST_LT ||
      goes_on->kind > AST_GTES || !is_same_place(l, ast_child(step, LIST_lhsp), counter) ||
      count_writes(l, loop, counter) != 1 || !other_operand(l, goes_on, counter, &bound) ||
      !other_operand(l, next, counter, &stride) || stride != 1)
    return MANY_PASSES;
  bool includes = goes_on->kind == AST_LTE || goes_on->kind == AST_GTE ||
                  goes_on->kind == AST_LTES || goes_on->kind == AST_GTES;
  int64_t passes = (next->kind == AST_ADD ? 1 : -1) * (bound - (int32_t)first) + includes;
  return passes > 0 && passes < MANY_PASSES ? (uint32_t)passes : MANY_PASSES;
}
