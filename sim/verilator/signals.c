/* Our values come from the replay that makes waves, and Verilator's VCD is read from a pipe in step
 * with them, so neither trace is stored. */
#include "sim/verilator/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

#include "sim/bind/names.h"
#include "sim/options/literal.h"
#include "sim/replay/wave_view.h"
#include "sim/run/simulation.h"
#include "sim/verilator/excerpt.h"
#include "waves/vcd_reader.h"

enum { COLUMNS = 12 };
#define TRACE_NAME "Verilator's trace"

/* What all lanes share. */
typedef struct {
  const runner_source *source;
  const netlist *netlist;
  const named_signal **signals; /* in the order of their nodes, so a cause precedes its effects */
  node_id *nodes;
  uint32_t count;
  pthread_mutex_t lock; /* for the rest */
  taro_comparison *out;
  uint64_t first_index; /* of the lane that out->first is about */
} tracer;

/* One of our values, and Verilator's for it. */
typedef struct {
  uint32_t signal; /* in the tracer */
  uint32_t limbs;
  uint32_t *ours; /* at the last point */
  const vcd_value *theirs;
} pair;

/* What lasts only while its lane is replayed. */
typedef struct {
  arena arena;
  runner runner;
  vcd_reader *reader;
  bool drained;
  pair *pairs; /* an stb_ds array */
  chart *chart;
  taro_difference difference;
} session;

typedef struct {
  wave_watcher watcher;
  tracer *tracer;
  traced_lane *lane;
  taro_lane ours;
  session *session;
} lane_tracer;

typedef struct {
  char *key;
  const vcd_variable *value;
} variable_entry;

static taro_difference *claim(lane_tracer *l, const named_signal *signal, uint64_t cycle,
                              uint64_t tick) {
  session *s = l->session;
  const netlist *n = l->tracer->netlist;
  taro_difference *d = &s->difference;
  *d = (taro_difference){.seed = l->ours.seed, .cycle = cycle + 1};
  snprintf(d->signal, sizeof d->signal, "%s",
           names_path(&s->arena, n, signal->scope, signal->name));
  snprintf(d->time, sizeof d->time, "%s", literal_time_text(&s->arena, n, tick));
  l->lane->differs = true;
  return d;
}

/* Verilator shows a packed struct whole, so its members are compared with that. */
static bool is_part_of_any(variable_entry *paired, char *path) {
  for (char *end = path + strlen(path); end > path; end--)
    if (*end == '.' || *end == '[') {
      *end = '\0';
      if (shgeti(paired, path) >= 0)
        return true;
    }
  return false;
}

static void add_pair(lane_tracer *l, uint32_t index, const vcd_variable *v) {
  session *s = l->session;
  const netlist *n = l->tracer->netlist;
  const named_signal *signal = l->tracer->signals[index];
  uint32_t width = netlist_width(n, signal->value);
  uint32_t their_width = vcd_reader_header(s->reader)->codes[v->code].width;
  if (width != their_width && !l->lane->differs) {
    taro_difference *d = claim(l, signal, 0, 0);
    snprintf(d->ours, sizeof d->ours, "%u bits", width);
    snprintf(d->verilator, sizeof d->verilator, "%u bits", their_width);
  }
  pair p = {index, limb_count(width), .theirs = vcd_reader_watch(s->reader, v->code)};
  for (uint32_t i = array_count(s->pairs);
       i-- > 0 && l->tracer->nodes[s->pairs[i].signal] == signal->value;)
    if (s->pairs[i].theirs == p.theirs)
      return;
  p.ours = arena_new(&s->arena, uint32_t, p.limbs);
  arrput(s->pairs, p);
  wave_view_add_row(s->chart, n, signal);
  chart_add_twin(s->chart, "Verilator");
}

