/* The replay's thread: it compiles the kernel with probes, and runs the job on it. */
#include <inttypes.h>
#include <math.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/engine/shape.h"
#include "sim/regress/ledger.h"
#include "sim/regress/overflow.h"
#include "sim/replay/wave_set.h"
#include "sim/run/backends.h"

/* A lane's kernel, its encoding, and two for compression and writing. */
enum { WORKERS_FOR_A_LANE = 4 };
#define PATIENCE_SECONDS 1.0
#define POLL_SECONDS 0.02

static wave_set *create(const job *primary) {
  arena a = {0};
  wave_set *set = arena_new(&a, wave_set, 1);
  *set = (wave_set){a, primary, .ok = true, .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
  return set;
}

static bool probe_signals(wave_set *set, taro_error *error) {
  const taro_sim *sim = set->primary->sim;
  const netlist *n = sim->netlist;
  set->chosen = wave_plan_choose(&set->arena, sim, OPTION_WAVE_SCOPE, error);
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
  const taro_sim *sim = set->primary->sim;
  const netlist *n = sim->netlist;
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
  binding *b = &set->target.binding;
  *b = sim->main.binding;
  if (b->cycle == CYCLE_SIGNAL)
    set->clock_row = probes_add(&set->probes, n, b->counted);
  if (!set->probes.nodes && array_count(n->nodes) > 1)
    probes_add(&set->probes, n, 1); /* any node will do, for the points of time */
  b->trace = sim->can_stop_lanes;
  b->cover = NULL;
  b->probes = set->probes.nodes;
  b->probe_count = array_count(b->probes);
  return true;
}

/* A lane is replayed only as far as it is shown, unless its signature must vouch for a testbench.
 * Returns the cycles of all, as far as they are known. */
static double plan_spans(wave_set *set, bool have_ended, lane_span **spans) {
  const job *primary = set->primary;
  double cycles = 0;
  array_each (lane, set->lanes) {
    uint64_t limit = results_span(primary->results, lane->request.index)->limit;
    uint64_t length =
        have_ended ? taro_results_lane(primary->results, lane->request.index).cycles : limit;
    lane->is_cut = lane->request.to < length - (length > 0) && !primary->sim->testbench.library;
    limit = lane->is_cut ? lane->request.to + 1 : limit;
    arrput(*spans,
           ((lane_span){.test = lane->test, .count = 1, .first_seed = lane->seed, .limit = limit}));
    cycles += fmin((double)limit, (double)length);
  }
  return cycles;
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
static bool run_job(wave_set *set, taro_error *error) {
  job *j = &set->job;
  bool runs = set->target.backend && !publish(set, NULL);
  bool ok = !runs || (shape_choose(j, error) && job_start(j, error));
  if (ok && runs && !publish(set, j->graph))
    ok = set->ran_whole = job_wait(j, error);
  bool stopped = publish(set, NULL);
  job_end(j);
  ok |= stopped;
  array_each (lane, set->lanes) {
    ok = ok && wave_lane_open_files(set, lane, error);
    wave_lane_close_files(lane);
  }
  return ok;
}

static bool run_on_workers(wave_set *set, taro_error *error) {
  unsigned threads = set->primary->sim->facts.threads;
  unsigned workers = (unsigned)fmin(threads, (double)WORKERS_FOR_A_LANE * array_count(set->lanes));
  taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){.workers = workers});
  if (!scheduler)
    return error_set(error, TARO_MACHINE, "cannot start the workers that make waves");
  set->job.scheduler = scheduler;
  set->spool = spool_start(scheduler, error);
  bool ok = set->spool && run_job(set, error);
  if (set->spool)
    ok = spool_finish(set->spool, ok ? error : &(taro_error){0}) && ok;
  taro_scheduler_destroy(scheduler);
  set->finished = clock_seconds();
  return ok;
}

static bool replay(wave_set *set, bool have_ended, taro_error *error) {
  static const taro_run plain = {0};
  const job *primary = set->primary;
  lane_span *spans = NULL;
  double cycles = plan_spans(set, have_ended, &spans);
  set->job = (job){.sim = primary->sim,
                   .target = &set->target,
                   .results = results_create(spans, primary->results->output_rows, true, error),
                   .replay = true,
                   .run = &plain,
                   .waves = set,
                   .timeline = primary->timeline};
  /* The signal that stops the set may also have ended the compiler. */
  return set->job.results &&
         (publish(set, NULL) || backends_open_traced(primary->sim, &set->target, cycles, error) ||
          ledger_is_cut(primary->ledger)) &&
         (!await(set, &set->released) || run_on_workers(set, error));
}

/* A test that ends by itself is often short enough to interpret, so a long compilation waits a
 * moment for the main run. Returns whether that has ended. */
static bool await_end(wave_set *set) {
  const taro_sim *sim = set->primary->sim;
  bool waits =
      backends_compile_slowly(sim) && simulation_can_end(sim) && await(set, &set->released);
  struct timespec until = clock_deadline(waits ? PATIENCE_SECONDS : 0);
  pthread_mutex_lock(&set->lock);
  for (int late = 0; !late && !set->over && !set->stopped;)
    late = pthread_cond_timedwait(&set->changed, &set->lock, &until);
  bool over = set->over;
  pthread_mutex_unlock(&set->lock);
  return over;
}

