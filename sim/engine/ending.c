#include "sim/engine/ending.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/calls.h"
#include "sim/engine/hangs.h"

/* Those of the lanes of one transfer are still in the cache when they are added up. */
enum { MOST_FETCHED_COUNTS = 1 << 18 };

void ending_take_conditions(const batch *b, uint32_t lane) {
  transcript *t = &b->transcripts[lane];
  if (!b->run->target->binding->stop)
    return;
  const uint32_t *stop = batch_row(b, b->report, REPORT_OUTPUTS + b->run->output_rows);
  array_each (c, b->orders[lane].test->conditions) {
    if (!c->signal || !(batch_row(b, stop, c->stop_bit / 32)[lane] >> c->stop_bit % 32 & 1))
      continue;
    t->has_passed |= !c->fails;
    if (!c->fails)
      continue;
    char message[512];
    snprintf(message, sizeof message, CONDITION_MESSAGE "%s=%s holds", c->signal, c->text);
    transcript_fail(t, message, strlen(message));
  }
}

static void add_rows(const cover_plan *plan, uint32_t *rows, const uint32_t *more) {
  for (uint32_t row = 0; more && row < plan->rows; row++)
    rows[row] = row < plan->counters ? rows[row] + more[row] : rows[row] | more[row];
}

bool ending_fetch_counts(frame *f, uint32_t lane, bool (*closes)(const batch *b, uint32_t lane)) {
  batch *b = f->batch;
  const cover_plan *plan = b->run->target->binding->cover;
  if (!plan || !plan->tables || b->transcripts[lane].counts)
    return true;
  size_t size = arrlenu(plan->count_bits);
  lane_reading *readings = NULL;
  for (size_t fetched = 0; lane < b->count && fetched < MOST_FETCHED_COUNTS; lane++) {
    if (b->is_closed[lane] || !closes(b, lane))
      continue;
    uint32_t *counts = b->transcripts[lane].counts = memory_checked(calloc(size, sizeof *counts));
    array_each (t, plan->tables)
      arrput(readings,
             ((lane_reading){lane, .words = {t->memory, 0, t->size}, .limbs = counts + t->first}));
    fetched += size;
  }
  bool ok = b->run->target->backend->ops->read(b->storage, readings, array_count(readings), f->task,
                                               &f->error);
  arrfree(readings);
  return ok;
}

void ending_coverage(const batch *b, uint32_t lane, uint32_t *rows) {
  const bound_design *bound = b->run->prepared->bound;
  const cover_plan *plan = &bound->cover;
  const shared_setup *shared = procedures_shared(b->run->prepared, b->orders[lane].test);
  const uint32_t *reported =
      batch_row(b, b->report, window_cover_row(bound->netlist, &bound->binding));
  for (uint32_t row = 0; row < plan->rows; row++)
    rows[row] = row < plan->kernel_rows ? batch_row(b, reported, row)[lane] : 0;
  cover_find_rises(plan, rows);
  cover_set(plan, rows, plan->always);
  add_rows(plan, rows, shared->image ? shared->transcript.covered : NULL);
  add_rows(plan, rows, b->transcripts[lane].covered);
  cover_take_counts(plan, b->transcripts[lane].counts, rows);
}

/* Settles the verdict of a lane that will print no more, unless that stays TARO_LIMIT. */
static void judge(const test *t, transcript *lane) {
  static const char finished[] = "$finish came without the pass condition";
  static const char unloaded[] = "it ended before the $readmem that loads its program";
  if (arrlenu(lane->line))
    transcript_end_line(lane);
  if (lane->verdict != TARO_FAIL && lane->has_passed)
    lane->verdict = TARO_PASS;
  else if (lane->verdict == TARO_PASS && test_wants_pass(t))
    transcript_fail(lane, finished, strlen(finished));
  if (lane->verdict == TARO_PASS && lane->awaited & ~lane->loaded)
    transcript_fail(lane, unloaded, strlen(unloaded));
  const unread_file *unread = lane->verdict == TARO_PASS ? transcript_find_unread(lane) : NULL;
  if (unread) {
    char message[512];
    snprintf(message, sizeof message, "the design never read %s", unread->description);
    transcript_fail(lane, message, strlen(message));
  }
  if (lane->verdict == TARO_FAIL && !lane->message)
    lane->message = strdup("failed without a message");
}

