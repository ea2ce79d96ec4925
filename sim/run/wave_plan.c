/* Chooses the signals that waves show, and lays them out in their scopes. */
#include <fnmatch.h>
#include <string.h>

#include "sim/run/names.h"
#include "sim/run/waves.h"

typedef struct {
  taro_sim *sim;
  wave_plan *plan;
  arena *scratch;
  uint32_t *values; /* for each node, one more than its index in the layout, or 0 */
  uint32_t *scopes; /* likewise for each scope */
} planner;

/* A glob chooses a signal by its path, or by that of any scope above it, with or without the top
 * module. Brackets are common in names, so a glob also matches as plain text. */
static bool matches(const char *glob, char *path) {
  size_t length = strlen(glob);
  if (strncmp(glob, path, length) == 0 && (path[length] == '.' || !path[length]))
    return true;
  bool found = fnmatch(glob, path, FNM_NOESCAPE) == 0;
  for (char *dot = path; !found && (dot = strchr(dot + 1, '.'));) {
    *dot = '\0';
    found = fnmatch(glob, path, FNM_NOESCAPE) == 0;
    *dot = '.';
  }
  return found;
}

static bool mark_chosen(const planner *p, const setting *s, bool *chosen, taro_error *error) {
  const netlist *n = p->sim->netlist;
  bool any = false;
  array_each (signal, n->signals) {
    char *path = arena_strdup(p->scratch, names_path(p->scratch, n, signal->scope, signal->name));
    char *below_top = strchr(path, '.');
    if (matches(s->value, path) || (below_top && matches(s->value, below_top + 1)))
      any = chosen[signal - n->signals] = true;
  }
  if (!any)
    error_set(error, TARO_BAD_INPUT, "no scope or signal matches");
  return any || setting_blame(s, error);
}

static uint32_t place_scope(const planner *p, uint32_t index) { // NOLINT(misc-no-recursion)
  if (index == NO_INDEX)
    return WAVE_NO_SCOPE;
  if (!p->scopes[index]) {
    const scope *source = &p->sim->netlist->scopes[index];
    wave_scope placed = {source->name, place_scope(p, source->parent)};
    arrput(p->plan->layout.scopes, placed);
    p->scopes[index] = array_count(p->plan->layout.scopes);
  }
  return p->scopes[index] - 1;
}

static uint32_t place_value(const planner *p, node_id id) {
  const netlist *n = p->sim->design->netlist; /* whose nodes stay where they are */
  wave_plan *plan = p->plan;
  if (!p->values[id]) {
    wave_value value = {netlist_width(n, id), netlist_constant(n, id)};
    arrput(plan->layout.values, value);
    p->values[id] = array_count(plan->layout.values);
    if (!value.constant) {
      arrput(plan->probes, id);
      plan->rows += limb_count(value.width);
    }
  }
  return p->values[id] - 1;
}

static bool lay_out(planner *p, taro_error *error) {
  const netlist *n = p->sim->netlist;
  const taro_options *options = p->sim->options;
  bool *chosen = arena_new(p->scratch, bool, array_count(n->signals));
  array_each (s, options->settings) {
    if (s->id == OPTION_WAVE_SCOPE && !mark_chosen(p, s, chosen, error))
      return false;
  }
  bool all = !options_find(options, OPTION_WAVE_SCOPE);
  array_each (signal, n->signals) {
    if (!all && !chosen[signal - n->signals])
      continue;
    wave_signal placed = {.name = signal->name,
                          .scope = place_scope(p, signal->scope),
                          .value = place_value(p, signal->value),
                          .is_parameter = signal->kind == SIGNAL_PARAMETER,
                          .has_range = signal->has_range,
                          .left = signal->left,
                          .right = signal->right};
    arrput(p->plan->layout.signals, placed);
  }
  return true;
}

static bool parse_seeds(const planner *p, taro_error *error) {
  const setting *s = options_find(p->sim->options, OPTION_WAVE_SEEDS);
  for (char *rest = s ? arena_strdup(p->scratch, s->value) : NULL; rest;)
    if (!taro_parse_count(strsep(&rest, ","), arraddnptr(p->plan->seeds, 1))) {
      error_set(error, TARO_BAD_INPUT, "expected seeds such as 3,17");
      return setting_blame(s, error);
    }
  return true;
}

bool waves_plan(taro_sim *sim, taro_error *error) {
  const netlist *n = sim->netlist;
  if (!options_find(sim->options, OPTION_VCD))
    return true;
  wave_plan *plan = sim->waves = arena_new(&sim->arena, wave_plan, 1);
  plan->layout.time_precision = n->time_precision;
  plan->from = options_count(sim->options, OPTION_WAVE_FROM, 0);
  plan->to = options_count(sim->options, OPTION_WAVE_TO, UINT64_MAX);
  if (plan->from > plan->to)
    return error_set(error, TARO_BAD_INPUT, "--wave-from is after --wave-to");
  arena scratch = {0};
  planner p = {sim, plan, &scratch, arena_new(&scratch, uint32_t, array_count(n->nodes)),
               arena_new(&scratch, uint32_t, array_count(n->scopes))};
  bool ok = parse_seeds(&p, error) && lay_out(&p, error);
  arena_free(&scratch);
  const binding *b = &sim->main.binding;
  if (b->cycle == CYCLE_SIGNAL)
    arrput(plan->probes, b->counted);
  if (!plan->probes && array_count(n->nodes) > 1)
    arrput(plan->probes, 1); /* any node will do, for the points of time */
  return ok;
}

void waves_bind(const wave_plan *plan, binding *b) {
  b->probes = plan->probes;
  b->probe_count = array_count(plan->probes);
}

void waves_drop_plan(wave_plan *plan) {
  if (!plan)
    return;
  arrfree(plan->layout.scopes);
  arrfree(plan->layout.values);
  arrfree(plan->layout.signals);
  arrfree(plan->probes);
  arrfree(plan->seeds);
}
