#include "sim/engine/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "sim/bind/conditions.h"
#include "sim/engine/hangs.h"
#include "sim/engine/procedures.h"
#include "sim/engine/records.h"
#include "sim/regress/overflow.h"
#include "sim/replay/waves.h"

/* The most images of lanes' own that wait to be loaded. */
enum { OWN_IMAGES = 256 };

/* The most closed lanes that wait to be handed to the ledger. */
enum { SLIP_LANES = 4096 };

void lanes_vacate(batch *b) {
  b->count = 0;
  b->limit = 0;
  for (b->vacant_count = 0; b->vacant_count < b->job->shape.lanes; b->vacant_count++)
    b->vacant[b->vacant_count] = b->vacant_count;
  atomic_store_explicit(&b->over, false, memory_order_relaxed);
}

static void place_lane(batch *b, const lane_span *span, uint64_t index) {
  uint32_t lane = b->vacant[b->start_count];
  b->indexes[lane] = index;
  b->seeds[lane] = span_seed(span, index);
  b->marks[lane] = 0;
  b->starts[b->start_count++] =
      (lane_start){lane, b->seeds[lane], span->limit, .image = span->test->image};
  b->count = lane < b->count ? b->count : lane + 1;
  b->limit = span->limit > b->limit ? span->limit : b->limit;
}

uint32_t lanes_take(batch *b) {
  job *j = b->job;
  uint64_t total = job_lanes(j);
  for (b->start_count = 0; b->start_count < b->vacant_count && !ledger_is_cut(j->ledger);) {
    uint32_t wanted = b->vacant_count - b->start_count;
    uint64_t first = atomic_fetch_add_explicit(&j->next_lane, wanted, memory_order_relaxed);
    if (first >= total)
      break;
    const lane_span *span = results_span(j->results, j->rerun ? j->rerun[first] : first);
    for (uint64_t turn = first; turn < first + wanted && turn < total; turn++) {
      uint64_t index = j->rerun ? j->rerun[turn] : turn;
      while (index >= span->first + span->count)
        span++;
      if (!j->results->summary.resumed || !j->results->lanes[index].ended)
        place_lane(b, span, index);
    }
  }
  b->vacant_count = 0;
  return b->start_count;
}

static bool copy_setup(batch *b, uint32_t lane, const transcript *shared, taro_error *error) {
  transcript *t = &b->transcripts[lane];
  if (transcript_is_blank(shared))
    return true;
  transcript_continue(t, shared);
  size_t size = arrlenu(shared->text);
  if (!size || !records_want_text(b, lane))
    return true;
  memcpy(arraddnptr(t->text, size), shared->text, size);
  return records_pass_text(b, lane, 0, false, error);
}

static bool set_up(batch *b, lane_start *start, const test *t, const uint32_t *stimulus,
                   taro_error *error) {
  uint32_t lane = start->lane;
  lane_context context = {.test = t,
                          .seed = b->seeds[lane],
                          .stimulus = stimulus ? stimulus + lane : NULL,
                          .stride = b->job->shape.lanes};
  b->images[lane] = procedures_set_up(b->job->sim, &context, &b->transcripts[lane], error);
  start->image = b->images[lane];
  return b->images[lane] && records_pass_text(b, lane, 0, false, error);
}

static void drop_image(batch *b, uint32_t lane) {
  if (b->images[lane]) {
    image_destroy(b->images[lane]);
    b->images[lane] = NULL;
  }
}

static bool load(batch *b, uint32_t from, uint32_t to, bool any_own, taro_task *task,
                 taro_error *error) {
  if (!b->job->target->backend->ops->load(b->engine, b->starts + from, to - from, task, error))
    return false;
  for (uint32_t i = from; any_own && !b->job->sim->netlist->final && i < to; i++)
    drop_image(b, b->starts[i].lane);
  return true;
}

bool lanes_load(batch *b, const uint32_t *stimulus, taro_task *task, taro_error *error) {
  const lane_span *span = results_span(b->job->results, b->indexes[b->starts->lane]);
  uint32_t loaded = 0;
  uint32_t own = 0;
  for (uint32_t i = 0; i < b->start_count; i++) {
    uint32_t lane = b->starts[i].lane;
    while (b->indexes[lane] >= span->first + span->count)
      span++;
    const test *t = span->test;
    b->transcripts[lane].rules = &t->rules;
    if (!(t->image ? copy_setup(b, lane, &t->transcript, error)
                   : set_up(b, &b->starts[i], t, stimulus, error)))
      return false;
    own += !t->image;
    if (own < OWN_IMAGES && i + 1 < b->start_count)
      continue;
    if (!load(b, loaded, i + 1, own > 0, task, error))
      return false;
    loaded = i + 1;
    own = 0;
  }
  return true;
}