static void match_signals(lane_tracer *l) {
  tracer *t = l->tracer;
  arena *a = &l->session->arena;
  const vcd_header *header = vcd_reader_header(l->session->reader);
  variable_entry *variables = NULL, *paired = NULL;
  array_each (v, header->variables) {
    char *path = arena_printf(a, "%s.%s", header->scopes[v->scope].path, v->name);
    shput(variables, path, v);
  }
  char **paths = arena_new(a, char *, t->count);
  for (uint32_t i = 0; i < t->count; i++) {
    paths[i] =
        arena_strdup(a, names_path(a, t->netlist, t->signals[i]->scope, t->signals[i]->name));
    const vcd_variable *v = shget(variables, paths[i]);
    if (!v)
      continue;
    add_pair(l, i, v);
    shput(paired, paths[i], v);
  }
  uint32_t absent = 0;
  const char *list = NULL;
  for (uint32_t i = 0; i < t->count; i++)
    if (shgeti(paired, paths[i]) < 0 && !is_part_of_any(paired, arena_strdup(a, paths[i]))) {
      list = names_append(a, list, paths[i]);
      absent++;
    }
  shfree(variables);
  shfree(paired);
  pthread_mutex_lock(&t->lock);
  t->out->signals = t->count - absent;
  t->out->absent_signals = absent;
  snprintf(t->out->absent_names, sizeof t->out->absent_names, "%s", list ?: "");
  pthread_mutex_unlock(&t->lock);
}

