#include "sim/step/events/delays.h"

/* A process sets its tick under a few conditions. */
enum { MOST_CHOICES = 6 };

static bool is_least_of_two(const netlist *n, const node *x) {
  const node *test = &n->nodes[x->args[0]];
  return x->op == OP_MUX && test->op == OP_LTU && test->args[0] == x->args[1] &&
         test->args[1] == x->args[2];
}

delay_end *delays_find(const netlist *design) {
  delay_end *delays = NULL;
  node_id *stack = NULL;
  struct {
    node_id key;
    uint32_t value;
  } *found = NULL;
  for (arrput(stack, design->wake); design->wake && array_count(stack);) {
    node_id id = arrpop(stack);
    const node *x = &design->nodes[id];
    if (hmgeti(found, id) >= 0)
      continue;
    hmput(found, id, is_least_of_two(design, x) ? NO_INDEX : array_count(delays));
    if (is_least_of_two(design, x))
      memcpy(arraddnptr(stack, 2), x->args + 1, 2 * sizeof *stack);
    else
      arrput(delays, (delay_end){.tick = id});
  }
  array_each (x, design->nodes)
    for (int i = 0; delays && i < 2 && x->op == OP_EQ; i++)
      if (design->nodes[x->args[1 - i]].op == OP_TIME && hmgeti(found, x->args[i]) >= 0 &&
          hmget(found, x->args[i]) != NO_INDEX)
        delays[hmget(found, x->args[i])].is_now = (node_id)(x - design->nodes);
  hmfree(found);
  arrfree(stack);
  return delays;
}

/* Whether the node is `base` plus a constant, which may be 0. */
static bool is_offset(const netlist *n, node_id id, node_id *base, uint64_t *offset) {
  uint64_t more = 0;
  for (*offset = 0; n->nodes[id].op == OP_ADD && netlist_as_u64(n, n->nodes[id].args[1], &more) &&
                    more < UINT64_C(1) << 48;
       id = n->nodes[id].args[0])
    *offset += more;
  *base = *base ?: id;
  return *base == id;
}

/* `value == tick` or `tick < value`. After `#5` in one branch of a process, the value is `c ? now +
 * 5 : old`, and each arm's answer is known. */
static node_id compare(netlist *n, op_code op, node_id tick, node_id value, node_id later,
                       int choices) {
  node x = n->nodes[value];
  node_id base = NO_NODE;
  uint64_t offsets[2];
  if (value == later || netlist_is_ones(n, value))
    return netlist_add_const(n, 1, op == OP_LTU);
  if (is_offset(n, tick, &base, &offsets[0]) && is_offset(n, value, &base, &offsets[1]))
    return netlist_add_const(n, 1,
                             op == OP_LTU ? offsets[0] < offsets[1] : offsets[0] == offsets[1]);
  if (x.op != OP_MUX || choices == 0 || !later)
    return netlist_add_binary(n, op, tick, value);
  node_id if_true = compare(n, op, tick, x.args[1], later, choices - 1);
  return netlist_add_mux(n, x.args[0], if_true,
                         compare(n, op, tick, x.args[2], later, choices - 1));
}

/* The ticks from now to the value, or 0 if those are not a constant. */
static uint64_t ticks_until(const path *p, node_id value) {
  node_id base = NO_NODE;
  uint64_t now = 0, then = 0;
  bool is_known =
      is_offset(p->logic, p->design->time, &base, &now) && is_offset(p->logic, value, &base, &then);
  return is_known && then > now ? then - now : 0;
}

uint64_t delays_find_certain(path *p) {
  uint64_t first = 0;
  array_each (d, p->delays) {
    uint64_t ticks = ticks_until(p, symbolic_value(p->design, d->tick));
    first = ticks && (!first || ticks < first) ? ticks : first;
  }
  return first;
}

static bool may_end_after(const path *p, node_id value, uint64_t ticks, int choices) {
  const node *x = &p->logic->nodes[value];
  if (x->op != OP_MUX || choices == 0)
    return ticks_until(p, value) == ticks;
  return may_end_after(p, x->args[1], ticks, choices - 1) ||
         may_end_after(p, x->args[2], ticks, choices - 1);
}

static void bar(path *p, const delay_end *d, node_id value, node_id tick) {
  node_id is_later = compare(p->logic, OP_LTU, tick, value, d->later, MOST_CHOICES);
  path_leave(p, 0, netlist_add_not(p->logic, is_later));
}

void delays_bar_others(path *p, uint64_t ticks, node_id tick) {
  array_each (d, p->delays) {
    node_id value = symbolic_value(p->design, d->tick);
    bool is_spared = ticks && may_end_after(p, value, ticks, MOST_CHOICES);
    bar(p, d, value, is_spared ? symbolic_plus(p->logic, p->design->time, ticks - 1) : tick);
    d->later = is_spared ? NO_NODE : value;
  }
}

void delays_bar(path *p, node_id tick) {
  delays_bar_others(p, 0, tick);
}

void delays_fold(path *p) {
  symbolic *y = p->design;
  array_each (d, p->delays)
    if (d->is_now)
      y->values[d->is_now] =
          compare(p->logic, OP_EQ, y->time, symbolic_value(y, d->tick), d->later, MOST_CHOICES);
}