/* Takes the message and the tail. */
static void keep_result(batch *b, uint32_t lane, const lane_end *end, report_lane *closed) {
  taro_results *results = b->job->results;
  transcript *t = &b->transcripts[lane];
  uint64_t index = b->indexes[lane];
  lane_result *result = &results->lanes[index];
  *result = (lane_result){.cycles = end->cycles,
                          .signature = closed->lane.signature,
                          .message = t->message,
                          .unfinished = closed->unfinished,
                          .verdict = t->verdict,
                          .ended = true};
  if (t->message || t->rules->reports_tail) {
    result->tail = (char *)closed->lane.tail;
    closed->lane.tail = NULL;
  }
  t->message = NULL;
  if (b->job->run->keep_text && t->text) {
    arrput(t->text, '\0');
    result->text = t->text;
    t->text = NULL;
  }
  for (uint32_t row = 0; row < results->output_rows; row++)
    results->outputs[index * results->output_rows + row] = end->outputs[row * end->stride];
}

static void add_rows(const cover_plan *plan, uint32_t *rows, const uint32_t *more) {
  for (uint32_t row = 0; more && row < plan->rows; row++)
    rows[row] = row < plan->counters ? rows[row] + more[row] : rows[row] | more[row];
}

static void keep_coverage(batch *b, uint32_t lane, const test *t) {
  const binding *bound = &b->job->target->binding;
  const cover_plan *plan = bound->cover;
  const uint32_t *reported = batch_row(b, b->report, window_cover_row(b->job->sim->netlist, bound));
  uint32_t *rows = arraddnptr(b->slip.covered, plan->rows);
  for (uint32_t row = 0; row < plan->rows; row++)
    rows[row] = row < plan->kernel_rows ? batch_row(b, reported, row)[lane] : 0;
  cover_find_rises(plan, rows);
  cover_set(plan, rows, plan->always);
  add_rows(plan, rows, t->image ? t->transcript.covered : NULL);
  add_rows(plan, rows, b->transcripts[lane].covered);
}

/* `ending` is the verdict that the signature takes. */
static void account_for(batch *b, uint32_t lane, const test *of, const lane_end *end,
                        taro_verdict ending, const char *unfinished) {
  const job *j = b->job;
  const transcript *t = &b->transcripts[lane];
  uint64_t index = b->indexes[lane];
  uint32_t place = (uint32_t)(of - j->sim->tests);
  bool is_kept = index == 0 || j->results->keeps_all;
  bool is_plain = !t->message && !unfinished;
  if (is_plain && !is_kept && tally_slip_count(&b->slip.lanes, place, t->verdict))
    return;
  report_lane closed = {
      {of->name, b->seeds[lane], .verdict = t->verdict, .message = t->message,
       .tail = is_plain ? NULL : transcript_tail(t), .cycles = end->cycles,
       .signature = signature_final(end->signature, t->text_hash, ending, end->cycles)},
      unfinished};
  if (t->message)
    ledger_take_failure(j->ledger, place, index, &closed);
  else
    tally_slip_add(&b->slip.lanes, place, index, &closed);
  if (is_kept)
    keep_result(b, lane, end, &closed);
  free((char *)closed.lane.tail);
}

/* For a lane that has neither passed nor failed. The end of a recording is no hang. */
static bool judge_hang(batch *b, uint32_t lane, const lane_span *span, uint64_t cycles,
                       const char **unfinished, taro_error *error) {
  const hang_watch *hangs = &b->job->sim->hangs;
  transcript *t = &b->transcripts[lane];
  bool is_idle = cycles != span->limit && !b->job->target->binding.recorded;
  bool is_stuck = is_idle && hangs->can_finish;
  if (!is_stuck && span->test->allow_limit && hangs->rule == LIMIT_SETTLED)
    return true;
  const char *message = hangs_describe(b, lane, is_idle, error);
  if (!message)
    return false;
  if (is_stuck)
    transcript_fail(t, message, strlen(message));
  else if (!span->test->allow_limit)
    t->message = memory_checked(strdup(message));
  else
    *unfinished = message;
  return true;
}

static void leave_place(batch *b, uint32_t lane) {
  transcript *t = &b->transcripts[lane];
  b->marks[lane] |= LANE_CLOSED;
  b->vacant[b->vacant_count++] = lane;
  if (!transcript_is_blank(t))
    transcript_free(t);
  t->has_passed = false;
  if (b->job->sim->netlist->final)
    drop_image(b, lane);
}

