#include "sim/frontend/draft/storage.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/draft/store.h"

static const char *dimensions_of(arena *a, const type *t) {
  const char *outer = NULL;
  for (; t->kind == TYPE_BITS && t->element && t->element->width > 1; t = t->element)
    outer = arena_printf(a, "%s[%d:%d]", outer ?: "", t->element_left, t->element_right);
  return outer ? arena_printf(a, "%s[%d:%d]", outer, t->has_range ? t->left : (int)t->width - 1,
                              t->has_range ? t->right : 0)
               : NULL;
}

void storage_describe(lowering *l, const type *t, named_signal *s) {
  s->has_range = t->has_range;
  s->left = t->left;
  s->right = t->right;
  s->dimensions = dimensions_of(&l->result->arena, t);
}

/* A port that its own module does not assign may yet be written by a hierarchical name. */
static bool may_own(const lowering *l, const variable *v, const variable *net) {
  const ast *a = v->declaration;
  for (const output_reg *port = l->tree->output_regs; port; port = port->next)
    if (port->line == a->line && port->column == a->column &&
        (port->is_assigned || net->assigned_by) && ends_with(v->name, strlen(v->name), port->name))
      return true;
  return false;
}

static bool has_state(const variable *v) {
  for (uint32_t i = 0; v->definition && i < v->definition->count; i++)
    if (v->cells[i] != NO_INDEX)
      return true;
  return false;
}

/* The register outside the port's instance for which the port is only another name, or NULL. */
static const variable *outer_net(const lowering *l, const variable *v) {
  const char *dot = strrchr(v->name, '.');
  if (v->origin != ORIGIN_USER || !dot || !v->drivers || !v->usage.last_writer ||
      !ast_text_is(v->usage.last_writer, FIELD_keyword, "cont_assign"))
    return NULL;
  const node *x = &l->draft->nodes[v->drivers->patch.value];
  x = x->op == OP_SLICE ? &l->draft->nodes[x->args[0]] : x;
  const draft_state *s = x->op == OP_STATE ? &l->states[x->index] : NULL;
  const variable *net = s && s->is_placeholder ? s->owner : NULL;
  bool is_outside = net && strncmp(net->name, v->name, (size_t)(dot - v->name) + 1) != 0;
  return is_outside && net->width == v->width && has_state(net) && may_own(l, v, net) ? net : NULL;
}

static node_id stored_bits(lowering *l, const uint32_t *copies, const variable *v, uint32_t first,
                           uint32_t width) {
  netlist *n = l->result;
  node_id all = NO_NODE;
  if (!v->definition)
    return NO_NODE;
  const patch *items = v->definition->items;
  for (const patch *p = patches_find(v->definition, first, 1);
       p < items + v->definition->count && p->lsb < first + width; p++) {
    uint32_t cell = v->cells[p - items];
    uint32_t low = max_u32(first, p->lsb), high = min_u32(first + width, p->lsb + p->width);
    if (cell >= array_count(copies) || !copies[cell])
      continue;
    node_id leaf = netlist_add_leaf(n, OP_STATE, copies[cell] - 1);
    all = netlist_add_insert(n, all ?: netlist_add_const(n, width, 0), low - first,
                             netlist_add_slice(n, leaf, low - p->lsb, high - low));
  }
  return all;
}

/* The states of a net whose assignment has a delay are no register. */
static bool may_be_register(const variable *v) {
  return (v->origin == ORIGIN_USER || name_stands_in(v->name)) && v->declaration &&
         v->placeholder && !v->original && strchr(v->name, '.') &&
         !strstr(ast_text(v->declaration, FIELD_lifetime), "AUTOM") &&
         (v->assigned_by || !ast_text_is(v->declaration, FIELD_varType, "WIRE"));
}

static void add_unshown(lowering *l, const uint32_t *copies, const variable *holder, named_signal s,
                        const type *t, uint32_t first) {
  arena *a = &l->result->arena;
  for (uint32_t i = 0; (t->kind == TYPE_ARRAY || t->kind == TYPE_STRUCT) && i < t->count; i++) {
    type_member m = type_part(t, i);
    named_signal part = s;
    part.name = m.name ? arena_printf(&l->scratch, "%s.%s", s.name, m.name)
                       : arena_printf(&l->scratch, "%s[%lld]", s.name, type_element_index(t, i));
    add_unshown(l, copies, holder, part, m.type, first + m.lsb);
  }
  if (t->kind != TYPE_BITS ||
      !(s.stored = stored_bits(l, copies, holder, first, (uint32_t)t->width)))
    return;
  s.name = arena_strdup(a, s.name);
  s.value = s.stored;
  storage_describe(l, t, &s);
  arrput(l->result->unshown, s);
}

static size_t depth_of(const variable *v) {
  size_t depth = 0;
  for (const char *at = v->name; *at; at++)
    depth += *at == '.';
  return depth;
}

void storage_find(lowering *l, const uint32_t *copies) {
  const variable **holders = arena_new(&l->arena, const variable *, array_count(l->variables));
  array_each (v, l->variables)
    holders[(*v)->index] = may_be_register(*v) ? *v : NULL;
  const variable **ports = arena_new(&l->arena, const variable *, array_count(l->variables));
  array_each (v, l->variables) {
    const variable *net = outer_net(l, *v);
    if (net && (!ports[net->index] || depth_of(*v) > depth_of(ports[net->index])))
      ports[net->index] = *v;
  }
  array_each (net, l->variables)
    if (ports[(*net)->index]) {
      holders[ports[(*net)->index]->index] = *net;
      holders[(*net)->index] = NULL;
    }
  bool *is_shown = arena_new(&l->arena, bool, array_count(l->variables));
  array_each (home, l->signal_homes) {
    named_signal *s = &l->result->signals[home->signal];
    const variable *holder = holders[home->variable->index];
    is_shown[home->variable->index] = true;
    if (holder)
      s->stored = stored_bits(l, copies, holder, home->first, netlist_width(l->result, s->value));
  }
  array_each (item, l->variables) {
    const variable *v = *item, *holder = holders[v->index];
    if (holder && holder->definition && !is_shown[v->index])
      add_unshown(l, copies, holder, (named_signal){v->name, .at = v->at}, v->type, 0);
  }
}
