#include "sim/regress/ledger.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/dpi/code_inputs.h"
#include "sim/engine/ending.h"
#include "sim/regress/report/cover_spread.h"
#include "sim/regress/selection.h"

enum { TICK_NANOSECONDS = 100000000 };

/* An entry with coverage holds all of the sums, so those are written ever more seldom: a run that
 * is killed loses at most this share of its time. */
#define COVERAGE_AT_RISK 0.01

static void add_libraries(ledger *l, const char **paths) {
  array_each (path, paths) {
    report_file file = {NULL, basename(*path), fingerprint_of(&l->arena, *path)};
    if (file.hash)
      arrput(l->libraries, file);
  }
}

static bool identify(ledger *l, const char **unchecked, taro_error *error) {
  const regression *of = l->of;
  code_inputs code = {0};
  if (of->bound->host.code && !code_inputs_find(&l->arena, of->bound->host.code, &code, error))
    return false;
  char *hash = arena_alloc(&l->arena, 33);
  design_hash(of->named, hash);
  l->design_hash = hash;
  l->run_hash = selection_hash(&l->arena, of, hash, code.hash);
  add_libraries(l, of->stimulus->testbench.files);
  add_libraries(l, code.libraries);
  arrfree(code.libraries);
  *unchecked = code.unchecked;
  return true;
}

bool ledger_open(ledger *l, regression *of, taro_error *error) {
  taro_results *results = of->results;
  *l = (ledger){of, results, .lock = PTHREAD_MUTEX_INITIALIZER, .wakes = PTHREAD_COND_INITIALIZER};
  const cover_plan *cover = of->bound->binding.cover;
  if (cover && of->named->rooms)
    l->spread = cover_spread_plan(of->bound->netlist, cover);
  if (cover)
    cover_sum_start(&l->cover, l->spread.rows ? &l->spread : cover, of->settings->cover_set);
  const char *unchecked = NULL;
  bool is_named = of->settings->names_reports || of->settings->lists_tests;
  if ((is_named && !identify(l, &unchecked, error)) || !resume_open(l, error))
    return false;
  if (unchecked)
    data_files_add_unchecked(of->prepared->files, unchecked);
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
    if (l->of->run->progress)
      l->of->run->progress(l->of->run->context, &progress);
  }
  if (l->broken)
    atomic_store_explicit(&l->of->cut.is_set, true, memory_order_relaxed);
  return NULL;
}

bool ledger_start(ledger *l, taro_error *error) {
  if (l->has_thread || (!l->journal.path && !l->of->run->progress))
    return true;
  int failure = pthread_create(&l->thread, NULL, keep_account, l);
  l->has_thread = !failure;
  return !failure || error_from_errno(error, failure, "start", "the thread that records verdicts");
}

/* ---- The sink ---- */

/* It gathers a batch's lanes, so as to take the lock seldom. Arrays are stb_ds arrays. */
typedef struct {
  lane_sink sink;
  ledger *ledger;
  tally_part lanes;
  uint64_t *indexes; /* of the closed lanes, if all are kept */
  uint32_t *covered; /* their rows of coverage */
  cover_move *moves; /* these two are NULL until a lane's rows are to be spread */
  uint32_t *unspread;
  uint64_t *counts; /* the sums of their counts; empty until the first */
} ledger_sink;

/* Needs the lock. */
static void check_failures(ledger *l) {
  if (ledger_count_failed(l) - l->earlier_failures >= l->of->settings->max_failures)
    atomic_store_explicit(&l->of->cut.is_set, true, memory_order_relaxed);
}

static bool hand_in(lane_sink *sink, frame *f, uint64_t cycles) {
  (void)f;
  ledger_sink *s = (ledger_sink *)sink;
  ledger *l = s->ledger;
  pthread_mutex_lock(&l->lock);
  tally_take(&l->results->tally, &s->lanes);
  check_failures(l);
  l->window_cycles += cycles;
  if (l->cover.plan)
    cover_sum_add(&l->cover, s->covered, arrlenu(s->indexes));
  if (arrlenu(s->counts))
    cover_sum_add_counts(&l->cover, s->counts);
  for (size_t i = 0; i < arrlenu(s->indexes); i++) {
    if (l->journal.path)
      arrput(l->unwritten, s->indexes[i]);
    if (l->cover.plan && l->cover.best)
      cover_sum_offer(&l->cover, s->indexes[i], s->covered + i * l->cover.plan->rows);
  }
  pthread_mutex_unlock(&l->lock);
  array_clear(s->indexes);
  array_clear(s->covered);
  array_clear(s->counts);
  return true;
}

