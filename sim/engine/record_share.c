/* Takes the records of some lanes into their transcripts, and hands them to the sinks. */
#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/engine/loop.h"
#include "sim/engine/stops.h"
#include "sim/netlist/host/cursors.h"

enum {
  NEIGHBOURS = 64,      /* lanes that are read together, since each row lies in another page */
  STRETCH_ROWS = 512,   /* of those lanes together stay in the cache */
  PREFETCHED_ROWS = 12, /* rows lie too far apart for the processor to fetch ahead by itself */
  LINE_WORDS = 16,
};

/* A record that has no tick is from the lane's end, or from a window of one cycle. */
static bool is_late(const uint32_t *record, uint32_t size, uint64_t last_tick) {
  if (last_tick == UINT64_MAX)
    return false;
  return record[0] > RECORD_PROBES ||
         window_number(record[0] == RECORD_PROBES ? record + 1 : record + size - 2) > last_tick;
}

static uint32_t rows_of(const lane_run *run, uint32_t tag) {
  return tag < RECORD_PROBES    ? run->effect_rows[tag]
         : tag == RECORD_PROBES ? run->probe_rows
         : tag == RECORD_MARK
             ? run->mark_rows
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
  host_call call = {b->run->prepared,
                    &context,
                    &b->transcripts[lane],
                    &f->desk.text,
                    record[0],
                    record + 1,
                    .back_end = b->run->target->backend,
                    .error = &f->error};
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
    if (p->effect.kind == EFFECT_CLOSE && b->cursors)
      b->cursors[(size_t)(record[1] % CURSOR_COUNT * CURSOR_ROWS + CURSOR_DESCRIPTOR) * b->stride +
                 lane] = 0;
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

/* Returns how many of the lanes, from the first, the server has left no whole record of. */
static uint32_t take_imports(frame *f, uint32_t lane, record_span *spans, uint32_t count) {
  import_run *run = &f->desk.imports;
  return run->counts ? run->call.prepared->server->take_imports(run, lane, spans, count) : 0;
}

static void note_importer(frame *f, uint32_t lane) {
  const batch *b = f->batch;
  const transcript *t = &b->transcripts[lane];
  if (b->importers)
    b->importers[lane] = t->code && transcript_goes_on(t) && !t->has_passed
                             ? b->run->prepared->server->importer(t->code)
                             : NULL;
}

/* Takes those of the records that are whole. */
static bool take_rows(frame *f, uint32_t lane, record_span *left) {
  batch *b = f->batch;
  const transcript *t = &b->transcripts[lane];
  uint32_t **mark = &b->reading.marks[lane];
  uint64_t last_tick = stops_last_tick(f, lane);
  for (uint32_t size; !f->desk.imports.call.has_error && left->next < left->end &&
                      (size = rows_of(b->run, *left->next)) <= left->end - left->next;) {
    const uint32_t *record = left->next;
    left->next += size;
    if (*mark || is_late(record, size, last_tick))
      continue;
    if (!take_record(f, lane, record))
      return false;
    if (record[0] == RECORD_MARK && (t->has_passed || t->has_exited || t->verdict == TARO_FAIL)) {
      *mark = memcpy(memory_checked(malloc(size * sizeof *record)), record, size * sizeof *record);
      atomic_store_explicit(&b->reading.has_marks, true, memory_order_relaxed);
    }
    if (lane_files_are_full(&t->files, b->file_room) && !pass_text(f, lane))
      return false;
    note_importer(f, lane);
    take_imports(f, lane, left, 1);
  }
  note_importer(f, lane);
  return !f->desk.imports.call.has_error && pass_text(f, lane);
}

/* A client sees a window only once it is whole, and may then end a lane before the records of a
 * pause. So those are held until then. */
static void hold(uint32_t **held, record_span *span) {
  size_t count = (size_t)(span->end - span->next);
  if (count)
    memcpy(arraddnptr(*held, count), span->next, count * sizeof *span->next);
}

static bool take_held(frame *f, uint32_t lane) {
  const batch *b = f->batch;
  uint32_t **held = &b->reading.held[lane];
  bool ok = !*held || b->is_closed[lane] ||
            take_rows(f, lane, &(record_span){*held, *held + arrlenu(*held)});
  arrfree(*held);
  return ok;
}

/* Some neighbouring lanes, and the stretch of their rows that is being taken. */
typedef struct {
  uint32_t lane, lanes;
  const uint32_t *counts;
  uint32_t taken[NEIGHBOURS];
  uint32_t first, end;
} stretch;

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

/* Of four rows of four lanes. */
static void transpose(const uint32_t *from, size_t stride, uint32_t *to, size_t pitch) {
  quad a = *(const quad *)from, b = *(const quad *)(from + stride);
  quad c = *(const quad *)(from + 2 * stride), d = *(const quad *)(from + 3 * stride);
  quad low[] = {__builtin_shufflevector(a, b, 0, 4, 1, 5),
                __builtin_shufflevector(c, d, 0, 4, 1, 5)};
  quad high[] = {__builtin_shufflevector(a, b, 2, 6, 3, 7),
                 __builtin_shufflevector(c, d, 2, 6, 3, 7)};
  *(quad *)to = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
  *(quad *)(to + pitch) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
  *(quad *)(to + 2 * pitch) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
  *(quad *)(to + 3 * pitch) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* Puts each lane's rows side by side, and returns how far apart the lanes lie. That is an odd
 * number of cache lines, so that they do not compete for the same sets. */
static size_t gather(frame *f, const stretch *s) {
  size_t stride = f->batch->stride, rows = s->end - s->first, whole = rows / 4 * 4;
  size_t pitch = rows < 4 ? rows : ((rows + LINE_WORDS) / LINE_WORDS | 1) * LINE_WORDS;
  arrsetlen(f->desk.rows, pitch * s->lanes);
  const uint32_t *from = f->batch->reading.records + s->first * stride + s->lane;
  uint32_t *to = f->desk.rows, quads[NEIGHBOURS / 4], count = 0, in_quads = s->lanes / 4 * 4;
  for (uint32_t i = 0; whole && i < in_quads; i += 4)
    if (MAX(MAX(s->counts[i], s->counts[i + 1]), MAX(s->counts[i + 2], s->counts[i + 3])) >
        s->first)
      quads[count++] = i;
  for (size_t row = 0; row < whole; row += 4)
    for (const uint32_t *i = quads; i < quads + count; i++) {
      size_t ahead = MIN(row + PREFETCHED_ROWS + *i / 4 % 4, rows - 1);
      __builtin_prefetch(from + ahead * stride + *i);
      transpose(from + row * stride + *i, stride, to + *i * pitch + row, pitch);
    }
  for (size_t row = in_quads < s->lanes ? 0 : whole; row < rows; row++)
    for (size_t i = row < whole ? in_quads : 0; i < s->lanes; i++)
      to[i * pitch + row] = from[row * stride + i];
  return pitch;
}

static bool take_stretch(frame *f, stretch *s) {
  const reading *r = &f->batch->reading;
  bool is_gathered = f->batch->stride > 1; /* the rows of a batch of one lie side by side */
  size_t pitch = is_gathered ? gather(f, s) : 0;
  const uint32_t *all = is_gathered ? f->desk.rows : r->records + s->first;
  record_span spans[NEIGHBOURS];
  for (uint32_t i = 0; i < s->lanes; i++) {
    uint32_t rows = MAX(MIN(s->counts[i], s->end), s->taken[i]) - s->taken[i];
    const uint32_t *next = rows ? all + i * pitch + s->taken[i] - s->first : NULL;
    spans[i] = (record_span){next, rows ? next + rows : NULL};
    s->taken[i] += rows;
  }
  for (uint32_t i = 0; r->holds && r->held && i < s->lanes; i++)
    hold(&r->held[s->lane + i], &spans[i]);
  for (uint32_t i = 0; !r->holds && i < s->lanes; i++) {
    if (!spans[i].next || (i += take_imports(f, s->lane + i, spans + i, s->lanes - i)) == s->lanes)
      continue;
    if (!take_rows(f, s->lane + i, &spans[i]))
      return false;
  }
  for (uint32_t i = 0; !r->holds && i < s->lanes; i++)
    s->taken[i] -= (uint32_t)(spans[i].end - spans[i].next);
  return true;
}

/* Any record fits a stretch. */
static bool take_neighbours(frame *f, uint32_t lane, uint32_t lanes) {
  const batch *b = f->batch;
  stretch s = {lane, lanes, .counts = b->reading.counts + lane};
  for (uint32_t i = 0; b->reading.held && !b->reading.holds && i < lanes; i++)
    if (!take_held(f, lane + i))
      return false;
  for (;;) {
    s.first = UINT32_MAX;
    s.end = 0;
    for (uint32_t i = 0; i < lanes; i++) {
      s.first = MIN(s.first, s.taken[i] < s.counts[i] ? s.taken[i] : UINT32_MAX);
      s.end = MAX(s.end, s.counts[i]);
    }
    if (s.first == UINT32_MAX)
      return true;
    s.end = MIN(s.end, s.first + STRETCH_ROWS + b->run->target->backend->record_rows);
    if (!take_stretch(f, &s))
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
  bool is_plain = b->importers && !b->shows_records && !b->stop_count;
  arrsetcap(f->desk.reply, run->reply_rows + 1);
  *imports = (import_run){{run->prepared, &imports->lane, .text = &f->desk.text,
                           .reply = f->desk.reply, .error = &f->error},
                          {.home = &run->home},
                          b->orders,
                          b->transcripts,
                          b->importers,
                          b->reading.replies,
                          b->stride,
                          run->effect_rows,
                          run->mark_rows,
                          .counts = is_plain ? f->desk.record_counts : NULL};
}

bool record_share_take(frame *f, uint32_t share, void *context) {
  reading *r = context;
  double began = clock_seconds();
  prepare_desk(f);
  uint32_t end = r->share_ends[share];
  for (uint32_t lane = share ? r->share_ends[share - 1] : 0; lane < end; lane += NEIGHBOURS)
    if (!take_neighbours(f, lane, MIN(NEIGHBOURS, end - lane)))
      return false;
  note_reply_rows(r, f->desk.imports.reply_rows);
  atomic_fetch_add_explicit(&f->batch->run->record_nanoseconds,
                            (uint64_t)(1e9 * (clock_seconds() - began)), memory_order_relaxed);
  return true;
}
