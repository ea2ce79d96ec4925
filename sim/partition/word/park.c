/* A thread of the GPU has 255 registers, and toggle coverage can need as many again. What the
 * compiler spills goes through the caches, and then sets the speed. So a fused loop *parks* its
 * rows of coverage in shared memory. On the CPU they are on the stack anyway, and only the order of
 * the work changes. */
#include <assert.h>

#include "sim/netlist/build.h"
#include "sim/netlist/cone.h"
#include "sim/partition/plan.h"

static bool changes_in_loop(const plan *first, uint32_t index) {
  for (const plan *p = first; p; p = p->next)
    if (p->is_fused && !step_holds(p->step, p->variant, index) &&
        !netlist_constant(p->step->logic, step_next(p->step, p->variant, index)))
      return true;
  return false;
}

void plan_park(plan *first, plan_limits limits) {
  role *roles = first->step->state_roles;
  uint32_t held = 0;
  for (uint32_t i = 0; i < array_count(roles); i++)
    held += changes_in_loop(first, i);
  for (uint32_t i = 0; held > limits.roomy_states && i < array_count(roles); i++) {
    roles[i].parked =
        roles[i].covers && first->parked_words < limits.parked_words && changes_in_loop(first, i);
    first->parked_words += roles[i].parked;
  }
}

/* Each array has an entry for each node that the step had at first. */
typedef struct {
  netlist *logic;
  bool *in_design; /* something other than a parked state needs it */
  uint32_t *uses;  /* by parked states, and by the nodes that only those need */
  bool *is_link;   /* an OR or XOR whose only use is by another of its kind */
  uint32_t *ready; /* the last action of the design that it waits for */
  node_id *rebuilt;
} chainer;

static void find_design(chainer *c, const plan *p) {
  node_id *operands = NULL;
  array_each (a, p->actions) {
    if (a->kind == ACTION_COMPUTE)
      continue;
    bool is_parked = plan_updates_parked(p, *a);
    plan_operands(p, *a, &operands);
    array_each (id, operands) {
      c->in_design[*id] |= !is_parked;
      c->uses[*id] += is_parked;
    }
  }
  arrfree(operands);
  cone_complete(c->logic, c->in_design);
  array_each (a, p->actions)
    if (a->kind == ACTION_COMPUTE && c->in_design[a->index] &&
        c->logic->nodes[a->index].op != OP_STATE)
      c->ready[a->index] = (uint32_t)(a - p->actions) + 1;
}

static void find_links(chainer *c) {
  const node *nodes = c->logic->nodes;
  for (node_id id = array_count(nodes); id-- > 1;) {
    c->is_link[id] = c->is_link[id] && c->uses[id] == 1 && !c->in_design[id];
    for (uint32_t i = 0; c->uses[id] && !c->in_design[id] && i < op_table[nodes[id].op].arity;
         i++) {
      node_id used = nodes[id].args[i];
      c->uses[used]++;
      c->is_link[used] =
          nodes[used].op == nodes[id].op && (nodes[id].op == OP_OR || nodes[id].op == OP_XOR);
    }
  }
}

static node_id rebuild_chain(chainer *c, node_id top) {
  node x = c->logic->nodes[top];
  node_id *links = NULL;
  uint64_t *terms = NULL; /* when each is ready, above its node */
  for (arrput(links, top); array_count(links);) {
    const node *link = &c->logic->nodes[arrpop(links)];
    for (const node_id *used = link->args; used < link->args + 2; used++)
      if (c->is_link[*used])
        arrput(links, *used);
      else
        arrput(terms, (uint64_t)c->ready[*used] << 32 | c->rebuilt[*used]);
  }
  assert(terms);
  qsort(terms, arrlenu(terms), sizeof *terms, array_compare_64);
  node_id total = NO_NODE;
  array_each (term, terms) {
    x.args[0] = total;
    x.args[1] = (node_id)*term;
    total = total ? netlist_add_exact(c->logic, x) : x.args[1];
  }
  arrfree(links);
  arrfree(terms);
  return total;
}

static node_id rebuild(chainer *c, node_id id) {
  node x = c->logic->nodes[id];
  for (uint32_t i = 0; i < op_table[x.op].arity; i++) {
    c->ready[id] = max_u32(c->ready[id], c->ready[x.args[i]]);
    x.args[i] = c->rebuilt[x.args[i]];
  }
  if (c->is_link[id] || !op_table[x.op].arity)
    return id;
  return x.op == OP_OR || x.op == OP_XOR ? rebuild_chain(c, id) : netlist_add_exact(c->logic, x);
}

/* A word of samples is `a | b | c | ...`. If the design computes `c` first, the word now starts
 * with it, so that each bit can join the word at once and free its register. */
void plan_chain_samples(plan *p) {
  netlist *n = p->step->logic;
  uint32_t count = array_count(n->nodes);
  arena scratch = {0};
  chainer c = {n,
               .in_design = arena_new(&scratch, bool, count),
               .uses = arena_new(&scratch, uint32_t, count),
               .is_link = arena_new(&scratch, bool, count),
               .ready = arena_new(&scratch, uint32_t, count),
               .rebuilt = arena_new(&scratch, node_id, count)};
  find_design(&c, p);
  find_links(&c);
  for (node_id id = 1; id < count; id++)
    c.rebuilt[id] = c.uses[id] && !c.in_design[id] ? rebuild(&c, id) : id;
  array_each (u, n->updates)
    if (u->variant == p->variant && p->step->state_roles[u->state].parked &&
        !step_holds(p->step, p->variant, u->state))
      u->value = c.rebuilt[u->value];
  arena_free(&scratch);
  array_clear(p->actions);
  plan_order(p);
}