/* For a lane that has neither passed nor failed. The end of a recording is no hang. */
static bool judge_hang(frame *f, ended_lane *end) {
  const bound_design *bound = f->batch->run->prepared->bound;
  transcript *t = &f->batch->transcripts[end->lane];
  bool allows_limit = end->order->test->allow_limit;
  bool is_idle = end->cycles != end->order->limit && !bound->binding.recorded;
  bool is_stuck = is_idle && bound->can_finish;
  if (!is_stuck && allows_limit && bound->limit_rule == LIMIT_SETTLED)
    return true;
  const char *message = hangs_describe(f, end->lane, is_idle);
  if (!message)
    return false;
  if (is_stuck)
    transcript_fail(t, message, strlen(message));
  else if (!allows_limit)
    t->message = memory_checked(strdup(message));
  else
    end->unfinished = message;
  return true;
}

void ending_drop(batch *b, uint32_t lane) {
  transcript *t = &b->transcripts[lane];
  b->is_closed[lane] = true;
  if (b->run->shape.refills)
    b->vacant[b->vacant_count++] = lane;
  if (!transcript_is_blank(t))
    transcript_free(t);
  t->has_passed = false;
}

static bool end_code(frame *f, uint32_t lane) {
  batch *b = f->batch;
  transcript *t = &b->transcripts[lane];
  lane_context context = batch_lane_context(b, lane);
  host_call call = {b->run->prepared, &context, t, &t->text, .error = &f->error};
  b->run->prepared->server->end_lane(&call);
  bool ok = !call.has_error && batch_pass_text(f, lane, t->text, arrlenu(t->text));
  arrfree(t->text);
  return ok;
}

static bool abandon(frame *f, uint32_t lane, const page_shortage *shortage) {
  each_with (sink, f->batch->sinks, abandon)
    if (!sink->abandon(sink, f, lane, shortage))
      return false;
  ending_drop(f->batch, lane);
  return true;
}

static void advise_room(const design *d, transcript *t) {
  arena scratch = {0};
  struct room more = d->rooms[t->outgrown - 1];
  more.size = room_grown(&more);
  const char *message = arena_printf(&scratch, "%s: import the design with %s", t->message ?: "",
                                     room_option(&scratch, &more));
  free(t->message);
  t->message = memory_checked(strdup(message));
  arena_free(&scratch);
}

bool ending_close(frame *f, ended_lane *end) {
  batch *b = f->batch;
  transcript *t = &b->transcripts[end->lane];
  end->order = &b->orders[end->lane];
  end->transcript = t;
  const design *d = b->run->prepared->bound->design;
  if (design_can_grow(d, t->outgrown)) {
    if (b->run->abandons_outgrown)
      return abandon(f, end->lane, NULL);
    advise_room(d, t);
  }
  if (t->code && !end_code(f, end->lane))
    return false;
  judge(end->order->test, t);
  end->ending = t->verdict;
  if (end->ending == TARO_LIMIT && !judge_hang(f, end))
    return false;
  b->totals.lane_cycles += end->cycles;
  each_with (sink, b->sinks, take_lane)
    if (!sink->take_lane(sink, f, end))
      return false;
  ending_drop(b, end->lane);
  return true;
}

/* Lanes that have ended, and are closed together: their final blocks share their transfers. */
typedef struct {
  uint32_t *lanes; /* stb_ds arrays */
  ending_lane *finals;
  taro_verdict *verdicts; /* that those had before their final blocks */
} closing;