static void *run_thread(void *argument) {
  wave_set *set = argument;
  bool has_ended = await(set, &set->wanted) && await_end(set);
  bool ok = !await(set, &set->wanted) || replay(set, has_ended, &set->error);
  pthread_mutex_lock(&set->lock);
  set->ok = ok;
  if (!ok && set->main)
    taro_graph_cancel(set->main);
  pthread_mutex_unlock(&set->lock);
  return NULL;
}

static bool verify(const wave_set *set, taro_error *error) {
  if (!overflow_check(&set->job, error))
    return error_prefix(error, "in the replay for waves: ");
  for (uint32_t i = 0; set->job.results && i < array_count(set->lanes); i++) {
    taro_lane first = taro_results_lane(set->primary->results, set->lanes[i].request.index);
    if (!set->lanes[i].is_cut &&
        first.signature != taro_results_lane(set->job.results, i).signature)
      return error_set(error, TARO_FAILED,
                       "the waves do not show what seed %" PRIu64 " did: its replay ended "
                       "differently. Either the testbench depends on more than the seed, or this "
                       "is a fault of taro-sim",
                       first.seed);
  }
  return true;
}

bool waves_replay(const job *primary, const wave_request *requests, uint32_t count,
                  taro_error *error) {
  wave_set *set = create(primary);
  for (uint32_t i = 0; i < count; i++)
    wave_lane_add(set, &requests[i]);
  set->released = true;
  bool ok =
      count == 0 || (bind_probes(set, error) && replay(set, true, error) && verify(set, error));
  waves_end(set);
  return ok;
}

bool waves_plan(job *primary, taro_error *error) {
  primary->beside = create(primary);
  return wave_choice_make(primary->beside, error) && guard_check(&primary->sim->guard, error);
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
  if (!set)
    return;
  pthread_mutex_lock(&set->lock);
  set->main = main;
  if (main && !set->ok)
    taro_graph_cancel(main);
  pthread_mutex_unlock(&set->lock);
  if (main)
    raise_flag(set, &set->released);
}

void waves_heed(wave_set *set, uint64_t index, const char *commands) {
  if (!set || !set->follows_dumps || !dump_begins(commands))
    return;
  array_each (lane, set->lanes) {
    if (lane->request.index == index)
      raise_flag(set, &set->wanted);
  }
}

/* The replay may outlast the main run by far, and a signal must still cut it. */
static void join(wave_set *set, bool whole) {
  raise_flag(set, whole ? &set->over : &set->stopped);
  while (set->has_thread) {
    struct timespec until = clock_deadline(POLL_SECONDS);
    set->has_thread = pthread_timedjoin_np(set->thread, NULL, &until) != 0;
    const job *primary = set->primary;
    if (set->has_thread && primary->run->signal && *primary->run->signal)
      raise_flag(set, &set->stopped);
  }
}

static void add_notes(const wave_set *set) {
  taro_sim *sim = set->primary->sim;
  if (set->spool && !set->ran_whole)
    simulation_note(sim, "the waves were cut short");
  array_each (lane, set->lanes) {
    if (set->ran_whole && !lane->was_shown && lane->request.from > 0)
      simulation_note(sim, "seed %" PRIu64 " ended before --wave-from, so its waves are empty",
                      lane->seed);
    if (lane->dump_path)
      simulation_note(sim, "$dumpvars: the waves of seed %" PRIu64 " are in %s", lane->seed,
                      lane->dump_path);
    if (lane->dump_path && lane->dump.unknown)
      simulation_note(sim, "$dumpvars names %s, which is no scope or signal here, so all are shown",
                      lane->dump.unknown);
  }
}

static bool lanes_have_ended(const wave_set *set) {
  const job *primary = set->primary;
  array_each (lane, set->lanes) {
    if ((ledger_is_cut(primary->ledger) || primary->overflow.lost) &&
        !taro_results_lane(primary->results, lane->request.index).ended)
      return false;
  }
  return true;
}

bool waves_finish(wave_set *set, bool sound, taro_error *error) {
  if (!set)
    return true;
  bool whole = sound && lanes_have_ended(set);
  join(set, whole);
  if (!set->ok)
    *error = set->error;
  add_notes(set);
  wave_choice_end(set, sound);
  return set->ok && (!whole || !set->ran_whole || verify(set, error));
}

bool waves_make_alone(wave_set *set, taro_error *error) {
  if (!set->wanted)
    return true;
  set->released = true;
  return waves_begin(set, error) && waves_finish(set, true, error);
}

double waves_finished(const wave_set *set) {
  return set ? set->finished : 0;
}

void waves_end(wave_set *set) {
  if (!set)
    return;
  join(set, false);
  wave_choice_end(set, false);
  taro_results_destroy(set->job.results);
  if (set->target.backend)
    set->target.backend->ops->close(set->target.backend);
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

uint32_t waves_record_rows(const wave_set *set) {
  return RECORD_PROBES_HEAD + set->probes.rows;
}
