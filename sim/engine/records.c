/* Takes a window's records into each lane's transcript, and hands them to the sinks.
 *
 * Lanes are independent, so the crew reads them side by side. A batch that refills need not even
 * wait for that: it takes a second buffer, and launches the next window meanwhile. Only the lanes
 * that have ended must be read first, since their places go to others. */
#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/engine/calls.h"
#include "sim/engine/ending.h"
#include "sim/engine/loop.h"
#include "sim/engine/stops.h"

enum {
  LINE_LANES = 16,      /* share a cache line of each row */
  PREFETCHED_ROWS = 24, /* rows lie too far apart for the processor to fetch ahead by itself */
  SHARE_ROWS = 1 << 13, /* the fewest that are worth waking a worker for */
  LANE_ROWS = 8,        /* cost as much as turning to another lane */
  SHARES_FOR_EACH = 8,  /* worker, so that they end together */
  STRETCH_ROWS = 1024,  /* of those lanes together stay in the cache */
};

typedef struct lane_rows {
  uint32_t lane, count, taken;
  uint32_t *mark; /* from malloc: the record at which a condition on the text ends the lane */
} lane_rows;

/* A record that has no tick is from the lane's end, or from a window of one cycle. */
static bool is_late(const uint32_t *record, uint32_t size, uint64_t last_tick) {
  if (last_tick == UINT64_MAX)
    return false;
  return record[0] > RECORD_PROBES ||
         window_number(record[0] == RECORD_PROBES ? record + 1 : record + size - 2) > last_tick;
}

static uint32_t rows_of(const lane_run *run, uint32_t tag) {
  return tag < RECORD_PROBES ? run->effect_rows[tag]
         : tag == RECORD_PROBES ? run->probe_rows
         : tag == RECORD_MARK ? run->mark_rows
             : window_record_rows(run->prepared->bound->netlist, run->target->binding, tag);
}

static void note_reply_rows(reading *r, uint32_t rows) {
  uint32_t most = atomic_load_explicit(&r->reply_rows, memory_order_relaxed);
  while (most < rows && !atomic_compare_exchange_weak(&r->reply_rows, &most, rows))
    ;
}

static bool take_call(frame *f, uint32_t lane, const uint32_t *record) {
  batch *b = f->batch;
  reading *r = &b->reading;
  lane_context context = batch_lane_context(b, lane);
  host_call call = {b->run->prepared, &context,   &b->transcripts[lane], &f->desk.text,
                    record[0],        record + 1, .error = &f->error};
  if (!calls_serve(&call, &f->desk.reply))
    return false;
  uint32_t rows = calls_effect(&call)->kind == EFFECT_REQUEST ? array_count(f->desk.reply) : 0;
  for (size_t row = 0; row < rows; row++)
    r->replies[row * b->stride + lane] = f->desk.reply[row];
  note_reply_rows(r, rows);
  return true;
}

static bool take_record(frame *f, uint32_t lane, const uint32_t *record) {
  const batch *b = f->batch;
  const bound_design *bound = b->run->prepared->bound;
  if (record[0] < arrlenu(bound->printers)) {
    f->desk.record_counts[record[0]]++;
    const printer *p = &bound->printers[record[0]];
    if (!effect_calls_host(p->effect.kind))
      transcript_take(&b->transcripts[lane], &f->desk.text, p, record + 1);
    else if (!take_call(f, lane, record))
      return false;
  } else if (record[0] == RECORD_UNSETTLED) {
    transcript_fail_unsettled(&b->transcripts[lane], bound->netlist, record + 1);
  }
  if (!b->shows_records)
    return true;
  each_with (sink, b->sinks, take_record)
    if (!sink->take_record(sink, f, lane, record))
      return false;
  return true;
}

static bool pass_text(frame *f, uint32_t lane) {
  bool ok = batch_pass_text(f, lane, f->desk.text, arrlenu(f->desk.text));
  array_clear(f->desk.text);
  return ok;
}

static lane_records records_of(const frame *f, const lane_rows *of, const uint32_t *rows,
                               size_t count) {
  const batch *b = f->batch;
  return (lane_records){rows, rows + count, &b->orders[of->lane], &b->transcripts[of->lane],
                        b->reading.replies ? b->reading.replies + of->lane : NULL};
}

