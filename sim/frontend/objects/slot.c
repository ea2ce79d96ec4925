/* Lowers the checks that the objects' pass leaves in the tree. */
#include "sim/frontend/execute/execution.h"
#include "sim/frontend/objects/expansion.h"

/* How far a flow's condition is searched for that of an earlier check. */
enum { MOST_CONJUNCTS = 12 };

static bool implies(const lowering *l, node_id condition, node_id other, uint32_t depth) {
  const node *x = &l->draft->nodes[condition];
  return condition == other ||
         (x->op == OP_AND && depth > 0 &&
          (implies(l, x->args[0], other, depth - 1) || implies(l, x->args[1], other, depth / 2)));
}

/* What a process waits for is also evaluated while it is elsewhere, so that checks nothing. */
static void check(lowering *l, node_id holds, const ast *at, const char *message) {
  execution *run = l->run;
  node_id checked = hmget(run->checked, holds);
  if (l->settled || l->unchecked || (checked && implies(l, run->flow.condition, checked, MOST_CONJUNCTS)))
    return;
  hmput(run->checked, holds, run->flow.condition);
  fail_if(l, invert(l, holds), at, message);
}

node_id evaluate_slot(lowering *l, ast *a) {
  node_id handle = evaluate_child(l, a, LIST_exprp);
  if (!ast_has(a, FLAG_THIS))
    check(l, any(l, handle), a, NULL_MESSAGE);
  return slot_is_fixed(a) ? l->zero
                          : apply_number(l, OP_SUB, handle, a->variable_id == SLOT_FROM_ONE);
}

void execute_demand(lowering *l, ast *s) {
  node_id holds = evaluate_condition(l, ast_child(s, LIST_condp));
  if (s->variable_id && !l->settled)
    room_require(l, &l->objects->rooms[s->variable_id - 1], invert(l, holds), s);
  else
    check(l, holds, s, s->name);
}

uint32_t objects_add_room(lowering *l, room r) {
  arrput(l->objects->rooms, r);
  return array_count(l->objects->rooms);
}
