/* The replay's thread: it compiles the kernel with probes, and runs the lanes on it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/engine/batch.h"
#include "sim/engine/shape.h"
#include "sim/replay/wave_set.h"

/* A lane's kernel, its encoding, and two for compression and writing. */
enum { WORKERS_FOR_A_LANE = 4 };
#define POLL_SECONDS 0.02

wave_set *waves_create(const regression *primary) {
  arena a = {0};
  wave_set *set = arena_new(&a, wave_set, 1);
  *set = (wave_set){a, primary, .ok = true, .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
  return set;
}

static bool probe_signals(wave_set *set, taro_error *error) {
  const netlist *n = set->primary->bound->netlist;
  set->chosen = wave_plan_choose(&set->arena, n, set->primary->settings->wave_scopes, error);
  if (!set->chosen)
    return false;
  set->rows = arena_new(&set->arena, uint32_t, array_count(n->signals));
  for (uint32_t i = 0; i < array_count(n->signals); i++)
    if (set->chosen[i] && !netlist_constant(n, n->signals[i].value))
      set->rows[i] = probes_add(&set->probes, n, n->signals[i].value);
  set->layout = wave_plan_lay_out(n, set->chosen, set->rows);
  return set->layout.signals || set->follows_dumps ||
         error_set(error, TARO_BAD_INPUT, "the design has no signals for waves to show");
}

static bool bind_probes(wave_set *set, taro_error *error) {
  const netlist *n = set->primary->bound->netlist;
  array_each (lane, set->lanes) {
    bool has_files = set->follows_dumps || lane->request.vcd || lane->request.fst;
    if (has_files && !set->chosen && !probe_signals(set, error))
      return false;
  }
  array_each (lane, set->lanes) {
    wave_watcher *watcher = lane->request.watcher;
    uint32_t *rows = watcher ? arena_new(&set->arena, uint32_t, watcher->count) : NULL;
    for (uint32_t i = 0; rows && i < watcher->count; i++)
      rows[i] = probes_add(&set->probes, n, watcher->nodes[i]);
    if (watcher)
      watcher->rows = rows;
  }
  binding *b = &set->binding;
  *b = set->primary->bound->binding;
  if (b->cycle == CYCLE_SIGNAL)
    set->clock_row = probes_add(&set->probes, n, b->counted);
  if (set->primary->bound->harness_time)
    set->time_row = probes_add(&set->probes, n, set->primary->bound->harness_time);
  if (!set->probes.nodes && array_count(n->nodes) > 1)
    probes_add(&set->probes, n, 1); /* any node will do, for the time steps */
  b->trace = set->primary->bound->has_stamps;
  b->cover = NULL;
  b->probes = set->probes.nodes;
  b->probe_count = array_count(b->probes);
  return true;
}

/* A lane is replayed only as far as it is shown, unless its signature must vouch for a testbench.
 * Returns the cycles that all are known to take. */
static double plan_spans(wave_set *set, bool have_ended, lane_span **spans) {
  const regression *primary = set->primary;
  const bound_design *bound = primary->bound;
  bool may_end_early =
      !have_ended && (bound_can_end(bound) || bound->binding.stop || primary->settings->testbench);
  double cycles = 0;
  array_each (lane, set->lanes) {
    uint64_t limit = results_span(primary->results, lane->request.index)->limit;
    uint64_t length =
        have_ended ? taro_results_lane(primary->results, lane->request.index).cycles : limit;
    lane->is_shortened = lane->request.to < length - (length > 0) && !primary->settings->testbench;
    /* A lane that has ended by itself gets a limit just past its end, for skip_unshown. */
    limit = lane->is_shortened ? lane->request.to + 1 : length < limit ? length + 1 : limit;
    arrput(*spans,
           ((lane_span){.test = lane->test, .count = 1, .first_seed = lane->seed, .limit = limit}));
    cycles += may_end_early ? 0 : (double)limit;
  }
  return cycles;
}

/* Probes cost several times as much as the design itself, so the cycles before --wave-from go
 * without. A lane's $dump commands come with its probes, and so need them all. */
static void skip_unshown(wave_set *set, const lane_span *spans) {
  uint64_t probed = 1;
  bool skips = false;
  for (uint32_t i = 0; i < array_count(spans); i++)
    probed = MAX(probed, spans[i].limit - MIN(spans[i].limit, set->lanes[i].request.from));
  for (uint32_t i = 0; !set->follows_dumps && i < array_count(spans); i++) {
    if (spans[i].limit <= probed)
      continue;
    set->lanes[i].cycles = spans[i].limit - probed;
    skips = set->lanes[i].clock = true; /* its rise has ended the cycle before */
  }
  set->binding.probed_cycles = skips ? probed : 0;
}

/* Returns false if the flag will never be set. */
static bool await(wave_set *set, const bool *flag) {
  pthread_mutex_lock(&set->lock);
  while (!*flag && !set->stopped && !set->over)
    pthread_cond_wait(&set->changed, &set->lock);
  bool goes_on = *flag;
  pthread_mutex_unlock(&set->lock);
  return goes_on;
}

static void raise_flag(wave_set *set, bool *flag) {
  pthread_mutex_lock(&set->lock);
  *flag = true;
  if (set->stopped && set->running)
    taro_graph_cancel(set->running);
  pthread_cond_broadcast(&set->changed);
  pthread_mutex_unlock(&set->lock);
}

/* Returns whether the set has been stopped. */
static bool publish(wave_set *set, taro_graph *running) {
  pthread_mutex_lock(&set->lock);
  set->running = running;
  bool stopped = set->stopped;
  pthread_mutex_unlock(&set->lock);
  return stopped;
}

/* A set that is stopped early still leaves files that open, and none from an earlier run. */
static bool run_lanes(wave_set *set, taro_scheduler *scheduler, taro_error *error) {
  const regression *primary = set->primary;
  results_source lanes = results_source_of(set->results, NULL);
  lane_run run = {primary->prepared,
                  &set->target,
                  &lanes.source,
                  scheduler,
                  .timeline = primary->timeline,
                  .first_worker = primary->settings->threads,
                  .is_repeat = true,
                  .home.takes_traces = set->follows_dumps};
  stimulus_attach(primary->stimulus, &run);
  wave_lane_attach(set, &run);
  results_attach(set->results, false, &run);
  overflow_attach(&set->overflow, false, &run);
  outgrowth_attach(primary->outgrown, false, &run);
  shape_request shape = {0, primary->settings->window, primary->settings->ring};
  bool runs = set->target.backend && !publish(set, NULL);
  bool ok = !runs || (shape_choose(&run, shape, error) && engine_start(&run, error));
  if (ok && runs && !publish(set, run.graph))
    ok = set->ran_whole = engine_wait(&run, error);
  bool stopped = publish(set, NULL);
  engine_end(&run);
  ok |= stopped;
  array_each (lane, set->lanes) {
    ok = ok && wave_lane_open_files(set, lane, error);
    wave_lane_close_files(lane);
  }
  return ok;
}

static bool run_on_workers(wave_set *set, taro_error *error) {
  unsigned threads = set->primary->settings->threads;
  unsigned workers = (unsigned)fmin(threads, (double)WORKERS_FOR_A_LANE * array_count(set->lanes));
  taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){.workers = workers});
  if (!scheduler)
    return error_set(error, TARO_MACHINE, "cannot start the workers that make waves");
  set->spool = spool_start(scheduler, error);
  bool ok = set->spool && run_lanes(set, scheduler, error);
  if (set->spool)
    ok = spool_finish(set->spool, ok ? error : &(taro_error){0}) && ok;
  taro_scheduler_destroy(scheduler);
  set->finished = clock_seconds();
  return ok;
}

