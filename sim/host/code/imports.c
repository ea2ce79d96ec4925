/* Makes the imports of many records in one visit to a copy of the library. Its lock, and the switch
 * to its stack and back, would take several times as long as a call of light code. So would a look
 * at each lane's transcript, which mostly lies in another core's cache. */
#include <sys/param.h>

#include "sim/host/code/library.h"

typedef struct import_visit {
  import_run *run;
  const library_host *host;
  code_copy *copy;
  stack_thread thread;
  uint32_t lane; /* of `span` */
  record_span *span, *end;
  uint32_t effect; /* of the call under way */
  uint32_t rows;   /* of its message */
  bool is_interrupted;
} import_visit;

void imports_interrupt(import_visit *v) {
  import_run *run = v->run;
  const lane_order *order = &run->orders[v->lane];
  code_lane *lane = library_resident(v->copy)->lane;
  run->lane.test = order->test;
  run->lane.seed = order->seed;
  run->lane.is_first = order->index == 0;
  run->call.transcript = &run->transcripts[v->lane];
  run->call.effect = v->effect;
  lane->call = &run->call;
  lane->function = v->host->base.sites[v->effect].call.function;
  lane->is_in_eval &= v->is_interrupted || lane->function != v->host->base.eval;
  v->is_interrupted = true;
}

bool imports_are_interrupted(const import_visit *v) {
  return v->is_interrupted;
}

uint32_t *imports_room(import_visit *v, uint32_t rows) {
  v->rows = rows;
  return v->run->call.reply + 1;
}

/* How the records of one effect are taken, in the copy that is visited. */
typedef struct {
  uint32_t tag;
  uint32_t rows; /* UINT32_MAX if they cannot be taken here */
  uint32_t reply_rows;
  code_direct *direct; /* may be NULL */
  bool is_eval;
} import_way;

static import_way find_way(const import_visit *v, const code_copy *copy, uint32_t tag) {
  const code_site *site = tag < RECORD_PROBES ? &v->host->base.sites[tag] : NULL;
  if (site && site->is_eval)
    return (import_way){tag, v->run->effect_rows[tag], .is_eval = true};
  if (!site || !site->never_waits)
    return (import_way){tag, .rows = tag == RECORD_MARK ? v->run->mark_rows : UINT32_MAX};
  return (import_way){tag, v->run->effect_rows[tag], site->reply_rows,
                      site->is_bare ? copy->entry->find_direct(site->call.function) : NULL, false};
}

/* Goes past lanes without records. Gives NULL unless the next has a whole one to take here. */
static instance *next_importer(import_visit *v) {
  for (; v->span < v->end && v->span->next == v->span->end; v->span++)
    v->lane++;
  instance *in = v->span < v->end ? v->run->importers[v->lane] : NULL;
  return in && find_way(v, in->tenant.copy, *v->span->next).rows <= v->span->end - v->span->next
             ? in
             : NULL;
}

static inline void put_reply(import_visit *v, uint32_t status, uint32_t rows) {
  import_run *run = v->run;
  const uint32_t *reply = run->call.reply;
  if (v->is_interrupted && !transcript_goes_on(run->call.transcript))
    return;
  uint32_t *to = run->replies + v->lane;
  size_t stride = run->stride;
  *to = status;
  for (uint32_t row = 1; row < rows; row++)
    to[row * stride] = reply[row];
  run->reply_rows = MAX(run->reply_rows, rows);
}

/* The harness goes on, on its own stack, until it needs the design again. */
__attribute__((always_inline)) static inline void end_eval(import_visit *v, const uint32_t *limbs) {
  instance *in = library_resident(v->copy);
  *v->run->call.reply = REPLY_DONE;
  v->rows = 0;
  in->answer = limbs;
  if (stack_resume_on(v->thread, &in->main)) {
    imports_interrupt(v);
    library_take_back_stack(in);
  }
  put_reply(v, *v->run->call.reply, 1 + v->rows);
}

__attribute__((always_inline)) static inline void
make_import(import_visit *v, const import_way *way, const uint32_t *limbs) {
  import_run *run = v->run;
  run->counts[v->effect = way->tag]++;
  if (way->is_eval) {
    end_eval(v, limbs);
  } else if (way->direct) {
    way->direct(limbs, run->call.reply + 1);
  } else {
    code_call call = code_call_at(&v->host->base, way->tag, limbs);
    v->copy->entry->call(&call);
  }
  if (way->reply_rows)
    put_reply(v, REPLY_DONE, way->reply_rows);
}

/* `way` is that of the latest import, and mostly of the next. Returns whether it has taken all that
 * are whole. */
