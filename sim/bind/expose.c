#include "sim/bind/expose.h"

#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/passes.h"

static exposure *find_exposed(const bound_design *bound, const char *name) {
  exposure *e = bound->exposures;
  while (e && strcmp(e->name, name) != 0)
    e = e->next;
  return e;
}

static taro_extent extent_of(uint32_t width, uint64_t depth) {
  return (taro_extent){width, limb_count(width), depth};
}

/* Returns NO_NODE if there is none, and else gives its row of the report. */
static node_id find_output(const netlist *n, const char *name, uint32_t *row) {
  *row = REPORT_OUTPUTS;
  array_each (output, n->outputs) {
    if (strcmp(output->name, name) == 0)
      return output->value;
    *row += limb_count(netlist_width(n, output->value));
  }
  return NO_NODE;
}

bool expose_find(const bound_design *bound, const char *name, exposure *found, taro_error *error) {
  const exposure *e = find_exposed(bound, name);
  *found = e ? *e : (exposure){.name = name, .override_state = NO_INDEX};
  if (e)
    return true;
  node_id output = find_output(bound->netlist, name, &found->row);
  if (output) {
    found->extent = extent_of(netlist_width(bound->netlist, output), 0);
    return true;
  }
  arena scratch = {0};
  const char *list = NULL;
  for (e = bound->exposures; e; e = e->next)
    list = names_append(&scratch, list, e->name);
  error_set(error, TARO_BAD_INPUT, "'%s' is no output, and was not given to taro_sim_expose%s%s",
            name, list ? ", as these were: " : "", list ?: "");
  arena_free(&scratch);
  return false;
}

static void watch(bound_design *bound, exposure *e, node_id value) {
  e->row = window_report_rows(bound->netlist, &bound->binding);
  arrput(bound->binding.watched, value);
}

/* Follows the wiring from `width` bits of a node, at `lsb`, back to states. Returns false if there
 * is logic on the way. */
static bool find_fields(const netlist *n, node_id id, register_field part,
                        register_field **fields) {
  const node *x = &n->nodes[id];
  for (; x->op == OP_SLICE; x = &n->nodes[x->args[0]])
    part.lsb += x->index;
  if (x->op == OP_STATE) {
    part.state = x->index;
    array_each (p, *fields)
      if (p->state == part.state && p->lsb < part.lsb + part.width && part.lsb < p->lsb + p->width)
        return false;
    arrput(*fields, part);
    return true;
  }
  /* A flop with `<= #1` shows a shadow until its delay ends. Both are set, and the flop is read. */
  const node *select = &n->nodes[x->args[0]];
  if (x->op == OP_MUX && select->op == OP_STATE && n->states[select->index].origin == ORIGIN_HELPER)
    return find_fields(n, x->args[1], part, fields) && find_fields(n, x->args[2], part, fields);
  if (x->op != OP_CONCAT)
    return false;
  uint32_t border = netlist_width(n, x->args[1]);
  register_field low = part;
  low.width = part.lsb >= border               ? 0
              : border - part.lsb < part.width ? border - part.lsb
                                               : part.width;
  register_field high = {.lsb = part.lsb + low.width - border,
                         .at = part.at + low.width,
                         .width = part.width - low.width};
  return (!low.width || find_fields(n, x->args[1], low, fields)) &&
         (!high.width || find_fields(n, x->args[0], high, fields));
}

/* With no initial value to rely on, the optimiser can neither fold the state nor merge it. */
static void expose_state(bound_design *bound, uint32_t index) {
  bound->netlist->states[index].loaded = true;
  arrput(bound->binding.exposed_states, index);
}

static bool expose_register(bound_design *bound, exposure *e, node_id value, taro_error *error) {
  register_field *fields = NULL;
  bool ok = find_fields(bound->netlist, value, (register_field){.width = e->extent.width}, &fields);
  if (ok) {
    e->field_count = array_count(fields);
    e->fields = arena_copy(&bound->arena, fields, arrlenu(fields) * sizeof *fields);
    array_each (p, fields)
      expose_state(bound, p->state);
  }
  arrfree(fields);
  return ok || error_set(error, TARO_BAD_INPUT, "%s cannot be set, since %s", e->name,
                         netlist_constant(bound->netlist, value)
                             ? "it is a constant"
                             : "logic or constants drive some of its bits: set the registers or "
                               "inputs behind it");
}