/* On the CPU, for at least so many lane-cycles. */
static bool open_target(wave_set *set, double cycles, taro_error *error) {
  const run_settings *settings = set->primary->settings;
  backend_request request = settings->request;
  request.netlist = set->primary->bound->netlist;
  request.binding = &set->binding;
  request.scalar = true;
  request.lanes = array_count(set->lanes);
  request.tier = TIER_CHEAPER;
  request.lane_cycles = cycles;
  bool is_reference = strcmp(settings->backend, "interp") == 0;
  return run_target_open(&set->target, is_reference ? "interp" : "cpu", &request, error);
}

static bool replay(wave_set *set, bool have_ended, taro_error *error) {
  lane_span *spans = NULL;
  double cycles = plan_spans(set, have_ended, &spans);
  skip_unshown(set, spans);
  set->results = results_create(spans, set->primary->results->output_rows, true, error);
  /* The signal that stops the set may also have ended the compiler. */
  return set->results &&
         (publish(set, NULL) || open_target(set, cycles, error) ||
          run_is_cut(&set->primary->cut)) &&
         (!await(set, &set->released) || run_on_workers(set, error));
}

static void *run_thread(void *argument) {
  wave_set *set = argument;
  bool ok = !await(set, &set->wanted) || replay(set, false, &set->error);
  pthread_mutex_lock(&set->lock);
  set->ok = ok;
  if (!ok && set->main)
    taro_graph_cancel(set->main);
  pthread_mutex_unlock(&set->lock);
  return NULL;
}

