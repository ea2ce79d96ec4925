#include "sim/frontend/draft/fold.h"

enum { DEEPEST = 4000 };

void fold_assume(folder *f, node_id id, node_id constant) {
  hmput(f->results, id, constant);
}

static node_id fold_below(folder *f, node_id id, uint32_t depth);

static node_id fold_operator(folder *f, node x, uint32_t depth) {
  netlist *n = f->l->draft;
  bool known = op_table[x.op].arity > 0 && x.op != OP_READ;
  for (uint32_t i = 0; i < op_table[x.op].arity; i++) {
    node_id arg = x.args[i] = fold_below(f, x.args[i], depth);
    if (arg && x.op == OP_MUX && i == 0)
      return fold_below(f, x.args[netlist_is_zero(n, arg) ? 2 : 1], depth);
    if (arg &&
        (x.op == OP_AND ? netlist_is_zero(n, arg) : x.op == OP_OR && netlist_is_ones(n, arg)))
      return arg;
    known &= arg != NO_NODE;
    if (!known && x.op != OP_AND && x.op != OP_OR)
      break;
  }
  return known ? netlist_add(n, x) : NO_NODE;
}

static node_id fold_below(folder *f, node_id id, uint32_t depth) {
  lowering *l = f->l;
  if (!id || is_constant(l, id))
    return id;
  if (hmgeti(f->results, id) >= 0 || depth == DEEPEST)
    return hmget(f->results, id);
  hmput(f->results, id, NO_NODE); /* for a loop through wires */
  f->effort++;
  node x = l->draft->nodes[id];
  node whole = x.op == OP_SLICE ? l->draft->nodes[x.args[0]] : x;
  node_id result = NO_NODE;
  if (whole.op != OP_STATE || (x.op == OP_SLICE && hmget(f->results, x.args[0])))
    result = fold_operator(f, x, depth + 1);
  else if (f->look_up)
    result = fold_below(
        f, f->look_up(f, l->states[whole.index].owner, x.op == OP_SLICE ? x.index : 0, x.width),
        depth + 1);
  hmput(f->results, id, result);
  return result;
}

node_id fold_value(folder *f, node_id id) {
  return fold_below(f, id, 0);
}

void fold_forget(folder *f) {
  hmfree(f->results);
}