static lane_records *take_imports(frame *f, lane_records *first, lane_records *end) {
  import_run *run = &f->desk.imports;
  return run->counts ? run->call.prepared->server->take_imports(run, first, end) : first;
}

/* Takes those of the records that are whole. */
static bool take_rows(frame *f, lane_rows *of, lane_records *left) {
  const batch *b = f->batch;
  const transcript *t = left->transcript;
  uint64_t last_tick = stops_last_tick(f, of->lane);
  for (uint32_t size; !f->desk.imports.call.has_error && left->next < left->end &&
                      (size = rows_of(b->run, *left->next)) <= left->end - left->next;) {
    const uint32_t *record = left->next;
    left->next += size;
    if (of->mark || is_late(record, size, last_tick))
      continue;
    if (!take_record(f, of->lane, record))
      return false;
    if (record[0] == RECORD_MARK && (t->has_passed || t->has_exited || t->verdict == TARO_FAIL))
      of->mark = memcpy(memory_checked(malloc(size * sizeof *record)), record, size * sizeof *record);
    if (lane_files_are_full(&t->files, b->file_room) && !pass_text(f, of->lane))
      return false;
    take_imports(f, left, left + 1);
  }
  return !f->desk.imports.call.has_error && pass_text(f, of->lane);
}

/* A client sees a window only once it is whole, and may then end a lane before the records of a
 * pause. So those are held until then. */
static void hold(uint32_t **held, const lane_records *r) {
  size_t count = (size_t)(r->end - r->next);
  if (count)
    memcpy(arraddnptr(*held, count), r->next, count * sizeof *r->next);
}

static bool take_held(frame *f, lane_rows *of) {
  const reading *r = &f->batch->reading;
  if (r->holds || !r->held || !r->held[of->lane])
    return true;
  lane_records left = records_of(f, of, r->held[of->lane], arrlenu(r->held[of->lane]));
  bool ok = take_rows(f, of, &left);
  arrfree(r->held[of->lane]);
  return ok;
}

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