/* Many a harness prints the time that it took. */
static bool differs_only_in_harness_text(const wave_set *set, uint32_t i) {
  const regression *primary = set->primary;
  return design_has_harness(primary->bound->design) &&
         primary->results->lanes[set->lanes[i].request.index].course ==
             set->results->lanes[i].course;
}

/* Nobody has asked for these waves, and many a harness reads the clock or /dev/urandom. */
static void drop_trace(wave_set *set, wave_lane *lane) {
  if (lane->dump_path && file_is_plain(lane->dump_path))
    remove(lane->dump_path);
  free(lane->dump_path);
  lane->dump_path = NULL;
  notes_add(set->primary->notes,
            "warning: seed %" PRIu64 " has no waves, since its harness did not repeat itself in "
            "their replay. Let it draw from an argument with %%s, or give --no-dump",
            lane->seed);
}

static bool verify(wave_set *set, taro_error *error) {
  if (!outgrowth_check(set->primary->outgrown, error) || !overflow_check(&set->overflow, error))
    return error_prefix(error, "in the replay for waves: ");
  for (uint32_t i = 0; set->results && i < array_count(set->lanes); i++) {
    taro_lane first = taro_results_lane(set->primary->results, set->lanes[i].request.index);
    if (set->lanes[i].is_shortened ||
        first.signature == taro_results_lane(set->results, i).signature)
      continue;
    if (differs_only_in_harness_text(set, i))
      notes_add(set->primary->notes,
                "warning: seed %" PRIu64 " printed other text in the replay that made its waves, "
                "but had the same outputs",
                first.seed);
    else if (set->lanes[i].dump.is_traced)
      drop_trace(set, &set->lanes[i]);
    else
      return error_set(error, TARO_FAILED,
                       "the waves do not show what seed %" PRIu64 " did: its replay ended "
                       "differently. Either the testbench depends on more than the seed, or this "
                       "is a fault of taro-sim",
                       first.seed);
  }
  return true;
}

bool waves_replay(const regression *primary, const wave_request *requests, uint32_t count,
                  taro_error *error) {
  wave_set *set = waves_create(primary);
  for (uint32_t i = 0; i < count; i++)
    wave_lane_add(set, &requests[i]);
  set->released = true;
  bool ok =
      count == 0 || (bind_probes(set, error) && replay(set, true, error) && verify(set, error));
  waves_end(set);
  return ok;
}

bool waves_begin(wave_set *set, taro_error *error) {
  if (!set->lanes)
    return true;
  array_each (lane, set->lanes)
    if (!file_check_writable(lane->request.vcd, error) ||
        !file_check_writable(lane->request.fst, error))
      return false;
  if (!bind_probes(set, error))
    return false;
  int failure = pthread_create(&set->thread, NULL, run_thread, set);
  set->has_thread = !failure;
  return !failure || error_from_errno(error, failure, "start", "the thread that makes waves");
}

void waves_follow(wave_set *set, taro_graph *main) {
  pthread_mutex_lock(&set->lock);
  set->main = main;
  if (main && !set->ok)
    taro_graph_cancel(main);
  pthread_mutex_unlock(&set->lock);
  if (main && !set->primary->bound->host.runs_commands) /* a replay may recall what those did */
    raise_flag(set, &set->released);
}