static void count_lane(ledger_sink *s, const bound_design *bound, const ended_lane *end) {
  ledger *l = s->ledger;
  const lane_order *order = end->order;
  const transcript *t = end->transcript;
  uint32_t test_index = (uint32_t)(order->test - bound->tests);
  bool is_plain = !t->message && !end->unfinished;
  if (is_plain && tally_part_count(&s->lanes, test_index, t->verdict))
    return;
  report_lane closed = {{order->test->name, order->seed, .verdict = t->verdict,
                         .message = t->message, .tail = is_plain ? NULL : transcript_tail(t),
                         .cycles = end->cycles, .signature = ended_lane_signature(end)},
                        end->unfinished};
  if (t->message) {
    pthread_mutex_lock(&l->lock);
    tally_add(&l->results->tally, test_index, order->index, &closed);
    check_failures(l);
    pthread_mutex_unlock(&l->lock);
  } else {
    tally_part_add(&s->lanes, test_index, order->index, &closed);
  }
  free((char *)closed.lane.tail);
}

static void spread_coverage(ledger_sink *s, const batch *b, uint32_t lane, uint32_t *rows) {
  const cover_plan *own = &b->run->prepared->bound->cover;
  if (!s->unspread) {
    s->unspread = memory_checked(calloc(own->rows, sizeof *s->unspread));
    s->moves = cover_spread_moves(own, &s->ledger->spread);
  }
  ending_coverage(b, lane, s->unspread);
  cover_spread_rows(&s->ledger->spread, s->moves, s->unspread, rows);
}

static void add_counts(ledger_sink *s, const uint32_t *counts) {
  size_t size = arrlenu(s->ledger->cover.plan->count_bits);
  if (!arrlenu(s->counts))
    memset(arraddnptr(s->counts, size), 0, size * sizeof *s->counts);
  for (size_t i = 0; i < size; i++)
    s->counts[i] += counts[i];
}

static bool take_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  ledger_sink *s = (ledger_sink *)sink;
  const cover_plan *plan = s->ledger->cover.plan;
  count_lane(s, f->batch->run->prepared->bound, end);
  if (s->ledger->results->keeps_all)
    arrput(s->indexes, end->order->index);
  if (plan == &s->ledger->spread)
    spread_coverage(s, f->batch, end->lane, arraddnptr(s->covered, plan->rows));
  else if (plan)
    ending_coverage(f->batch, end->lane, arraddnptr(s->covered, plan->rows));
  if (end->transcript->counts)
    add_counts(s, end->transcript->counts);
  return arrlenu(s->indexes) < MOST_GATHERED_LANES || hand_in(sink, f, 0);
}

static void close_sink(lane_sink *sink) {
  ledger_sink *s = (ledger_sink *)sink;
  tally_part_free(&s->lanes);
  arrfree(s->indexes);
  arrfree(s->covered);
  arrfree(s->moves);
  free(s->unspread);
  arrfree(s->counts);
}

void ledger_attach(ledger *l, lane_run *run) {
  ledger_sink s = {{sizeof s, .take_lane = take_lane, .flush = hand_in, .close = close_sink},
                   .ledger = l};
  lane_run_add_sink(run, &s.sink);
}

/* ---- The end ---- */

static int signal_of(const ledger *l) {
  return l->of->cut.signal ? *l->of->cut.signal : 0;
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
  l->results->limit_fails = ledger_limit_fails(l);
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
  if (!l->of)
    return;
  join(l);
  journal_close(&l->journal, !done && l->has_verdicts);
  if (l->made_folder)
    rmdir(l->made_folder); /* only if nothing else has gone there */
  cover_sum_end(&l->cover);
  cover_plan_free(&l->spread);
  arrfree(l->unwritten);
  arrfree(l->libraries);
  pthread_mutex_destroy(&l->lock);
  pthread_cond_destroy(&l->wakes);
  arena_free(&l->arena);
}
