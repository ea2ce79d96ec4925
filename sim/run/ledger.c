#include "sim/run/ledger.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/run/selection.h"

enum { TICK_NANOSECONDS = 100000000 };

/* An entry with coverage holds all of the sums, so those are written ever more seldom: a run that
 * is killed loses at most this share of its time. */
#define COVERAGE_AT_RISK 0.01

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
  }
  if (!resume_open(l, error))
    return false;
  l->resumed_failures = results->summary.failed;
  array_each (span, results->spans)
    l->planned_cycles += (double)span->count * (double)span->limit;
  l->planned_cycles *=
      1 - (double)results->summary.resumed / fmax(1, (double)results->summary.lanes);
  return true;
}

static uint64_t count_ended(const taro_summary *summary) {
  return summary->verdicts[TARO_LIMIT] + summary->verdicts[TARO_PASS] +
         summary->verdicts[TARO_FAIL];
}

/* The share that is done is at least that of the lanes, and at least that of their limits. */
static taro_progress measure(ledger *l, double seconds) {
  pthread_mutex_lock(&l->lock);
  const taro_summary *summary = &l->results->summary;
  taro_progress progress = {summary->lanes, count_ended(summary), summary->failed, seconds, -1};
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

void ledger_take(ledger *l, ledger_slip *slip) {
  if (l) {
    pthread_mutex_lock(&l->lock);
    taro_summary *summary = &l->results->summary;
    for (int verdict = TARO_LIMIT; verdict <= TARO_FAIL; verdict++)
      summary->verdicts[verdict] += slip->verdicts[verdict];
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
  *slip = (ledger_slip){.indexes = slip->indexes, .covered = slip->covered};
}

void ledger_take_failure(ledger *l, uint64_t index, const taro_lane *lane) {
  if (!l)
    return;
  pthread_mutex_lock(&l->lock);
  causes_add(&l->results->causes, index, lane);
  uint64_t failed = ++l->results->summary.failed - l->resumed_failures;
  pthread_mutex_unlock(&l->lock);
  if (failed >= options_count(l->sim->options, OPTION_MAX_FAILURES, UINT64_MAX))
    atomic_store_explicit(&l->cut, true, memory_order_relaxed);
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

bool ledger_stop(ledger *l, taro_error *error) {
  join(l);
  taro_results *results = l->results;
  taro_summary *summary = &results->summary;
  summary->causes = results->listed = causes_list(&results->causes);
  summary->cause_count = arrlenu(results->listed);
  if (count_ended(summary) < summary->lanes)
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
  pthread_mutex_destroy(&l->lock);
  pthread_cond_destroy(&l->wakes);
  arena_free(&l->arena);
}