static const page_shortage *shortage_of(const batch *b, uint32_t lane) {
  const backend_ops *ops = b->run->target->backend->ops;
  return ops->shortage ? ops->shortage(b->storage, lane) : NULL;
}

static void add_ended(batch *b, closing *c, uint32_t lane) {
  transcript *t = &b->transcripts[lane];
  arrput(c->lanes, lane);
  if (shortage_of(b, lane))
    return;
  ending_take_conditions(b, lane);
  if (!b->run->prepared->bound->netlist->final || t->verdict == TARO_FAIL || t->has_exited)
    return;
  t->stopped = false;
  lane_context context = batch_lane_context(b, lane);
  context.cycles = batch_reported_end(b, lane).cycles;
  arrput(c->finals, ((ending_lane){lane, context, t}));
  arrput(c->verdicts, t->verdict);
}

static bool take_final(frame *f, const ending_lane *ending, taro_verdict before) {
  transcript *t = ending->transcript;
  bool ok = batch_pass_text(f, ending->lane, t->text, arrlenu(t->text));
  arrfree(t->text);
  t->verdict =
      t->verdict == TARO_FAIL ? TARO_FAIL : before; /* $finish and exit(0) are too late here */
  return ok;
}

static bool close_reported(frame *f, uint32_t lane) {
  const page_shortage *shortage = shortage_of(f->batch, lane);
  ended_lane end = batch_reported_end(f->batch, lane);
  return shortage ? abandon(f, lane, shortage) : ending_close(f, &end);
}

/* Lanes before one whose final block meets an error still get their results. */
static bool close_together(frame *f, closing *c) {
  batch *b = f->batch;
  uint32_t count = array_count(c->finals), next = 0;
  double start = count ? clock_seconds() : 0;
  uint32_t good = count ? procedures_finish(batch_bench(b, 0), b->run->target->backend, b->storage,
                                            c->finals, count, f->task, &f->error)
                        : 0;
  b->final_seconds += count ? clock_seconds() - start : 0;
  array_each (lane, c->lanes) {
    bool has_final = next < count && c->finals[next].lane == *lane;
    if ((has_final && (next == good || !take_final(f, &c->finals[next], c->verdicts[next]))) ||
        !close_reported(f, *lane))
      return false;
    next += has_final;
  }
  array_clear(c->lanes);
  array_clear(c->finals);
  array_clear(c->verdicts);
  return true;
}

static bool has_ended_whole(const batch *b, uint32_t lane) {
  return batch_row(b, b->report, REPORT_ENDED)[lane] && !shortage_of(b, lane);
}

static bool close_all_ended(frame *f) {
  batch *b = f->batch;
  const uint32_t *ended = batch_row(b, b->report, REPORT_ENDED);
  closing c = {0};
  bool ok = true;
  for (uint32_t lane = 0; ok && lane < b->count; lane++) {
    if (!ended[lane] || b->is_closed[lane])
      continue;
    ok = shortage_of(b, lane) || ending_fetch_counts(f, lane, has_ended_whole);
    add_ended(b, &c, lane);
    if (ok && (!c.finals || arrlenu(c.finals) >= procedures_finish_at_once(batch_bench(b, 0))))
      ok = close_together(f, &c);
  }
  ok = ok && close_together(f, &c);
  arrfree(c.lanes);
  arrfree(c.finals);
  arrfree(c.verdicts);
  return ok;
}

bool ending_close_ended(frame *f) {
  batch *b = f->batch;
  if (!b->count)
    return true;
  double start = clock_seconds();
  b->has_wait_values = false;
  if (!close_all_ended(f))
    return false;
  start = batch_charge(f, TARO_PHASE_CHECKING, start);
  bool ok = batch_flush(f, 0);
  b->finished =
      batch_charge(f, b->run->home.keeps ? TARO_PHASE_OUTPUT : TARO_PHASE_CHECKING, start);
  return ok;
}
