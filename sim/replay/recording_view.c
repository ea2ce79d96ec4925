/* Draws the ports around a mismatch: the lane is replayed while its recording is read again. */
#include <inttypes.h>
#include <string.h>

#include "sim/replay/failures.h"
#include "sim/replay/wave_plan.h"
#include "sim/replay/wave_view.h"

enum { COLUMNS = 12, MOST_INPUTS = 8 };

typedef struct {
  wave_watcher watcher; /* of the plain rows' nodes, and then the outputs */
  const netlist *netlist;
  const binding *binding;
  chart *chart;
  player *player;
  const recorded_point *due;
  uint32_t plain_count;
  uint32_t *before;   /* the nodes' limbs at the last point, in order */
  uint32_t *expected; /* of one output */
  uint64_t line;      /* of the mismatch; 0 if the lane failed otherwise */
} mismatch_view;

static uint32_t node_limbs(const mismatch_view *v, uint32_t index) {
  return limb_count(netlist_width(v->netlist, v->watcher.nodes[index]));
}

static void add_column(mismatch_view *v) {
  const uint32_t *ours = v->before;
  const uint32_t *theirs = v->due->rows + window_input_rows(v->netlist, v->binding) + 2;
  const uint32_t *known = theirs + window_output_rows(v->netlist);
  chart_add_column(v->chart, v->due->time);
  for (uint32_t i = 0, row = 0; i < v->watcher.count; ours += node_limbs(v, i++)) {
    chart_set(v->chart, row++, ours);
    if (i < v->plain_count)
      continue;
    for (uint32_t limb = 0; limb < node_limbs(v, i); limb++, theirs++, known++) {
      v->expected[limb] = (*theirs & *known) | (ours[limb] & ~*known);
      v->line = v->expected[limb] != ours[limb] ? v->due->line : v->line;
    }
    chart_set(v->chart, row++, v->expected);
  }
}

/* Of the points with its tick, a recorded one is the first. */
static bool take(wave_watcher *watcher, const wave_point *point, taro_error *error) {
  mismatch_view *v = (mismatch_view *)watcher;
  bool is_recorded = v->due && point->tick == v->due->tick;
  if (is_recorded && v->due->is_checked)
    add_column(v);
  uint32_t *limbs = v->before;
  for (uint32_t i = 0; i < watcher->count; i++)
    limbs = mempcpy(limbs, point->sample + watcher->rows[i], node_limbs(v, i) * sizeof *limbs);
  return !is_recorded || v->line || player_next(v->player, &v->due, error);
}

/* The first inputs, and what --show names. */
static const bool *choose_plain_rows(arena *a, const regression *r, taro_error *error) {
  const netlist *n = r->bound->netlist;
  bool *chosen = r->settings->shown ? wave_plan_choose(a, n, r->settings->shown, error)
                                    : arena_new(a, bool, array_count(n->signals));
  for (uint32_t i = 0, inputs = 0; chosen && i < array_count(n->signals); i++) {
    const node *x = &n->nodes[n->signals[i].value];
    if (n->signals[i].scope == 0 && x->op == OP_INPUT &&
        strcmp(n->signals[i].name, n->inputs[x->index].name) == 0)
      chosen[i] |= inputs++ < MOST_INPUTS;
  }
  return chosen;
}

static void start_view(arena *a, mismatch_view *v, const regression *r, const bool *plain) {
  const netlist *n = r->bound->netlist;
  node_id *nodes = arena_new(a, node_id, arrlenu(n->signals) + arrlenu(n->outputs));
  *v = (mismatch_view){{nodes, .take = take},
                       n,
                       &r->bound->binding,
                       .chart = chart_create("just before #", COLUMNS)};
  array_each (signal, n->signals) {
    if (!plain[signal - n->signals])
      continue;
    nodes[v->watcher.count++] = signal->value;
    wave_view_add_row(v->chart, n, signal);
  }
  v->plain_count = v->watcher.count;
  array_each (output, n->outputs) {
    nodes[v->watcher.count++] = output->value;
    chart_add_row(v->chart, output->name, WAVE_BITS, netlist_width(n, output->value));
    chart_add_twin(v->chart, "recorded");
  }
  size_t limbs = 0;
  for (uint32_t i = 0; i < v->watcher.count; i++)
    limbs += node_limbs(v, i);
  v->before = arena_new(a, uint32_t, limbs);
  v->expected = arena_new(a, uint32_t, limbs);
}

bool failures_draw_mismatches(const regression *r, taro_error *error) {
  enum { MOST_DRAWN = 10 };
  arena a = {0};
  mismatch_view views[MOST_DRAWN];
  wave_request requests[MOST_DRAWN];
  uint32_t count = 0;
  const bool *plain = choose_plain_rows(&a, r, error);
  bool ok = plain != NULL;
  array_each (span, r->results->spans) {
    uint64_t index = span->first; /* of one lane for each recording */
    while (index < span->first + span->count && !r->results->lanes[index].message)
      index++;
    if (!ok || count == MOST_DRAWN || index == span->first + span->count)
      continue;
    mismatch_view *v = &views[count];
    requests[count++] = (wave_request){index, 0, UINT64_MAX, .watcher = &v->watcher};
    start_view(&a, v, r, plain);
    v->player = player_open(&r->stimulus->recordings, span->test, span->limit, error);
    ok = v->player && player_next(v->player, &v->due, error);
  }
  ok = ok && waves_replay(r, requests, count, error);
  for (uint32_t i = 0; i < count; i++) {
    const lane_span *span = results_span(r->results, requests[i].index);
    if (ok && views[i].line)
      results_add_view(r->results,
                       arena_printf(&a, "%s:%" PRIu64 ": seed %" PRIu64 " differs here\n",
                                    span->test->recording, views[i].line,
                                    span_seed(span, requests[i].index)),
                       chart_draw(views[i].chart, true));
    player_close(views[i].player);
    chart_destroy(views[i].chart);
  }
  arena_free(&a);
  return ok;
}
