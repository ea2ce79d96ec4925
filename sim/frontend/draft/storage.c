#include "sim/frontend/draft/storage.h"

#include <string.h>

#include "sim/base/text.h"

static bool is_assigned_port(const lowering *l, const variable *v) {
  const ast *a = v->declaration;
  for (const output_reg *port = l->tree->output_regs; port; port = port->next)
    if (port->line == a->line && port->column == a->column &&
        ends_with(v->name, strlen(v->name), port->name))
      return true;
  return false;
}

/* The net outside the port's instance for which the port is only another name, or NULL. */
static const variable *outer_net(const lowering *l, const variable *v) {
  if (!v->definition || !is_assigned_port(l, v))
    return NULL;
  const node *x = &l->draft->nodes[v->definition->items->value];
  x = x->op == OP_SLICE ? &l->draft->nodes[x->args[0]] : x;
  const draft_state *s = x->op == OP_STATE ? &l->states[x->index] : NULL;
  const variable *net = s && s->is_placeholder ? s->owner : NULL;
  size_t instance = (size_t)(strrchr(v->name, '.') - v->name) + 1;
  return net && net->width == v->width && strncmp(net->name, v->name, instance) != 0 ? net : NULL;
}

static node_id stored_bits(lowering *l, const uint32_t *copies, const variable *v, uint32_t first,
                           uint32_t width) {
  netlist *n = l->result;
  node_id all = NO_NODE;
  for (uint32_t i = 0; v->definition && i < v->definition->count; i++) {
    const patch *p = &v->definition->items[i];
    uint32_t low = max_u32(first, p->lsb), high = min_u32(first + width, p->lsb + p->width);
    if (low >= high || v->cells[i] >= array_count(copies) || !copies[v->cells[i]])
      continue;
    node_id leaf = netlist_add_leaf(n, OP_STATE, copies[v->cells[i]] - 1);
    all = netlist_add_insert(n, all ?: netlist_add_const(n, width, 0), low - first,
                             netlist_add_slice(n, leaf, low - p->lsb, high - low));
  }
  return all;
}

void storage_find(lowering *l, const uint32_t *copies) {
  const variable **holders = arena_new(&l->arena, const variable *, array_count(l->variables));
  array_each (home, l->signal_homes)
    if (!ast_text_is(home->variable->declaration, FIELD_varType, "WIRE")) /* with a delay */
      holders[home->variable->index] = home->variable;
  array_each (home, l->signal_homes) {
    const variable *net = home->first ? NULL : outer_net(l, home->variable);
    if (net) {
      holders[home->variable->index] = net;
      holders[net->index] = NULL;
    }
  }
  array_each (home, l->signal_homes) {
    named_signal *s = &l->result->signals[home->signal];
    const variable *holder = holders[home->variable->index];
    if (holder)
      s->stored = stored_bits(l, copies, holder, home->first, netlist_width(l->result, s->value));
  }
}
