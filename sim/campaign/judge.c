#include "sim/campaign/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sim/engine/ending.h"

static void open_judge(lane_sink *sink, uint32_t places) {
  ((judge *)sink)->texts = memory_checked(calloc(places, sizeof(text_watch)));
}

static void close_judge(lane_sink *sink) {
  judge *j = (judge *)sink;
  array_each (end, j->ended)
    free(end->outcome.message);
  arrfree(j->ended);
  free(j->texts);
}

static void take_start(lane_sink *sink, frame *f, uint32_t lane) {
  judge *j = (judge *)sink;
  const checkpoint *from = trial_start(j->account->of, judge_trial(j, f->batch, lane));
  j->texts[lane] = (text_watch){from ? from->text_size : 0, .window = j->windows, .cycle = NEVER};
}

static void compare_text(const judge *j, const batch *b, uint32_t lane, const char *text,
                         size_t size) {
  text_watch *w = &j->texts[lane];
  if (size == w->early)
    return;
  const char *expected = judge_reference(j, b, lane)->text;
  size_t more = size - w->early;
  w->differs |= j->account->of->varied.variation.observes_text &&
                (w->size + more > arrlenu(expected) ||
                 memcmp(expected + w->size, text + w->early, more) != 0);
  w->size += more;
}

/* A mark follows each cycle in which the lane has printed, but for its last. */
static bool take_record(lane_sink *sink, frame *f, uint32_t lane, const uint32_t *record) {
  judge *j = (judge *)sink;
  text_watch *w = &j->texts[lane];
  w->window = NEVER;
  if (record[0] != RECORD_MARK)
    return true;
  compare_text(j, f->batch, lane, f->desk.text, arrlenu(f->desk.text));
  w->early = arrlenu(f->desk.text);
  if (w->differs && w->cycle == NEVER)
    w->cycle = window_number(record + RECORD_PROBES_HEAD) - 1;
  return true;
}

static bool take_text(lane_sink *sink, frame *f, uint32_t lane, const char *text, size_t size) {
  judge *j = (judge *)sink;
  text_watch *w = &j->texts[lane];
  compare_text(j, f->batch, lane, text, size);
  w->early = 0;
  if (w->differs && w->window == j->windows) /* set-up has printed it */
    w->cycle = 0;
  return true;
}

static uint64_t watched(const batch *b, uint32_t lane, uint32_t which) {
  const bound_design *bound = b->run->prepared->bound;
  uint32_t first = b->run->report_rows - array_count(bound->binding.watched);
  return batch_row(b, b->report, first + which)[lane];
}

/* Only what happened before the cycle `end` counts. */
static uint64_t first_before(const batch *b, uint32_t lane, uint32_t which, uint64_t end) {
  uint64_t cycle = watched(b, lane, which) - 1;
  return cycle < end ? cycle : NEVER;
}

static outcome read_monitors(const judge *j, const batch *b, uint32_t lane, uint64_t compared,
                             uint64_t alarmed) {
  outcome o = {OUTCOME_ENDED, .alarm = first_before(b, lane, WATCHED_ALARM, alarmed), NEVER};
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++)
    o.differs[kind] = first_before(b, lane, WATCHED_DIFFERS + kind, compared);
  o.differs[MONITOR_OUTER] = MIN(o.differs[MONITOR_OUTER], j->texts[lane].cycle);
  return o;
}

outcome judge_so_far(const judge *j, const batch *b, uint32_t lane) {
  return read_monitors(j, b, lane, judge_reference(j, b, lane)->cycles, NEVER);
}

void judge_close(judge *j, batch *b, uint32_t lane, outcome o) {
  arrput(j->ended, ((ended_trial){b->orders[lane].index, o}));
  ending_drop(b, lane);
}

