/* Makes the imports of many records in one visit to a copy of the library. Its lock, and the switch
 * to its stack and back, would take several times as long as a call of light code. So would a look
 * at each lane's transcript, which mostly lies in another core's cache. */
#include "sim/host/code/library.h"

typedef struct import_visit {
  import_run *run;
  const library_host *host;
  code_copy *copy;
  uint32_t lane; /* of `span` */
  record_span *span, *end;
  uint32_t effect; /* of the call under way */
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
  v->is_interrupted = true;
}

uint32_t *imports_room(const import_visit *v) {
  return v->run->call.reply + 1;
}

/* The rows of the lane's next record, if it is whole and can be taken here; else 0. */
static inline uint32_t next_rows(const import_visit *v) {
  const record_span *span = v->span;
  uint32_t tag = span->next < span->end ? *span->next : RECORD_IDLE;
  bool is_import = tag < RECORD_PROBES && v->host->base.sites[tag].never_waits;
  uint32_t rows = is_import ? v->run->effect_rows[tag] : tag == RECORD_MARK ? v->run->mark_rows : 0;
  return rows && rows <= span->end - span->next ? rows : 0;
}

/* Goes past lanes without records. Gives NULL unless the next has one to take here. */
static inline instance *next_importer(import_visit *v) {
  for (; v->span < v->end && v->span->next == v->span->end; v->span++)
    v->lane++;
  return v->span < v->end && next_rows(v) ? v->run->importers[v->lane] : NULL;
}

static inline void make_import(import_visit *v, const uint32_t *record) {
  import_run *run = v->run;
  v->effect = *record;
  uint32_t rows = v->host->base.sites[v->effect].reply_rows;
  code_call call = code_call_at(&v->host->base, v->effect, record + 1);
  run->counts[v->effect]++;
  v->copy->entry->call(&call);
  if (!rows || (v->is_interrupted && !transcript_goes_on(run->call.transcript)))
    return;
  run->replies[v->lane] = REPLY_DONE;
  for (uint32_t row = 1; row < rows; row++)
    run->replies[row * run->stride + v->lane] = run->call.reply[row];
  run->reply_rows = rows > run->reply_rows ? rows : run->reply_rows;
}

static inline void fetch_ahead(const import_visit *v) {
  enum { LANES = 8, LINES = 4 };
  if (v->end - v->span > LANES && v->span[LANES].next)
    for (size_t line = 0; line < LINES; line++)
      __builtin_prefetch((char *)v->run->importers[v->lane + LANES] + 64 * line, 1);
}

/* An exit or a crash interrupts the visit, and leaves this at once. */
static void take_lanes(void *argument) {
  import_visit *v = argument;
  for (instance *in; !v->is_interrupted && (in = next_importer(v)) && in->tenant.copy == v->copy;) {
    fetch_ahead(v);
    copies_swap(&v->host->copies, &in->tenant);
    for (uint32_t rows; !v->is_interrupted && (rows = next_rows(v));) {
      const uint32_t *record = v->span->next;
      v->span->next += rows;
      if (*record != RECORD_MARK)
        make_import(v, record);
    }
  }
}

uint32_t imports_take(import_run *run, uint32_t lane, record_span *spans, uint32_t count) {
  import_visit v = {run, (library_host *)serving_server(&run->call)->code, .lane = lane, spans,
                    spans + count};
  for (instance *in; !v.is_interrupted && (in = next_importer(&v));) {
    v.copy = in->tenant.copy;
    copies_enter(&v.host->copies, &in->tenant);
    v.copy->visit = &v;
    code_stack *stack = library_take_stack(v.copy, &run->call);
    v.is_interrupted = !stack;
    if (stack && stack_run(stack, take_lanes, &v))
      library_return_stack(v.copy, stack);
    v.copy->visit = NULL;
    copies_pause(&in->tenant);
  }
  return v.lane - lane;
}
