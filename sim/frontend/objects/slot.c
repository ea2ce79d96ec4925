/* Lowers the checks that the objects' pass leaves in the tree. */
#include "sim/frontend/execute/execution.h"
#include "sim/frontend/objects/expansion.h"
#include "sim/frontend/process/edge.h"

/* How far a flow's condition is searched for that of an earlier check. */
enum { MOST_CONJUNCTS = 12 };

static bool implies(const lowering *l, node_id condition, node_id other, uint32_t depth) {
  const node *x = &l->draft->nodes[condition];
  return condition == other ||
         (x->op == OP_AND && depth > 0 &&
          (implies(l, x->args[0], other, depth - 1) || implies(l, x->args[1], other, depth / 2)));
}

/* What a process waits for is also evaluated while it is elsewhere, so that checks nothing. Nor
 * does combinational logic before the threads have first run, or while one is halfway to its next
 * wait. */
static void check(lowering *l, node_id holds, const ast *at, const char *message) {
  execution *run = l->run;
  expansion *x = l->objects;
  if (x->meets_null)
    x->meets_null = either(l, x->meets_null, both(l, run->flow.condition, invert(l, holds)));
  node_id checked = hmget(run->checked, holds);
  if (l->settled || l->unchecked ||
      (checked && implies(l, run->flow.condition, checked, MOST_CONJUNCTS)))
    return;
  hmput(run->checked, holds, run->flow.condition);
  node_id counts = run->mode != MODE_COMBINATIONAL
                       ? l->one
                       : both(l, invert(l, edge_starting(l, REGION_NBA)), notes_edges(l));
  fail_if(l, both(l, counts, invert(l, holds)), at, message);
}

node_id objects_meets_null(lowering *l, ast *a) {
  if (!l->objects || !a)
    return l->zero;
  l->objects->meets_null = l->zero;
  settled_value(l, a);
  node_id found = l->objects->meets_null;
  l->objects->meets_null = NO_NODE;
  return found;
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
