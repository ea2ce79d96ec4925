#include "sim/regress/results.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sim/engine/batch.h"
#include "sim/options/options.h"

static size_t mapped_bytes(const taro_results *results) {
  return (results->summary.lanes + 1) *
         (sizeof(lane_result) + results->output_rows * sizeof(uint32_t));
}

void results_free_spans(lane_span *spans) {
  array_each (span, spans) {
    arrfree(span->seeds);
  }
  arrfree(spans);
}

taro_results *results_create(lane_span *spans, uint32_t output_rows, bool keeps_all,
                             taro_error *error) {
  taro_results made = {.spans = spans, .output_rows = output_rows, .keeps_all = keeps_all};
  for (uint32_t i = 0; i < array_count(spans) && made.summary.lanes <= LANE_LIMIT; i++) {
    spans[i].first = made.summary.lanes;
    made.summary.lanes += spans[i].count;
  }
  taro_results *results = malloc(sizeof *results);
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | (keeps_all ? 0 : MAP_NORESERVE);
  made.lanes = results && made.summary.lanes <= LANE_LIMIT
                   ? mmap(NULL, mapped_bytes(&made), PROT_READ | PROT_WRITE, flags, -1, 0)
                   : MAP_FAILED;
  if (results && made.lanes != MAP_FAILED) {
    made.outputs = (uint32_t *)(made.lanes + made.summary.lanes);
    *results = made;
    return results;
  }
  if (made.summary.lanes > LANE_LIMIT)
    error_set(error, TARO_BAD_INPUT, "a run has at most %" PRIu64 " lanes", LANE_LIMIT);
  else
    error_set(error, TARO_MACHINE, "not enough memory for the results of %" PRIu64 " lanes",
              made.summary.lanes);
  free(results);
  results_free_spans(spans);
  return NULL;
}

void results_touch(taro_results *results) {
  if (results->keeps_all && !results->summary.resumed)
    memset(results->lanes, 0, mapped_bytes(results));
}

void results_free_lane(lane_result *lane) {
  free(lane->message);
  free(lane->tail);
  arrfree(lane->text);
}

void taro_results_destroy(taro_results *results) {
  if (!results)
    return;
  const taro_summary *summary = &results->summary;
  for (uint64_t i = 0; i < (results->keeps_all ? summary->lanes : 1); i++)
    results_free_lane(&results->lanes[i]);
  tally_free(&results->tally);
  munmap(results->lanes, mapped_bytes(results));
  results_free_spans(results->spans);
  arrfree(results->views);
  free(results);
}

const lane_span *results_span(const taro_results *results, uint64_t index) {
  uint32_t low = 0;
  for (uint32_t high = array_count(results->spans); high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    *(results->spans[middle].first <= index ? &low : &high) = middle;
  }
  return &results->spans[low];
}

static void append_text(char **buffer, const char *text, size_t size) {
  if (*buffer)
    (void)arrpop(*buffer);
  *(char *)mempcpy(arraddnptr(*buffer, size + 1), text, size) = '\0';
}

void results_add_view(taro_results *results, const char *heading, const char *view) {
  append_text(&results->views, heading, strlen(heading));
  append_text(&results->views, view, strlen(view));
}

const char *taro_results_views(const taro_results *results) {
  return results->views ?: "";
}

const taro_summary *taro_results_summary(const taro_results *results) {
  return &results->summary;
}

taro_lane taro_results_lane(const taro_results *results, uint64_t index) {
  assert(index < results->summary.lanes);
  const lane_span *span = results_span(results, index);
  const lane_result *lane = &results->lanes[index];
  const char *message = lane->message ?: results->limit_fails ? lane->unfinished : NULL;
  return (taro_lane){.test = span->test->name,
                     .seed = span_seed(span, index),
                     .ended = lane->ended,
                     .hung = hang_is_cause(lane->verdict, message),
                     .verdict = lane->verdict,
                     .message = message,
                     .tail = message ? lane->tail : NULL,
                     .cycles = lane->cycles,
                     .signature = lane->signature,
                     .outputs = results->outputs + index * results->output_rows,
                     .text = lane->text ? lane->text : "",
                     .text_size = lane->text ? arrlenu(lane->text) - 1 : 0};
}

report_lane results_lane(const taro_results *results, uint64_t index) {
  report_lane found = {.lane = taro_results_lane(results, index)};
  found.lane.tail = results->lanes[index].tail;
  found.unfinished = results->limit_fails ? NULL : results->lanes[index].unfinished;
  return found;
}

/* ---- As a source ---- */

static bool order_lane(const lane_source *source, uint64_t position, lane_order *order) {
  const results_source *s = (const results_source *)source;
  uint64_t listed = arrlenu(s->only);
  uint64_t index = position < listed ? s->only[position] : s->rest + position - listed;
  const lane_span *span = results_span(s->results, index);
  *order = (lane_order){index, span->test, span_seed(span, index), span->limit};
  return !s->results->summary.resumed || !s->results->lanes[index].ended;
}

results_source results_source_from(const taro_results *results, const uint64_t *only,
                                   uint64_t rest) {
  lane_source s = {arrlenu(only) + results->summary.lanes - rest, .shortest = UINT64_MAX,
                   .groups = arrlenu(results->spans), UINT64_MAX, order_lane};
  array_each (span, results->spans) {
    s.shortest = span->limit < s.shortest ? span->limit : s.shortest;
    s.longest = span->limit > s.longest ? span->limit : s.longest;
    s.smallest_group = span->count < s.smallest_group ? span->count : s.smallest_group;
  }
  return (results_source){s, results, only, rest};
}

/* ---- As a sink ---- */

typedef struct {
  lane_sink sink;
  taro_results *results;
} results_sink;

/* NULL if the lane is not kept. */
static lane_result *result_of(const lane_sink *sink, const frame *f, uint32_t lane) {
  const taro_results *results = ((const results_sink *)sink)->results;
  uint64_t index = f->batch->orders[lane].index;
  return index == 0 || results->keeps_all ? &results->lanes[index] : NULL;
}

static bool keep_text(lane_sink *sink, frame *f, uint32_t lane, const char *text, size_t size) {
  lane_result *result = result_of(sink, f, lane);
  if (result && size)
    append_text(&result->text, text, size);
  return true;
}

static bool drop_text(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  (void)shortage;
  lane_result *result = result_of(sink, f, lane);
  if (result)
    arrfree(result->text);
  return true;
}

static bool keep_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  lane_result *result = result_of(sink, f, end->lane);
  if (!result)
    return true;
  const taro_results *results = ((results_sink *)sink)->results;
  const transcript *t = end->transcript;
  bool has_tail = t->message || (end->unfinished && t->rules->reports_tail);
  *result = (lane_result){
      .cycles = end->cycles,
      .signature = ended_lane_signature(end),
      .course = signature_final(end->output_hash, SIGNATURE_NO_TEXT, end->ending, end->cycles),
      .message = t->message ? memory_checked(strdup(t->message)) : NULL,
      .tail = has_tail ? transcript_tail(t) : NULL,
      .text = result->text,
      .unfinished = end->unfinished,
      .verdict = t->verdict,
      .ended = true};
  for (uint32_t row = 0; row < results->output_rows; row++)
    results->outputs[end->order->index * results->output_rows + row] =
        end->outputs[row * end->stride];
  return true;
}

void results_attach(taro_results *results, bool keeps_text, lane_run *run) {
  results_sink s = {{sizeof s, .take_text = keeps_text ? keep_text : NULL, .take_lane = keep_lane,
                     .abandon = drop_text},
                    results};
  lane_run_add_sink(run, &s.sink);
}