/* Of four rows of four lanes. */
static void transpose(const uint32_t *from, size_t stride, uint32_t *to, size_t pitch) {
  quad a = *(const quad *)from, b = *(const quad *)(from + stride);
  quad c = *(const quad *)(from + 2 * stride), d = *(const quad *)(from + 3 * stride);
  quad low[] = {__builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(c, d, 0, 4, 1, 5)};
  quad high[] = {__builtin_shufflevector(a, b, 2, 6, 3, 7), __builtin_shufflevector(c, d, 2, 6, 3, 7)};
  *(quad *)to = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
  *(quad *)(to + pitch) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
  *(quad *)(to + 2 * pitch) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
  *(quad *)(to + 3 * pitch) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* Puts these rows of each of some neighbouring lanes side by side, and returns how far apart the
 * lanes lie. That is an odd number of cache lines, so that they do not compete for the same sets.
 */
static size_t gather(frame *f, const lane_rows *lanes, uint32_t count, size_t first, size_t rows) {
  size_t stride = f->batch->stride;
  size_t pitch = ((rows + LINE_LANES) / LINE_LANES | 1) * LINE_LANES;
  arrsetlen(f->desk.rows, pitch * count);
  const uint32_t *from = f->batch->reading.records + first * stride + lanes->lane;
  uint32_t *to = f->desk.rows;
  size_t row = 0;
  for (; count == LINE_LANES && row + 4 <= rows; row += 4, from += 4 * stride) {
    for (size_t i = PREFETCHED_ROWS; i < PREFETCHED_ROWS + 4 && row + i < rows; i++)
      __builtin_prefetch(from + i * stride);
    for (size_t i = 0; i < LINE_LANES; i += 4)
      transpose(from + i, stride, to + i * pitch + row, pitch);
  }
  for (; row < rows; row++, from += stride) {
    __builtin_prefetch(from + (row + PREFETCHED_ROWS < rows ? PREFETCHED_ROWS * stride : 0));
    for (size_t i = 0; i < count; i++)
      to[i * pitch + row] = from[lanes[i].lane - lanes->lane];
  }
  return pitch;
}

/* Takes the rows from `first` to `end`, where a lane has not taken them. */
static bool take_stretch(frame *f, lane_rows *lanes, uint32_t count, uint32_t first, uint32_t end) {
  const reading *r = &f->batch->reading;
  bool is_gathered = f->batch->stride > 1; /* the rows of a batch of one lie side by side */
  size_t pitch = is_gathered ? gather(f, lanes, count, first, end - first) : 0;
  const uint32_t *all = is_gathered ? f->desk.rows : r->records + first;
  lane_records left[LINE_LANES];
  for (uint32_t i = 0; i < count; i++) {
    lane_rows *of = &lanes[i];
    uint32_t rows = MAX(MIN(of->count, end), of->taken) - of->taken;
    left[i] = records_of(f, of, all + i * pitch + (rows ? of->taken - first : 0), rows);
    of->taken += rows;
  }
  for (lane_records *at = left; at < left + count; at++) {
    if (r->holds) {
      hold(&r->held[lanes[at - left].lane], at);
      continue;
    }
    if ((at = take_imports(f, at, left + count)) == left + count)
      break;
    if (!take_rows(f, &lanes[at - left], at))
      return false;
    lanes[at - left].taken -= (uint32_t)(at->end - at->next);
  }
  return true;
}

/* Takes lanes of one cache line, a stretch of rows at a time. Any record fits a stretch. */
static bool take_neighbours(frame *f, lane_rows *lanes, uint32_t count) {
  uint32_t stretch = STRETCH_ROWS + f->batch->run->target->backend->record_rows;
  for (uint32_t i = 0; i < count; i++)
    if (!take_held(f, &lanes[i]))
      return false;
  for (;;) {
    uint32_t first = UINT32_MAX, end = 0;
    for (const lane_rows *of = lanes; of < lanes + count; of++) {
      first = of->taken < of->count ? MIN(first, of->taken) : first;
      end = MAX(end, of->count);
    }
    if (first == UINT32_MAX)
      return true;
    if (!take_stretch(f, lanes, count, first, MIN(end, first + stretch)))
      return false;
  }
}

static void prepare_desk(frame *f) {
  const batch *b = f->batch;
  const lane_run *run = b->run;
  if (!f->desk.record_counts)
    f->desk.record_counts =
        memory_checked(calloc(arrlenu(run->prepared->bound->printers) + 1, sizeof(uint64_t)));
  import_run *imports = &f->desk.imports;
  bool is_plain = run->prepared->server->take_imports && !b->shows_records && !b->stop_count;
  arrsetcap(f->desk.reply, run->reply_rows + 1);
  *imports = (import_run){
      {run->prepared, &imports->lane, .text = &f->desk.text, .reply = f->desk.reply, .error = &f->error},
      {.home = &run->home},
      run->effect_rows,
      run->mark_rows,
      b->stride,
      .counts = is_plain ? f->desk.record_counts : NULL};
}

static bool take_share(frame *f, uint32_t share, void *context) {
  reading *r = context;
  prepare_desk(f);
  lane_rows *first = r->lanes + (share ? r->share_ends[share - 1] : 0);
  for (lane_rows *end = r->lanes + r->share_ends[share]; first < end;) {
    uint32_t count = 1;
    while (first + count < end && first[count].lane / LINE_LANES == first->lane / LINE_LANES)
      count++;
    if (!take_neighbours(f, first, count))
      return false;
    first += count;
  }
  note_reply_rows(r, f->desk.imports.reply_rows);
  return true;
}

typedef enum { ALL_LANES, ENDED_LANES, RUNNING_LANES } lane_choice;

/* Lists the lanes that have something to read, and cuts the list into shares. */
static void list_lanes(const frame *f, lane_choice choice) {
  batch *b = f->batch;
  reading *r = &b->reading;
  const uint32_t *counts = batch_row(b, f->window.report, REPORT_RECORDS);
  const uint32_t *ended = batch_row(b, f->window.report, REPORT_ENDED);
  uint64_t rows = 0;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if ((!counts[lane] && !(r->held && r->held[lane])) || b->is_closed[lane] ||
        choice == (ended[lane] ? RUNNING_LANES : ENDED_LANES))
      continue;
    arrput(r->lanes, ((lane_rows){lane, .count = counts[lane]}));
    rows += counts[lane] + LANE_ROWS;
  }
  uint32_t workers = crew_size(b->run);
  uint64_t share_rows = workers > 1 ? rows / workers / SHARES_FOR_EACH + SHARE_ROWS : UINT64_MAX;
  uint32_t share_lanes = arrlenu(r->lanes) / workers >= LINE_LANES ? LINE_LANES : 1;
  array_clear(r->share_ends);
  rows = 0;
  for (uint32_t end = 1; end <= array_count(r->lanes); end++) {
    rows += r->lanes[end - 1].count + LANE_ROWS;
    if (end < array_count(r->lanes) &&
        (rows < share_rows ||
         r->lanes[end].lane / share_lanes == r->lanes[end - 1].lane / share_lanes))
      continue;
    arrput(r->share_ends, end);
    rows = 0;
  }
}