static bool abandon(batch *b, uint32_t lane, const page_shortage *shortage, taro_error *error) {
  const job *j = b->job;
  bool ok = (!j->log_path || records_flush_log(b, lane, error)) &&
            overflow_take(b, lane, shortage, error);
  leave_place(b, lane);
  return ok;
}

bool lanes_close(batch *b, uint32_t lane, const lane_end *end, taro_error *error) {
  job *j = b->job;
  transcript *t = &b->transcripts[lane];
  uint64_t index = b->indexes[lane];
  const lane_span *span = results_span(j->results, index);
  if (((j->log_path || t->files.files) &&
       !records_pass_text(b, lane, arrlenu(t->text), true, error)) ||
      (j->waves && !waves_close_lane(j->waves, index, error)))
    return false;
  conditions_judge(span->test, t);
  taro_verdict ending = t->verdict;
  const char *unfinished = NULL;
  if (ending == TARO_LIMIT && !judge_hang(b, lane, span, end->cycles, &unfinished, error))
    return false;
  b->tally.lane_cycles += end->cycles;
  account_for(b, lane, span->test, end, ending, unfinished);
  if (j->results->keeps_all)
    arrput(b->slip.indexes, index);
  if (j->target->binding.cover)
    keep_coverage(b, lane, span->test);
  if (arrlenu(b->slip.indexes) >= SLIP_LANES)
    ledger_take(j->ledger, &b->slip);
  leave_place(b, lane);
  return true;
}

void lanes_take_stop(batch *b, uint32_t lane) {
  const job *j = b->job;
  if (j->target->binding.stop)
    conditions_take_stop(results_span(j->results, b->indexes[lane])->test,
                         batch_row(b, b->report, window_stop_row(j->sim->netlist)) + lane,
                         j->shape.lanes, &b->transcripts[lane]);
}

bool lanes_any_running(const batch *b) {
  const uint32_t *ended = batch_row(b, b->report, REPORT_ENDED);
  for (uint32_t lane = 0; lane < b->count; lane++)
    if (!ended[lane] && !(b->marks[lane] & LANE_CLOSED))
      return true;
  return false;
}

static bool run_final(batch *b, uint32_t lane, uint64_t cycles, taro_task *task,
                      taro_error *error) {
  job *j = b->job;
  transcript *t = &b->transcripts[lane];
  size_t before = arrlenu(t->text);
  taro_verdict verdict = t->verdict;
  t->stopped = false;
  lane_context context = {.test = results_span(j->results, b->indexes[lane])->test,
                          .seed = b->seeds[lane],
                          .cycles = cycles};
  if (!b->images[lane])
    b->images[lane] = image_copy(context.test->image);
  if (!j->target->backend->ops->read(b->engine, lane, b->images[lane], &context.tick, task,
                                     error) ||
      !procedures_finish(j->sim, &context, b->images[lane], t, error))
    return false;
  t->verdict = t->verdict == TARO_FAIL ? TARO_FAIL : verdict; /* $finish is too late here */
  return records_pass_text(b, lane, before, false, error);
}

bool lanes_finish(batch *b, taro_task *task, taro_error *error) {
  const uint32_t *cycles[] = {batch_row(b, b->report, REPORT_CYCLES),
                              batch_row(b, b->report, REPORT_CYCLES + 1)};
  const uint32_t *signature[] = {batch_row(b, b->report, REPORT_SIGNATURE),
                                 batch_row(b, b->report, REPORT_SIGNATURE + 1)};
  const uint32_t *ended = batch_row(b, b->report, REPORT_ENDED);
  bool has_final = b->job->sim->netlist->final != NULL;
  const backend_ops *ops = b->job->target->backend->ops;
  b->has_places = false;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (!ended[lane] || b->marks[lane] & LANE_CLOSED)
      continue;
    const page_shortage *shortage = ops->shortage ? ops->shortage(b->engine, lane) : NULL;
    if (shortage && !abandon(b, lane, shortage, error))
      return false;
    if (shortage)
      continue;
    lanes_take_stop(b, lane);
    lane_end end = {(uint64_t)cycles[1][lane] << 32 | cycles[0][lane],
                    {signature[0][lane], signature[1][lane]},
                    batch_row(b, b->report, REPORT_OUTPUTS) + lane,
                    b->job->shape.lanes};
    if (has_final && b->transcripts[lane].verdict != TARO_FAIL &&
        !run_final(b, lane, end.cycles, task, error))
      return false;
    if (!lanes_close(b, lane, &end, error))
      return false;
  }
  ledger_take(b->job->ledger, &b->slip);
  return true;
}