static bool expose_input(bound_design *bound, exposure *e, node_id value, taro_error *error) {
  uint32_t index = bound->netlist->nodes[value].index;
  const input_port *input = &bound->netlist->inputs[index];
  drive *d = (drive *)&bound->binding.drives[index];
  if (d->kind == DRIVE_CLOCK)
    return error_set(error, TARO_BAD_INPUT, "%s cannot be set, since it is a clock", e->name);
  if (!d->settable) {
    d->settable = true;
    d->overridden = bind_add_state(bound->netlist, input->name, 1);
    d->override = bind_add_state(bound->netlist, input->name, input->width);
    expose_state(bound, bound->netlist->nodes[d->overridden].index);
    expose_state(bound, bound->netlist->nodes[d->override].index);
  }
  e->override_state = bound->netlist->nodes[d->overridden].index;
  e->fields = arena_new(&bound->arena, register_field, 1);
  e->fields[e->field_count++] =
      (register_field){bound->netlist->nodes[d->override].index, .width = input->width};
  watch(bound, e, value);
  return true;
}

static bool expose_signal(bound_design *bound, exposure *e, node_id value, taro_error *error) {
  e->extent = extent_of(netlist_width(bound->netlist, value), 0);
  if (e->access == TARO_GET_AND_SET)
    return bound->netlist->nodes[value].op == OP_INPUT ? expose_input(bound, e, value, error)
                                                       : expose_register(bound, e, value, error);
  if (!find_output(bound->netlist, e->name, &e->row))
    watch(bound, e, value);
  return true;
}

static bool expose_memory(bound_design *bound, exposure *e, taro_error *error) {
  const memory *m = &bound->netlist->memories[e->memory];
  if (m->origin != ORIGIN_USER)
    return error_set(error, TARO_BAD_INPUT,
                     "%s:%u: %s has elements that come and go, so it cannot be exposed",
                     m->at.file ?: "design", m->at.line, e->name);
  if (e->access == TARO_GET_AND_SET && m->awaited)
    return error_set(error, TARO_BAD_INPUT,
                     "%s:%u: %s cannot be set, since a process waits for it to change", m->at.file,
                     m->at.line, e->name);
  e->extent = extent_of(m->width, m->depth);
  arrput(bound->binding.exposed_memories, e->memory);
  return true;
}

static node_id find_value(bound_design *bound, const char *name) {
  const netlist *n = bound->netlist;
  array_each (input, n->inputs)
    if (strcmp(input->name, name) == 0)
      return netlist_add_leaf(bound->netlist, OP_INPUT, (uint32_t)(input - n->inputs));
  return names_find_value(n, name);
}

static bool expose(bound_design *bound, exposure *e, taro_error *error) {
  node_id value = find_value(bound, e->name);
  if (value)
    return expose_signal(bound, e, value, error);
  e->memory = names_find_memory(bound->netlist, e->name, error);
  if (e->memory != NO_INDEX)
    return expose_memory(bound, e, error);
  if (find_value(bound, arena_printf(&bound->arena, "%s[1]", e->name)))
    return error_set(error, TARO_BAD_INPUT,
                     "%s is a small array, whose elements are signals: expose each, as %s[1]",
                     e->name, e->name);
  return error_prefix(error, "'%s' is no input or signal, and ", e->name);
}

bool expose_add(bound_design *bound, bool is_late, const char *name, taro_access access,
                taro_extent *extent, taro_error *error) {
  exposure *e = find_exposed(bound, name);
  if (access != TARO_GET && access != TARO_GET_AND_SET)
    return error_set(error, TARO_BAD_INPUT, "%d is no taro_access", (int)access);
  if (!e || e->access < access) {
    if (is_late)
      return error_set(error, TARO_BAD_INPUT,
                       "%s must be exposed before the simulation is compiled", name);
    if (array_count(bound->tests) > 1)
      return error_set(error, TARO_BAD_INPUT, "nothing can be exposed in a list of several tests");
    e = arena_new(&bound->arena, exposure, 1);
    *e = (exposure){bound->exposures, arena_strdup(&bound->arena, name), access,
                    .override_state = NO_INDEX};
    if (!expose(bound, e, error))
      return false;
    bound->exposures = e;
  }
  if (extent)
    *extent = e->extent;
  return true;
}