static void start(frame *f, lane_choice choice) {
  reading *r = &f->batch->reading;
  list_lanes(f, choice);
  r->records = f->window.records;
  r->job.work = take_share;
  r->job.context = r;
  r->job.shares = array_count(r->share_ends);
  crew_post(f, &r->job);
}

static bool close_at_mark(frame *f, uint32_t lane, const uint32_t *mark) {
  const uint32_t *report = mark + 3;
  return ending_close(f, &(ended_lane){lane,
                                       window_number(report),
                                       {report[2], report[3]},
                                       report + REPORT_OUTPUTS - REPORT_CYCLES,
                                       .stride = 1});
}

static bool finish(frame *f) {
  reading *r = &f->batch->reading;
  if (!crew_finish(f, &r->job))
    return false;
  array_each (of, r->lanes) {
    if (of->mark && !close_at_mark(f, of->lane, of->mark))
      return false;
    free(of->mark);
    of->mark = NULL;
  }
  array_clear(r->lanes);
  return true;
}

bool records_await(frame *f) {
  if (!arrlenu(f->batch->reading.lanes))
    return true;
  double began = clock_seconds();
  bool ok = finish(f);
  batch_charge(f, TARO_PHASE_OUTPUT, began);
  return ok;
}

/* Clients, and sinks that take records, may answer a lane before its next window. A lane that its
 * text ends takes the coverage of the latest report. */
static bool may_read_late(const batch *b) {
  const lane_run *run = b->run;
  return run->shape.refills && crew_size(run) > 1 && !run->clients && !b->shows_records &&
         !run->reply_rows && !(run->target->binding->marks && run->target->binding->cover);
}

/* A lane that has failed records no request, and those of a closed lane are not read. */
static void clear_replies(frame *f) {
  batch *b = f->batch;
  b->reading.replies = f->window.replies;
  for (uint32_t lane = 0; f->window.replies && lane < b->count; lane++)
    f->window.replies[lane] = REPLY_ENDED;
  atomic_store_explicit(&b->reading.reply_rows, f->window.replies != NULL, memory_order_relaxed);
}

bool records_read(frame *f, bool is_paused) {
  batch *b = f->batch;
  reading *r = &b->reading;
  if (!b->run->shape.record_rows)
    return true;
  double began = clock_seconds();
  r->holds = is_paused && b->run->prepared->bound->has_stamps && !b->run->reply_rows;
  clear_replies(f);
  if (r->holds && !r->held)
    r->held = arena_new(&b->arena, uint32_t *, b->stride);
  bool is_split = may_read_late(b);
  start(f, is_split ? ENDED_LANES : ALL_LANES);
  if (!finish(f))
    return false;
  if (is_split)
    start(f, RUNNING_LANES);
  if (is_split && r->job.shares > 1)
    batch_swap_records(f);
  else if (is_split && !finish(f))
    return false;
  f->window.reply_rows = atomic_load_explicit(&r->reply_rows, memory_order_relaxed);
  batch_charge(f, TARO_PHASE_OUTPUT, began);
  return true;
}

void records_free(batch *b) {
  reading *r = &b->reading;
  array_each (of, r->lanes)
    free(of->mark);
  for (uint32_t lane = 0; r->held && lane < b->stride; lane++)
    arrfree(r->held[lane]);
  arrfree(r->lanes);
  arrfree(r->share_ends);
  crew_free_job(&r->job);
}