__attribute__((always_inline)) static inline bool take_span(import_visit *v, record_span *span,
                                                            import_way *way) {
  size_t mark_rows = v->run->mark_rows;
  for (const uint32_t *record = span->next, *end = span->end; record < end;) {
    bool is_mark = *record == RECORD_MARK;
    if (!is_mark && *record != way->tag)
      *way = find_way(v, v->copy, *record);
    const uint32_t *limbs = record + 1;
    size_t rows = is_mark ? mark_rows : way->rows;
    if (rows > (size_t)(end - record))
      return rows != UINT32_MAX;
    span->next = record += rows;
    if (is_mark)
      continue;
    make_import(v, way, limbs);
    if (v->is_interrupted)
      return false;
  }
  return true;
}

/* GCC drops the call of a function that only prefetches. */
__attribute__((always_inline)) static inline void fetch(const void *start, size_t bytes) {
  enum { LINE_BYTES = 64 };
  for (size_t at = 0; at < bytes; at += LINE_BYTES)
    __builtin_prefetch((const char *)start + at, 1);
}

/* So many lanes ahead, these are fetched: a lane's variables, the page of its harness's stack, and
 * what the harness will use. A fetch that misses the TLB holds up all that follows it, but several
 * in a row take no longer than one. */
enum { VARIABLES_AHEAD = 20, PAGES_TOGETHER = 8, HARNESS_AHEAD = 4 };

/* NULL unless the lane so far ahead has a turn. */
static inline const instance *look_ahead(const import_visit *v, ptrdiff_t lanes) {
  return v->end - v->span > lanes && v->span[lanes].next ? v->run->importers[v->lane + lanes]
                                                         : NULL;
}

__attribute__((always_inline)) static inline void fetch_variables(const import_visit *v,
                                                                  ptrdiff_t lanes) {
  enum { MOST_BYTES = 768 };
  const instance *in = look_ahead(v, lanes);
  if (in)
    fetch(in, sizeof *in + MIN(v->host->copies.swapped_bytes, MOST_BYTES));
}

__attribute__((always_inline)) static inline void fetch_pages(const import_visit *v,
                                                              ptrdiff_t first) {
  for (ptrdiff_t lanes = first; lanes < first + PAGES_TOGETHER; lanes++) {
    const instance *in = look_ahead(v, lanes);
    if (!in)
      continue;
    fetch(in->main.inside.context, 1);
    fetch(in->model, 1);
  }
}

__attribute__((always_inline)) static inline void fetch_harness(const import_visit *v,
                                                                ptrdiff_t lanes) {
  enum { FRAME_BYTES = 576 };
  const instance *in = look_ahead(v, lanes);
  if (!in)
    return;
  fetch(in->main.inside.context, FRAME_BYTES);
  fetch(in->context, 1);
  fetch(in->model, in->model_bytes);
}

__attribute__((always_inline)) static inline void fetch_ahead(const import_visit *v,
                                                              uint32_t turn) {
  for (ptrdiff_t lanes = turn ? VARIABLES_AHEAD : 0; lanes <= VARIABLES_AHEAD; lanes++)
    fetch_variables(v, lanes);
  if (v->host->base.eval == NO_INDEX)
    return;
  if (!turn)
    fetch_pages(v, 0);
  if (turn % PAGES_TOGETHER == 0)
    fetch_pages(v, PAGES_TOGETHER);
  for (ptrdiff_t lanes = turn ? HARNESS_AHEAD : 0; lanes <= HARNESS_AHEAD; lanes++)
    fetch_harness(v, lanes);
}

/* An exit or a crash interrupts the visit, and leaves this at once. */
static void take_lanes(void *argument) {
  import_visit *v = argument;
  void *const *importer = v->run->importers + v->lane;
  import_way way = find_way(v, v->copy, RECORD_MARK);
  uint32_t turn = 0;
  for (record_span *span = v->span, *end = v->end; span < end;
       v->span = ++span, v->lane++, importer++) {
    if (span->next == span->end)
      continue;
    instance *in = *importer;
    if (!in || in->tenant.copy != v->copy)
      return;
    fetch_ahead(v, turn++);
    copies_swap(&v->host->copies, &in->tenant);
    if (!take_span(v, span, &way))
      return;
  }
}

static void run_visit(import_visit *v) {
  code_stack *stack = library_take_stack(v->copy, &v->run->call);
  v->is_interrupted = !stack;
  if (!stack)
    return;
  stack_run(stack, take_lanes, v);
  if (stack->signal) {
    imports_interrupt(v);
    services_crash(library_resident(v->copy)->lane, stack->signal);
  }
  library_return_stack(v->copy, stack);
}

uint32_t imports_take(import_run *run, uint32_t lane, record_span *spans, uint32_t count) {
  import_visit v = {run,
                    (library_host *)serving_server(&run->call)->code,
                    .thread = stack_own_thread(),
                    .lane = lane,
                    spans,
                    spans + count};
  for (instance *in; !v.is_interrupted && (in = next_importer(&v));) {
    v.copy = in->tenant.copy;
    copies_enter(&v.host->copies, &in->tenant);
    v.copy->visit = &v;
    run_visit(&v);
    v.copy->visit = NULL;
    copies_pause(&in->tenant);
  }
  return v.lane - lane;
}