static outcome_kind kind_of(const binding *clocking, const reference *r, const ended_lane *end) {
  if (end->transcript->outgrown) /* no test has caught it, and it would grow for ever */
    return OUTCOME_HUNG;
  if (end->ending != TARO_LIMIT)
    return end->ending == TARO_FAIL ? OUTCOME_FAILED : OUTCOME_ENDED;
  bool is_deadlocked = end->transcript->verdict == TARO_FAIL;
  bool has_stalled = clocking->cycle == CYCLE_SIGNAL && end->cycles < r->cycles;
  bool is_late = end->cycles == r->limit && r->cycles < r->limit;
  return r->has_passed || is_deadlocked || has_stalled || is_late ? OUTCOME_HUNG : OUTCOME_ENDED;
}

/* The kernel may have gone past the cycle in which the host has ended the lane. A lane that fails
 * or hangs lacks the rest of the reference's cycles and text, and that alone is no difference. */
static outcome judge_end(const judge *j, const batch *b, const ended_lane *end) {
  const reference *r = judge_reference(j, b, end->lane);
  const bind_variation *v = &j->account->of->varied.variation;
  const text_watch *text = &j->texts[end->lane];
  bool is_rewound = end->outputs != batch_reported_end(b, end->lane).outputs;
  uint64_t last = is_rewound ? end->cycles - 1 : watched(b, end->lane, WATCHED_CYCLE);
  outcome_kind kind = kind_of(b->run->target->binding, r, end);
  bool ends_alike = kind == OUTCOME_ENDED && end->cycles == r->cycles;
  uint64_t shared = MIN(end->cycles, r->cycles);
  outcome o = read_monitors(j, b, end->lane, ends_alike ? MIN(last + 1, r->sample_count) : shared,
                            last + 1);
  o.kind = kind;
  o.failure = kind == OUTCOME_FAILED ? last : NEVER;
  for (monitor_kind which = 0; kind == OUTCOME_ENDED && !ends_alike && which < MONITOR_COUNT;
       which++)
    o.differs[which] = MIN(o.differs[which], v->monitors[which].names ? shared : NEVER);
  if (text->differs ||
      (kind == OUTCOME_ENDED && v->observes_text && text->size != arrlenu(r->text)))
    o.differs[MONITOR_OUTER] = MIN(o.differs[MONITOR_OUTER], last);
  return o;
}

static bool check_control(const reference *r, const ended_lane *end, const outcome *o,
                          taro_error *error) {
  uint64_t cycle = MIN(MIN(o->differs[MONITOR_OUTER], o->differs[MONITOR_INNER]), o->alarm);
  if (o->kind == OUTCOME_ENDED && cycle == NEVER && end->cycles == r->cycles)
    return true;
  error_set(error, TARO_BAD_INPUT,
            "seed %" PRIu64 " ran twice without a fault or a mutant, and the two runs differ by "
            "cycle %" PRIu64
            ": a campaign needs a test that repeats itself, with no race at time zero",
            r->seed, MIN(cycle, MIN(end->cycles, r->cycles)));
  return test_blame(end->order->test, error);
}

static bool take_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  judge *j = (judge *)sink;
  outcome o = judge_end(j, f->batch, end);
  if (judge_trial(j, f->batch, end->lane)->subject == NO_INDEX &&
      !check_control(judge_reference(j, f->batch, end->lane), end, &o, &f->error))
    return false;
  if (j->account->of->of_mutants && o.kind == OUTCOME_FAILED)
    o.message = memory_checked(strdup(end->transcript->message));
  arrput(j->ended, ((ended_trial){end->order->index, o}));
  return true;
}

static bool flush(lane_sink *sink, frame *f, uint64_t cycles) {
  judge *j = (judge *)sink;
  j->windows += cycles > 0;
  return account_take(j->account, &j->ended, cycles, &f->error);
}

/* A lane that outgrows its pages, or a room that could be larger, is left without an outcome. */
void judge_attach(account *a, bool (*review)(lane_sink *sink, frame *f), lane_run *run) {
  judge j = {{sizeof j, take_start, take_record, take_text, take_lane, .flush = flush, review,
              open_judge, close_judge},
             .account = a};
  lane_run_add_sink(run, &j.sink);
}
