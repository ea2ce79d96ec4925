#include "sim/regress/ledger.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/regress/selection.h"

enum { TICK_NANOSECONDS = 100000000 };

/* An entry with coverage holds all of the sums, so those are written ever more seldom: a run that
 * is killed loses at most this share of its time. */
#define COVERAGE_AT_RISK 0.01

static bool limit_fails(const ledger *l) {
  bool any_passed = l->results->limit_fails || l->results->tally.verdicts[TARO_PASS];
  return hang_limit_fails(l->sim->hangs.rule, any_passed,
                          options_find(l->sim->options, OPTION_JUNIT));
}

uint64_t ledger_count_failed(const ledger *l) {
  const tally *t = &l->results->tally;
  return t->failed + (t->unfinished.count && limit_fails(l) ? t->unfinished.count : 0);
}

bool ledger_open(ledger *l, taro_sim *sim, taro_results *results, const taro_run *run,
                 taro_error *error) {
  const taro_options *options = sim->options;
  *l = (ledger){sim, results, run, .lock = PTHREAD_MUTEX_INITIALIZER,
                .wakes = PTHREAD_COND_INITIALIZER};
  if (sim->main.binding.cover)
    cover_sum_start(&l->cover, sim->main.binding.cover, options_find(options, OPTION_COVER_SET));
  if (options_name_reports(options) || options_list_tests(options)) {
    char *hash = arena_alloc(&l->arena, 33);
    design_hash(sim->design, hash);
    l->design_hash = hash;
    l->run_hash = selection_hash(&l->arena, sim, results, hash);
    l->libraries = testbench_list_files(&sim->testbench, &l->arena);
  }
  if (!resume_open(l, error))
    return false;
  l->earlier_failures = ledger_count_failed(l);
  array_each (span, results->spans)
    l->planned_cycles += (double)span->count * (double)span->limit;
  l->planned_cycles *=
      1 - (double)results->summary.resumed / fmax(1, (double)results->summary.lanes);
  return true;
}

static uint64_t count_ended(const ledger *l) {
  const uint64_t *verdicts = l->results->tally.verdicts;
  return verdicts[TARO_LIMIT] + verdicts[TARO_PASS] + verdicts[TARO_FAIL];
}

/* The share that is done is at least that of the lanes, and at least that of their limits. */
static taro_progress measure(ledger *l, double seconds) {
  pthread_mutex_lock(&l->lock);
  const taro_summary *summary = &l->results->summary;
  taro_progress progress = {summary->lanes, count_ended(l), ledger_count_failed(l), seconds, -1};
  double ended = (double)(progress.ended - summary->resumed);
  double share = fmax(ended / (double)(summary->lanes - summary->resumed),
                      (double)l->window_cycles / l->planned_cycles);
  pthread_mutex_unlock(&l->lock);
  if (share > 1e-6)
    progress.seconds_left = fmax(0, seconds * (1 / share - 1));
  return progress;
}

/* Returns false once the ledger is closing. */
static bool await_tick(ledger *l) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / 1000000000;
  until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % 1000000000;
  pthread_mutex_lock(&l->lock);
  while (!l->closing && pthread_cond_clockwait(&l->wakes, &l->lock, CLOCK_MONOTONIC, &until) == 0)
    continue;
  bool goes_on = !l->closing;
  pthread_mutex_unlock(&l->lock);
  return goes_on;
}

static void *keep_account(void *argument) {
  ledger *l = argument;
  double start = clock_seconds();
  double saved = 0;
  while (!l->broken && await_tick(l)) {
    double seconds = clock_seconds() - start;
    if (!l->cover.plan || seconds - saved >= COVERAGE_AT_RISK * seconds) {
      l->broken = !resume_save(l, &l->error);
      saved = seconds;
    }
    taro_progress progress = measure(l, seconds);
    if (l->run->progress)
      l->run->progress(l->run->context, &progress);
  }
  if (l->broken)
    atomic_store_explicit(&l->cut, true, memory_order_relaxed);
  return NULL;
}