typedef struct {
  lane_sink sink;
  wave_set *set;
} dump_sink;

static bool heed_dumps(lane_sink *sink, frame *f, uint32_t place, const char *text, size_t size) {
  (void)text, (void)size;
  wave_set *set = ((dump_sink *)sink)->set;
  if (!dump_begins(f->batch->transcripts[place].dumps))
    return true;
  array_each (lane, set->lanes)
    if (lane->request.index == f->batch->orders[place].index)
      raise_flag(set, &set->wanted);
  return true;
}

void waves_attach(wave_set *set, lane_run *main) {
  dump_sink s = {{sizeof s, .take_text = heed_dumps}, set};
  if (set->follows_dumps)
    lane_run_add_sink(main, &s.sink);
}

/* The replay may outlast the main run by far, and a signal must still cut it. */
static void join(wave_set *set, bool whole) {
  raise_flag(set, whole ? &set->over : &set->stopped);
  while (set->has_thread) {
    struct timespec until = clock_deadline(POLL_SECONDS);
    set->has_thread = pthread_timedjoin_np(set->thread, NULL, &until) != 0;
    const volatile int *signal = set->primary->cut.signal;
    if (set->has_thread && signal && *signal)
      raise_flag(set, &set->stopped);
  }
}

static void add_notes(const wave_set *set) {
  note_list *notes = set->primary->notes;
  if (set->spool && !set->ran_whole)
    notes_add(notes, "the waves were cut short");
  array_each (lane, set->lanes) {
    if (set->ran_whole && !lane->was_shown && lane->request.from > 0)
      notes_add(notes, "seed %" PRIu64 " ended before --wave-from, so its waves are empty",
                lane->seed);
    if (lane->dump_path)
      notes_add(notes, "%s: the waves of seed %" PRIu64 " are in %s",
                lane->dump.is_traced ? "the harness's trace" : "$dumpvars", lane->seed,
                lane->dump_path);
    if (lane->dump_path && lane->dump.unknown)
      notes_add(notes, "$dumpvars names %s, which is no scope or signal here, so all are shown",
                lane->dump.unknown);
  }
}

static bool lanes_have_ended(const wave_set *set) {
  array_each (lane, set->lanes)
    if (!set->primary->results->lanes[lane->request.index].ended)
      return false;
  return true;
}

bool waves_finish(wave_set *set, bool sound, taro_error *error) {
  bool whole = sound && lanes_have_ended(set);
  if (whole)
    raise_flag(set, &set->released);
  join(set, whole);
  if (!set->ok)
    *error = set->error;
  bool ok = set->ok && (!whole || !set->ran_whole || verify(set, error));
  if (!ok && !outgrowth_check(set->primary->outgrown, &(taro_error){0}))
    return false;
  add_notes(set);
  wave_choice_end(set, sound);
  return ok;
}

void waves_give_up(wave_set *set) {
  join(set, false);
}

bool waves_are_wanted(const wave_set *set) {
  return set->wanted;
}

bool waves_make_again(const regression *primary, taro_error *error) {
  wave_set *set = waves_create(primary);
  set->wanted = true;
  bool ok = waves_plan(set, error) && waves_make_alone(set, error);
  waves_end(set);
  return ok;
}

bool waves_make_alone(wave_set *set, taro_error *error) {
  if (!set->wanted)
    return true;
  set->released = true;
  return waves_begin(set, error) && waves_finish(set, true, error);
}

double waves_finished(const wave_set *set) {
  return set->finished;
}

void waves_end(wave_set *set) {
  join(set, false);
  wave_choice_end(set, false);
  taro_results_destroy(set->results);
  run_target_close(&set->target);
  array_each (lane, set->lanes) {
    wave_lane_free(lane);
  }
  arrfree(set->lanes);
  layout_free(&set->layout);
  probes_free(&set->probes);
  pthread_mutex_destroy(&set->lock);
  pthread_cond_destroy(&set->changed);
  arena a = set->arena;
  arena_free(&a);
}
