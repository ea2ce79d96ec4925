#include "sim/replay/wave_plan.h"

#include <fnmatch.h>
#include <string.h>

#include "sim/bind/names.h"

uint32_t probes_add(wave_probes *probes, const netlist *n, node_id id) {
  if (hmgeti(probes->first_rows, id) < 0) {
    hmput(probes->first_rows, id, probes->rows);
    arrput(probes->nodes, id);
    probes->rows += limb_count(netlist_width(n, id));
  }
  return hmget(probes->first_rows, id);
}

void probes_free(wave_probes *probes) {
  arrfree(probes->nodes);
  hmfree(probes->first_rows);
}

/* Brackets are common in names, so a glob also matches as plain text. So does an array's name. */
static bool matches(const char *glob, char *path) {
  size_t length = strlen(glob);
  if (strncmp(glob, path, length) == 0 && strchr(".[", path[length]))
    return true;
  bool found = fnmatch(glob, path, FNM_NOESCAPE) == 0;
  for (char *dot = path; !found && (dot = strchr(dot + 1, '.'));) {
    *dot = '\0';
    found = fnmatch(glob, path, FNM_NOESCAPE) == 0;
    *dot = '.';
  }
  return found;
}

bool wave_plan_match(const netlist *n, const char *glob, bool *chosen) {
  arena scratch = {0};
  bool any = false;
  array_each (signal, n->signals) {
    char *path = arena_strdup(&scratch, names_path(&scratch, n, signal->scope, signal->name));
    char *below_top = strchr(path, '.');
    if (matches(glob, path) || (below_top && matches(glob, below_top + 1)))
      any = chosen[signal - n->signals] = true;
  }
  arena_free(&scratch);
  return any;
}

bool *wave_plan_choose(arena *a, const netlist *n, const setting *globs, taro_error *error) {
  uint32_t count = array_count(n->signals);
  bool *chosen = arena_new(a, bool, count);
  memset(chosen, !globs, count);
  array_each (s, globs) {
    if (!wave_plan_match(n, s->value, chosen)) {
      error_set(error, TARO_BAD_INPUT, "no scope or signal matches");
      names_suggest_signal(n, s->value, error);
      setting_blame(s, error);
      return NULL;
    }
  }
  return chosen;
}

wave_type wave_plan_type(const named_signal *signal) {
  return signal->kind == SIGNAL_REAL    ? WAVE_REAL
         : signal->kind == SIGNAL_EVENT ? WAVE_EVENT
                                        : WAVE_BITS;
}

typedef struct {
  const netlist *netlist;
  wave_layout layout;
  uint32_t *values; /* for each node and type, one more than its index in the layout, or 0 */
  uint32_t *scopes; /* likewise for each scope */
} planner;

static uint32_t place_scope(planner *p, uint32_t index) { // NOLINT(misc-no-recursion)
  if (index == NO_INDEX)
    return WAVE_NO_SCOPE;
  if (!p->scopes[index]) {
    const scope *source = &p->netlist->scopes[index];
    wave_scope placed = {source->name, place_scope(p, source->parent)};
    arrput(p->layout.scopes, placed);
    p->scopes[index] = array_count(p->layout.scopes);
  }
  return p->scopes[index] - 1;
}

static uint32_t place_value(planner *p, const named_signal *signal, uint32_t row) {
  wave_value value = {wave_plan_type(signal), netlist_width(p->netlist, signal->value),
                      netlist_constant(p->netlist, signal->value), row};
  uint32_t *placed = &p->values[(size_t)signal->value * WAVE_TYPE_COUNT + value.type];
  if (!*placed) {
    arrput(p->layout.values, value);
    *placed = array_count(p->layout.values);
  }
  return *placed - 1;
}

wave_layout wave_plan_lay_out(const netlist *n, const bool *chosen, const uint32_t *rows) {
  arena scratch = {0};
  planner p = {n,
               {.time_precision = n->time_precision},
               arena_new(&scratch, uint32_t, arrlenu(n->nodes) * WAVE_TYPE_COUNT),
               arena_new(&scratch, uint32_t, array_count(n->scopes))};
  for (uint32_t i = 0; i < array_count(n->signals); i++) {
    const named_signal *signal = &n->signals[i];
    if (!chosen[i])
      continue;
    wave_signal placed = {.name = signal->name,
                          .scope = place_scope(&p, signal->scope),
                          .value = place_value(&p, signal, rows[i]),
                          .is_parameter = signal->kind == SIGNAL_PARAMETER,
                          .has_range = signal->has_range,
                          .left = signal->left,
                          .right = signal->right};
    arrput(p.layout.signals, placed);
  }
  arena_free(&scratch);
  return p.layout;
}
