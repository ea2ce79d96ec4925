#include "sim/replay/wave_view.h"

#include <string.h>

#include "sim/bind/names.h"
#include "sim/replay/wave_plan.h"

struct wave_view {
  wave_watcher watcher;
  arena arena;
  chart *chart;
  uint64_t last;
  uint32_t first_number;
  bool is_open; /* the chart's newest column is of a cycle that has not ended */
};

void wave_view_add_row(chart *c, const netlist *n, const named_signal *signal) {
  arena scratch = {0};
  const char *path = names_path(&scratch, n, signal->scope, signal->name);
  size_t top = strlen(n->scopes[0].name);
  bool is_inside = strncmp(path, n->scopes[0].name, top) == 0 && path[top] == '.';
  chart_add_row(c, is_inside ? path + top + 1 : path, wave_plan_type(signal),
                netlist_width(n, signal->value));
  arena_free(&scratch);
}

/* A lane may end within a cycle, so every point is kept until the next takes its place. */
static bool take(wave_watcher *watcher, const wave_point *point, taro_error *error) {
  (void)error;
  wave_view *view = (wave_view *)watcher;
  if (point->cycle > view->last)
    return true;
  if (!view->is_open)
    chart_add_column(view->chart, point->cycle + view->first_number);
  view->is_open = !point->ends_cycle;
  for (uint32_t i = 0; i < watcher->count; i++)
    chart_set(view->chart, i, point->sample + watcher->rows[i]);
  return true;
}

wave_view *wave_view_create(const netlist *n, const bool *chosen, uint32_t cycles, uint64_t last,
                            uint32_t first_number) {
  arena a = {0};
  wave_view *view = arena_new(&a, wave_view, 1);
  node_id *nodes = arena_new(&a, node_id, array_count(n->signals));
  *view = (wave_view){
      {nodes, .take = take}, a, chart_create("cycle", cycles), .last = last, first_number};
  array_each (signal, n->signals) {
    if (!chosen[signal - n->signals])
      continue;
    nodes[view->watcher.count++] = signal->value;
    wave_view_add_row(view->chart, n, signal);
  }
  return view;
}

void wave_view_destroy(wave_view *view) {
  chart_destroy(view->chart);
  arena a = view->arena;
  arena_free(&a);
}

wave_watcher *wave_view_watcher(wave_view *view) {
  return &view->watcher;
}

const char *wave_view_text(wave_view *view) {
  return chart_draw(view->chart, false);
}
