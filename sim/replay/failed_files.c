#include "sim/replay/failed_files.h"

#include <inttypes.h>

#include "sim/engine/shape.h"
#include "sim/regress/overflow.h"

/* An unfinished lane of a shard fails at the merge if a lane of another shard has passed. */
uint64_t *failed_files_choose(const regression *r) {
  const taro_results *results = r->results;
  bool limit_may_fail = results->limit_fails || r->settings->shards > 1;
  uint64_t *indexes = NULL;
  for (uint64_t index = 0; index < results->summary.lanes; index++) {
    const lane_result *lane = &results->lanes[index];
    if (!lane->has_files && (lane->message || (lane->unfinished && limit_may_fail)))
      arrput(indexes, index);
  }
  return indexes;
}

static lane_span *list_spans(const taro_results *results, const uint64_t *indexes) {
  lane_span *spans = NULL;
  const lane_span *previous = NULL;
  array_each (index, indexes) {
    const lane_span *span = results_span(results, *index);
    if (!spans || span != previous)
      arrput(spans, ((lane_span){.test = span->test, .limit = span->limit}));
    previous = span;
    arrput(arrlast(spans).seeds, span_seed(span, *index));
    arrlast(spans).count++;
  }
  return spans;
}

static bool replay(const regression *r, lane_output *output, taro_results *again,
                   const lane_run *base, taro_error *error) {
  const run_settings *s = r->settings;
  run_cut cut = {.signal = r->cut.signal}; /* --max-failures has no say here */
  overflow_account overflow = {0};
  run_shape shape = {0};
  bool ok = true;
  do {
    results_source lanes = results_source_of(again, overflow.rerun);
    lane_run run = *base;
    run.source = &lanes.source;
    run.cut = &cut;
    run.is_repeat = true;
    run.shape = shape;
    stimulus_attach(r->stimulus, &run);
    lane_output_attach(output, true, &run);
    results_attach(again, false, &run);
    overflow_attach(&overflow, true, &run);
    outgrowth_attach(r->outgrown, false, &run);
    ok =
        (shape.lanes || shape_choose(&run, (shape_request){s->batch, s->window, s->ring}, error)) &&
        engine_start(&run, error) && engine_wait(&run, error);
    engine_end(&run);
    shape = run.shape;
  } while (overflow_plan_rerun(&overflow, ok && !run_is_cut(&cut), &shape));
  return ok && overflow_check(&overflow, error);
}

static bool take_outcome(ledger *l, const taro_results *again, const uint64_t *indexes,
                         taro_error *error) {
  uint64_t *written = NULL;
  bool ok = true;
  for (size_t i = 0; ok && i < arrlenu(indexes); i++) {
    if (!again->lanes[i].ended)
      continue;
    arrput(written, indexes[i]);
    if (again->lanes[i].signature != l->results->lanes[indexes[i]].signature)
      ok = error_set(error, TARO_FAILED,
                     "the files do not show what seed %" PRIu64 " did: its replay ended "
                     "differently. Either the testbench depends on more than the seed, or this is "
                     "a fault of taro-sim",
                     taro_results_lane(again, i).seed);
  }
  ok = ok && resume_note_files(l, written, error);
  arrfree(written);
  return ok;
}

bool failed_files_write(const regression *r, ledger *l, lane_output *output,
                        const uint64_t *indexes, lane_run run, taro_error *error) {
  taro_results *again =
      results_create(list_spans(l->results, indexes), l->results->output_rows, true, error);
  bool ok = again && replay(r, output, again, &run, error) &&
            take_outcome(l, again, indexes, error) && outgrowth_check(r->outgrown, error);
  taro_results_destroy(again);
  return ok;
}