/* A trace that cannot be read is no fault of the user's. */
static bool blame_model(taro_error *error) {
  error->status = TARO_MACHINE;
  return false;
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static bool start_session(lane_tracer *l, taro_error *error) {
  arena a = {0};
  session *s = l->session = arena_new(&a, session, 1);
  s->arena = a;
  char unit[8];
  s->chart = chart_create(arena_printf(&s->arena, "time (%s)",
                                       layout_timescale(l->tracer->netlist->time_precision, unit)),
                          COLUMNS);
  if (!runner_ask(&s->runner, l->tracer->source, ASK_WAVES, l->ours.seed, l->lane->limit, error))
    return false;
  int descriptor = fcntl(s->runner.process.output, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0)
    return error_from_errno(error, errno, "read", TRACE_NAME);
  s->reader = vcd_reader_open(descriptor, TRACE_NAME, error);
  if (s->reader)
    match_signals(l);
  return s->reader || blame_model(error);
}

static void end_session(lane_tracer *l) {
  session *s = l->session;
  if (!s)
    return;
  vcd_reader_close(s->reader);
  runner_end(&s->runner);
  chart_destroy(s->chart);
  arrfree(s->pairs);
  arena_free(&s->arena);
  l->session = NULL;
}

static double real_of(const uint32_t *limbs) {
  double real;
  memcpy(&real, limbs, sizeof real);
  return real;
}

/* Verilator's trace has 16 digits of a real. */
static bool reals_agree(const pair *p) {
  char text[32];
  snprintf(text, sizeof text, "%.16g", real_of(p->ours));
  return p->theirs->known[0] ? strtod(text, NULL) == real_of(p->theirs->bits)
                             : isnan(real_of(p->ours));
}

static void describe(lane_tracer *l, const pair *p, uint64_t cycle, uint64_t tick) {
  const named_signal *signal = l->tracer->signals[p->signal];
  taro_difference *d = claim(l, signal, cycle, tick);
  if (signal->kind != SIGNAL_REAL) {
    excerpt_values(d, p->ours, p->theirs->bits, netlist_width(l->tracer->netlist, signal->value));
    return;
  }
  snprintf(d->ours, sizeof d->ours, "%.16g", real_of(p->ours));
  snprintf(d->verilator, sizeof d->verilator, "%.16g", real_of(p->theirs->bits));
}

static void compare_values(lane_tracer *l, uint64_t cycle, uint64_t tick) {
  session *s = l->session;
  chart_add_column(s->chart, tick);
  for (uint32_t i = 0; i < array_count(s->pairs); i++) {
    const pair *p = &s->pairs[i];
    bool agree = memcmp(p->ours, p->theirs->bits, p->limbs * sizeof *p->ours) == 0 ||
                 (l->tracer->signals[p->signal]->kind == SIGNAL_REAL && reals_agree(p));
    chart_set(s->chart, 2 * i, p->ours);
    chart_set(s->chart, 2 * i + 1, agree ? p->ours : p->theirs->bits);
    if (!agree && !l->lane->differs)
      describe(l, p, cycle, tick);
  }
  if (l->lane->differs)
    snprintf(s->difference.view, sizeof s->difference.view, "%s", chart_draw(s->chart, true));
}

/* Where one side ends before the other, the comparison of their verdicts says so. Verilator leaves
 * the time step at which a lane fails unfinished. */
static bool take(wave_watcher *watcher, const wave_point *point, taro_error *error) {
  lane_tracer *l = (lane_tracer *)watcher;
  if (!l->session && !start_session(l, error))
    return false;
  session *s = l->session;
  if (s->drained || l->lane->differs)
    return true;
  while (!s->drained && !l->lane->differs && vcd_reader_next_time(s->reader) <= point->tick) {
    vcd_instant instant;
    if (!vcd_reader_advance(s->reader, &instant, error))
      return blame_model(error);
    s->drained = instant.is_last;
    if (instant.time < point->tick)
      compare_values(l, point->cycle, instant.time);
    if (s->drained && (instant.time < point->tick || l->ours.verdict == TARO_FAIL))
      return true;
  }
  array_each (p, s->pairs) {
    memcpy(p->ours, point->sample + watcher->rows[p->signal], p->limbs * sizeof *p->ours);
  }
  if (!l->lane->differs)
    compare_values(l, point->cycle, point->tick);
  return true;
}

static bool end(wave_watcher *watcher, taro_error *error) {
  (void)error;
  lane_tracer *l = (lane_tracer *)watcher;
  tracer *t = l->tracer;
  pthread_mutex_lock(&t->lock);
  if (l->lane->differs && l->lane->index < t->first_index) {
    t->first_index = l->lane->index;
    t->out->first = l->session->difference;
  }
  pthread_mutex_unlock(&t->lock);
  end_session(l);
  return true;
}

static int by_node(const void *left, const void *right) {
  const named_signal *a = *(const named_signal *const *)left;
  const named_signal *b = *(const named_signal *const *)right;
  return a->value != b->value ? (a->value > b->value) - (a->value < b->value) : (a > b) - (a < b);
}

/* An event has no value that lasts. */
static void list_signals(arena *a, tracer *t, const bool *chosen) {
  const named_signal *all = t->netlist->signals;
  t->signals = arena_new(a, const named_signal *, array_count(all));
  t->nodes = arena_new(a, node_id, array_count(all));
  array_each (signal, all) {
    if (chosen[signal - all] && signal->kind != SIGNAL_EVENT)
      t->signals[t->count++] = signal;
  }
  qsort((void *)t->signals, t->count, sizeof(const named_signal *), by_node);
  for (uint32_t i = 0; i < t->count; i++)
    t->nodes[i] = t->signals[i]->value;
}

bool signals_compare(const regression *ended, const runner_source *source, const bool *chosen,
                     traced_lane *lanes, uint32_t count, taro_comparison *comparison,
                     taro_error *error) {
  arena a = {0};
  tracer t = {source, ended->bound->netlist, .lock = PTHREAD_MUTEX_INITIALIZER, .out = comparison,
              .first_index = UINT64_MAX};
  list_signals(&a, &t, chosen);
  lane_tracer *tracers = arena_new(&a, lane_tracer, count);
  wave_request *requests = arena_new(&a, wave_request, count);
  for (uint32_t i = 0; i < count; i++) {
    tracers[i] = (lane_tracer){{t.nodes, t.count, .take = take, .end = end},
                               &t,
                               &lanes[i],
                               .ours = taro_results_lane(ended->results, lanes[i].index)};
    requests[i] = (wave_request){lanes[i].index, 0, UINT64_MAX, .watcher = &tracers[i].watcher};
  }
  bool ok = waves_replay(ended, requests, count, error);
  for (uint32_t i = 0; i < count; i++)
    end_session(&tracers[i]);
  arena_free(&a);
  return ok;
}
