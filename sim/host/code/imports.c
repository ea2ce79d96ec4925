/* Makes the imports of many records in one visit to a copy of the library. Its lock, and the switch
 * to its stack and back, would take several times as long as a call of light code. */
#include "sim/host/code/library.h"

typedef struct {
  import_run *run;
  const code_host *host;
  code_copy *copy;
  lane_records *at, *end;
  bool is_stopped; /* at a lane that the engine must see to */
} visit;

/* The rows of the lane's next record, if it is whole and can be taken here; else 0. */
static uint32_t next_rows(const visit *v, const lane_records *r) {
  uint32_t tag = r->next < r->end ? *r->next : RECORD_IDLE;
  uint32_t rows = tag == RECORD_MARK                                        ? v->run->mark_rows
                  : tag < RECORD_PROBES && v->host->sites[tag].never_waits ? v->run->effect_rows[tag]
                                                                            : 0;
  return rows <= r->end - r->next ? rows : 0;
}

/* NULL unless the lane goes on, and has a record to take here. */
static instance *instance_of(const visit *v, const lane_records *r) {
  const transcript *t = r->transcript;
  const code_lane *lane = (const code_lane *)t->code;
  return lane && transcript_goes_on(t) && !t->has_passed && next_rows(v, r) ? lane->instance : NULL;
}

static void make_import(visit *v, code_lane *lane, const uint32_t *record) {
  import_run *run = v->run;
  uint32_t rows = v->host->sites[*record].reply_rows, *reply = run->call.reply;
  code_call call = code_call_at(v->host, *record, record + 1);
  run->counts[*record]++;
  run->call.effect = *record;
  lane->function = call.function;
  v->copy->entry->call(&call);
  if (!rows || !transcript_goes_on(run->call.transcript))
    return;
  *v->at->reply = REPLY_DONE;
  for (uint32_t row = 1; row < rows; row++)
    v->at->reply[row * run->stride] = reply[row];
  run->reply_rows = rows > run->reply_rows ? rows : run->reply_rows;
}

static void take_lane(visit *v, instance *in) {
  import_run *run = v->run;
  lane_records *r = v->at;
  copies_swap(library_copies(in->lane), &in->tenant);
  run->lane.test = r->order->test;
  run->lane.seed = r->order->seed;
  run->lane.is_first = r->order->index == 0;
  run->call.transcript = r->transcript;
  in->lane->call = &run->call;
  for (uint32_t rows; !v->copy->has_served && (rows = next_rows(v, r));) {
    const uint32_t *record = r->next;
    r->next += rows;
    if (*record != RECORD_MARK)
      make_import(v, in->lane, record);
  }
}

/* An exit or a crash leaves this at once, with the visit stopped. */
static void take_lanes(void *argument) {
  visit *v = argument;
  for (instance *in; v->at < v->end && (in = instance_of(v, v->at)) && in->tenant.copy == v->copy;
       v->at++) {
    v->is_stopped = true;
    take_lane(v, in);
    if (v->copy->has_served || v->at->next < v->at->end)
      return;
    v->is_stopped = false;
  }
}

/* Each lane's state lies behind a few pointers, and mostly in another core's cache. The lanes wait
 * for each level together. */
static void fetch_ahead(const lane_records *first, const lane_records *end) {
  for (const lane_records *r = first; r < end; r++)
    __builtin_prefetch(r->transcript->code, 1);
  for (const lane_records *r = first; r < end && r->transcript->code; r++)
    __builtin_prefetch(((const code_lane *)r->transcript->code)->instance);
  for (const lane_records *r = first; r < end && r->transcript->code; r++) {
    const instance *in = ((const code_lane *)r->transcript->code)->instance;
    for (size_t line = 0; in && in->tenant.saved && line < 3; line++)
      __builtin_prefetch(in->tenant.saved + 64 * line, 1);
  }
}

lane_records *library_take_imports(import_run *run, lane_records *first, lane_records *end) {
  visit v = {run, serving_server(&run->call)->code, .at = first, end};
  for (instance *in; !v.is_stopped && v.at < end && (in = instance_of(&v, v.at));) {
    if (v.at == first)
      fetch_ahead(first + 1, end);
    v.copy = in->tenant.copy;
    copies_enter(library_copies(in->lane), &in->tenant);
    v.copy->has_served = false;
    code_stack *stack = library_take_stack(v.copy, &run->call);
    v.is_stopped = !stack;
    if (stack && stack_run(stack, take_lanes, &v))
      library_return_stack(v.copy, stack);
    copies_pause(&in->tenant);
  }
  return v.at;
}
