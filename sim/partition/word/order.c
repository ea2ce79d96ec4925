/* Orders a step's work depth first from its writes and updates, so that values are short-lived. */
#include "sim/partition/plan.h"

typedef struct {
  plan *plan;
  const netlist *logic;
  bool *placed;
  node_id *first_slice, *next_slice; /* of each wide operation, as a list */
  node_id *stack, *operands;
} orderer;

static void append(orderer *o, action_kind kind, uint32_t index) {
  arrput(o->plan->actions, ((action){kind, index, 0}));
  if (kind == ACTION_COMPUTE)
    o->placed[index] = true;
}

static bool is_waiting(const orderer *o, node_id id) {
  return !o->placed[id] && op_table[o->logic->nodes[id].op].shape != SHAPE_LEAF;
}

/* Pushes the action's operands that are still to be computed, so that the first is on top. */
static bool push_operands(orderer *o, action a) {
  uint32_t before = array_count(o->stack);
  plan_operands(o->plan, a, &o->operands);
  for (uint32_t i = array_count(o->operands); i-- > 0;)
    if (is_waiting(o, o->operands[i]))
      arrput(o->stack, o->operands[i]);
  return array_count(o->stack) > before;
}

static void compute_operands(orderer *o, action a) {
  push_operands(o, a);
  while (array_count(o->stack)) {
    node_id id = arrlast(o->stack);
    if (o->placed[id]) {
      (void)arrpop(o->stack);
    } else if (!push_operands(o, (action){ACTION_COMPUTE, id, 0})) {
      append(o, ACTION_COMPUTE, id);
      for (node_id slice = o->first_slice[id]; slice; slice = o->next_slice[slice])
        append(o, ACTION_COMPUTE, slice);
    }
  }
}

/* Every action but the computations. */
static action *list_results(const plan *p) {
  const netlist *n = p->step->logic;
  action *results = NULL;
  for (uint32_t i = 0; i < array_count(n->writes); i++)
    if (n->writes[i].variant == p->variant)
      arrput(results, ((action){ACTION_WRITE, i, 0}));
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (!step_holds(p->step, p->variant, i))
      arrput(results, ((action){ACTION_UPDATE, i, 0}));
  return results;
}

void plan_order(plan *p) {
  const netlist *n = p->step->logic;
  arena scratch = {0};
  orderer o = {.plan = p,
               .logic = n,
               .placed = arena_new(&scratch, bool, array_count(n->nodes)),
               .first_slice = arena_new(&scratch, node_id, array_count(n->nodes)),
               .next_slice = arena_new(&scratch, node_id, array_count(n->nodes))};
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    node_id from = n->nodes[id].args[0];
    if (step_slices_wide_op(n, id)) {
      o.next_slice[id] = o.first_slice[from];
      o.first_slice[from] = id;
    }
  }
  action *results = list_results(p);
  array_each (a, results) {
    compute_operands(&o, *a);
    node_id value = a->kind == ACTION_UPDATE ? step_next(p->step, p->variant, a->index) : NO_NODE;
    if (n->nodes[value].op == OP_STATE && !o.placed[value])
      append(&o, ACTION_COMPUTE, value);
  }
  array_each (a, results)
    arrput(p->actions, *a);
  arrfree(results);
  arrfree(o.stack);
  arrfree(o.operands);
  arena_free(&scratch);
}