bool ledger_start(ledger *l, taro_error *error) {
  if (!l->journal.path && !l->run->progress)
    return true;
  int failure = pthread_create(&l->thread, NULL, keep_account, l);
  l->has_thread = !failure;
  return !failure || error_from_errno(error, failure, "start", "the thread that records verdicts");
}

/* Needs the lock. */
static void check_failures(ledger *l) {
  if (ledger_count_failed(l) - l->earlier_failures >=
      options_count(l->sim->options, OPTION_MAX_FAILURES, UINT64_MAX))
    atomic_store_explicit(&l->cut, true, memory_order_relaxed);
}

void ledger_take(ledger *l, ledger_slip *slip) {
  if (!l) {
    tally_take(NULL, &slip->lanes);
  } else {
    pthread_mutex_lock(&l->lock);
    tally_take(&l->results->tally, &slip->lanes);
    check_failures(l);
    l->window_cycles += slip->window_cycles;
    for (size_t i = 0; i < arrlenu(slip->indexes); i++) {
      if (l->journal.path)
        arrput(l->unwritten, slip->indexes[i]);
      if (l->cover.plan)
        cover_sum_add(&l->cover, slip->covered + i * l->cover.plan->rows);
      if (l->cover.plan && l->cover.best)
        cover_sum_offer(&l->cover, slip->indexes[i], slip->covered + i * l->cover.plan->rows);
    }
    pthread_mutex_unlock(&l->lock);
  }
  array_clear(slip->indexes);
  array_clear(slip->covered);
  slip->window_cycles = 0;
}

void ledger_take_failure(ledger *l, uint32_t place, uint64_t index, const report_lane *lane) {
  if (!l)
    return;
  pthread_mutex_lock(&l->lock);
  tally_add(&l->results->tally, place, index, lane);
  check_failures(l);
  pthread_mutex_unlock(&l->lock);
}

static int signal_of(const ledger *l) {
  return l->run->signal ? *l->run->signal : 0;
}

bool ledger_is_cut(const ledger *l) {
  return l && (signal_of(l) || atomic_load_explicit(&l->cut, memory_order_relaxed));
}

static void join(ledger *l) {
  if (!l->has_thread)
    return;
  pthread_mutex_lock(&l->lock);
  l->closing = true;
  pthread_cond_signal(&l->wakes);
  pthread_mutex_unlock(&l->lock);
  pthread_join(l->thread, NULL);
  l->has_thread = false;
}

static void close_tally(const ledger *l) {
  tally *t = &l->results->tally;
  taro_summary *summary = &l->results->summary;
  l->results->limit_fails = limit_fails(l);
  tally_close(t, l->results->limit_fails);
  memcpy(summary->verdicts, t->verdicts, sizeof summary->verdicts);
  summary->failed = t->failed;
  summary->causes = t->listed;
  summary->cause_count = arrlenu(t->listed);
  summary->tests = t->summaries;
  summary->test_count = arrlenu(t->summaries);
}

bool ledger_stop(ledger *l, taro_error *error) {
  join(l);
  close_tally(l);
  taro_summary *summary = &l->results->summary;
  if (count_ended(l) < summary->lanes)
    summary->cut = !signal_of(l)            ? "--max-failures was reached"
                   : signal_of(l) == SIGINT ? "it was interrupted"
                                            : "it was terminated";
  if (l->broken)
    *error = l->error;
  bool ok = !l->broken && resume_save(l, error);
  summary->can_resume = l->journal.path != NULL;
  return ok;
}

void ledger_close(ledger *l, bool done) {
  if (!l->sim)
    return;
  join(l);
  journal_close(&l->journal, !done && l->has_verdicts);
  if (l->made_folder)
    rmdir(l->made_folder); /* only if nothing else has gone there */
  cover_sum_end(&l->cover);
  arrfree(l->unwritten);
  arrfree(l->libraries);
  pthread_mutex_destroy(&l->lock);
  pthread_cond_destroy(&l->wakes);
  arena_free(&l->arena);
}
