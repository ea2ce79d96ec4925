/* Chooses the signals that the monitors and the alarms watch. */
#include <string.h>

#include "sim/bind/names.h"
#include "sim/campaign/campaign.h"
#include "sim/options/literal.h"

static const char *path_of(campaign *c, const netlist *n, const named_signal *s) {
  return names_path(&c->findings->arena, n, s->scope, s->name);
}

/* An output is also a signal of the top module. */
static const char *resolve(campaign *c, const netlist *n, const char *name) {
  array_each (port, n->outputs)
    if (strcmp(port->name, name) == 0 && !names_find_signal(n, name))
      return port->name;
  const named_signal *s = names_find_signal(n, name);
  return s ? path_of(c, n, s) : NULL;
}

static void observe(campaign *c, const char *name) {
  bind_variation *v = &c->varied.variation;
  array_each (alarm, v->alarms)
    if (strcmp(*alarm, name) == 0)
      return;
  arrput(v->monitors[MONITOR_OUTER].names, name);
}

static bool observe_glob(campaign *c, const netlist *n, const setting *glob, taro_error *error) {
  if (strcmp(glob->value, "$display") == 0)
    return c->varied.variation.observes_text = true;
  bool any = false;
  array_each (s, n->signals) {
    const char *path = s->kind == SIGNAL_PARAMETER ? NULL : path_of(c, n, s);
    if (!path || !choice_match(glob->value, path))
      continue;
    observe(c, path);
    any = true;
  }
  if (any)
    return true;
  error_set(error, TARO_BAD_INPUT, "no signal matches");
  names_suggest_signal(n, glob->value, error);
  return setting_blame(glob, error);
}

static bool only_passes_on(const node *x) {
  return x->op == OP_SLICE || x->op == OP_CONCAT || x->op == OP_ZEXT || x->op == OP_MUX;
}

/* A mutant first shows in the logic that reads its id, or in the registers behind that logic. */
static void choose_inner(campaign *c, const netlist *n) {
  arena a = {0};
  uint32_t count = array_count(n->nodes);
  bool *is_logic = arena_new(&a, bool, count), *is_behind = arena_new(&a, bool, count);
  bool *states = arena_new(&a, bool, array_count(n->states));
  bool *memories = arena_new(&a, bool, array_count(n->memories));
  for (node_id id = 1; id < count; id++) {
    const node *x = &n->nodes[id];
    is_logic[id] = (x->op == OP_STATE && n->states[x->index].origin == ORIGIN_MUTANT) ||
                   is_logic[x->args[0]] || is_logic[x->args[1]] || is_logic[x->args[2]];
  }
  array_each (u, n->updates)
    states[u->state] |= is_logic[u->enable] || is_logic[u->value];
  array_each (w, n->writes)
    memories[w->memory] |=
        is_logic[w->enable] || is_logic[w->address] || is_logic[w->data] || is_logic[w->mask];
  array_each (s, n->setup)
    if (statement_sets_state(s))
      states[s->target] = true;
  for (node_id id = 1; id < count; id++) {
    const node *x = &n->nodes[id];
    is_behind[id] = x->op == OP_STATE ? states[x->index]
                    : x->op == OP_READ
                        ? memories[x->index]
                        : only_passes_on(x) && (is_behind[x->args[0]] || is_behind[x->args[1]] ||
                                                is_behind[x->args[2]]);
  }
  bool *is_taken = arena_new(&a, bool, count);
  array_each (s, n->signals)
    if ((is_logic[s->value] || is_behind[s->value]) && !is_taken[s->value]) {
      is_taken[s->value] = true;
      arrput(c->varied.variation.monitors[MONITOR_INNER].names, path_of(c, n, s));
    }
  arena_free(&a);
}

static bool add_alarm(campaign *c, const netlist *n, const char *given, taro_error *error) {
  arena *a = &c->findings->arena;
  char *name = arena_strdup(a, given), *equals = resolve(c, n, name) ? NULL : strrchr(name, '=');
  if (equals)
    *equals = '\0';
  const char *path = resolve(c, n, name);
  if (!path) {
    error_set(error, TARO_BAD_INPUT, "the design has no such signal");
    return names_suggest_signal(n, name, error);
  }
  uint32_t width = netlist_width(n, names_find_value(n, name));
  uint32_t *limbs = equals ? arena_new(a, uint32_t, limb_count(width)) : NULL;
  arrput(c->varied.variation.alarms, path);
  arrput(c->varied.variation.alarm_values, limbs);
  return !equals || literal_value(equals + 1, width, limbs, error);
}

bool observed_choose(campaign *c, const netlist *n, taro_error *error) {
  bind_variation *v = &c->varied.variation;
  array_each (alarm, c->settings.alarms)
    if (!add_alarm(c, n, alarm->value, error))
      return setting_blame(alarm, error);
  array_each (glob, c->settings.observed)
    if (!observe_glob(c, n, glob, error))
      return false;
  array_each (port, c->settings.observed ? NULL : n->outputs)
    observe(c, resolve(c, n, port->name));
  v->observes_text |= !c->settings.observed;
  if (c->of_mutants)
    choose_inner(c, n);
  return true;
}
