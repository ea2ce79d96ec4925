/* The lanes of one run, and what became of them. */
#ifndef TARO_REGRESS_RESULTS_H
#define TARO_REGRESS_RESULTS_H

#include "sim/engine/lane_run.h"
#include "sim/regress/report/tally.h"

/* Consecutive lanes of one test. */
typedef struct {
  const test *test;
  uint64_t first, count;
  uint64_t first_seed;
  uint64_t *seeds; /* an stb_ds array; NULL if they count up from first_seed */
  uint64_t limit;  /* UINT64_MAX for none */
} lane_span;

typedef struct {
  uint64_t cycles, signature;
  uint64_t course; /* the signature, had it printed nothing; 0 if it has not run here */
  char *message, *tail;
  char *text; /* an stb_ds array that ends with a zero byte; it grows as the lane prints */
  const char *unfinished; /* as in report_lane; the simulation owns it */
  taro_verdict verdict;
  bool ended;
  bool has_files; /* under --keep failed: its replay has written them */
} lane_result;

/* Each lane's entries are written by the one batch that runs it. */
struct taro_results {
  lane_span *spans; /* an stb_ds array */
  uint32_t output_rows;
  bool keeps_all;
  lane_result *lanes; /* these two are mapped, so that what is not kept takes no memory */
  uint32_t *outputs;
  taro_summary summary;
  tally tally;
  /* Unfinished lanes count as failed. Until the run ends, this is set only if an earlier run of the
   * same lanes says so. */
  bool limit_fails;
  digest all_shards; /* of the lanes of the whole run */
  char *views;       /* an stb_ds array: the text of taro_results_views */
};

static inline uint64_t span_seed(const lane_span *s, uint64_t index) {
  uint64_t offset = index - s->first;
  return s->seeds ? s->seeds[offset] : s->first_seed + offset;
}

/* Takes the spans, even if it fails, and numbers their lanes. */
taro_results *results_create(lane_span *spans, uint32_t output_rows, bool keeps_all,
                             taro_error *error);

void results_free_lane(lane_result *lane);
void results_free_spans(lane_span *spans);

/* Takes the pages that will be written, so that the run does not wait for them. */
void results_touch(taro_results *results);

const lane_span *results_span(const taro_results *results, uint64_t index);

report_lane results_lane(const taro_results *results, uint64_t index);

/* The lanes that have not ended in an earlier run. */
typedef struct {
  lane_source source;
  const taro_results *results;
  const uint64_t *only; /* an stb_ds array of indexes */
  uint64_t rest;        /* after those come all from this index on */
} results_source;

results_source results_source_from(const taro_results *results, const uint64_t *only,
                                   uint64_t rest);

/* Those lanes, or all if `only` is NULL. */
static inline results_source results_source_of(const taro_results *results, const uint64_t *only) {
  return results_source_from(results, only, only ? results->summary.lanes : 0);
}

/* Adds the sink that keeps each lane's result, and with `keeps_text` all that it prints. */
void results_attach(taro_results *results, bool keeps_text, lane_run *run);

void results_add_view(taro_results *results, const char *heading, const char *view);

#endif
