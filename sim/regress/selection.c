#include "sim/regress/selection.h"

#include <inttypes.h>
#include <string.h>

#include "sim/regress/report/report.h"

static lane_span make_span(const test *t, const taro_run *run) {
  uint64_t cycles = run->cycles ? run->cycles : t->cycles;
  lane_span span = {.test = t,
                    .count = run->lanes ? run->lanes : t->lanes,
                    .first_seed = t->first_seed,
                    .limit = cycles ? cycles : UINT64_MAX};
  const uint64_t *seeds = run->lanes ? run->seeds : t->seeds;
  if (seeds)
    memcpy(arraddnptr(span.seeds, span.count), seeds, span.count * sizeof *seeds);
  return span;
}

static bool check_ending(const taro_sim *sim, const taro_run *run, taro_error *error) {
  array_each (t, run->cycles || sim->can_stop_lanes ? NULL : sim->tests) {
    if (t->cycles || t->conditions)
      continue;
    if (simulation_can_end(sim))
      return true;
    error_set(error, TARO_BAD_INPUT,
              "the design never calls $finish, so say when to stop, with --cycles N");
    return test_blame(t, sim->options, error);
  }
  return true;
}

/* What --only or --rerun-failed finds in its file. */
typedef struct {
  bool failed_only;
  struct {
    const char *key;
    lane_span *value;
  } * by_name;
  arena arena;
  const char *stranger; /* a test that this run does not have */
  /* Some lane passed or hung. The lanes that hung will do so again, but with none beside them that
   * finishes, and must still fail. */
  bool limit_fails;
  bool any_unfinished;
  const char *gaps;
} listing;

static void take_listed(void *context, const report_lane *listed, uint32_t output_limbs) {
  (void)output_limbs;
  listing *list = context;
  const taro_lane *lane = &listed->lane;
  list->limit_fails |= lane->verdict == TARO_PASS || (lane->verdict == TARO_LIMIT && lane->message);
  list->any_unfinished |= listed->unfinished != NULL;
  if (list->failed_only && !lane->message)
    return;
  lane_span *span = shget(list->by_name, lane->test);
  if (span) {
    arrput(span->seeds, lane->seed);
    span->count++;
  } else if (!list->stranger) {
    list->stranger = arena_strdup(&list->arena, lane->test);
  }
}

static bool read_listing(taro_sim *sim, const setting *s, listing *list, taro_error *error) {
  report_taker taker = {.whole = list->failed_only, .take_lane = take_listed, .context = list};
  report r;
  if (!report_read(&list->arena, s->value, &taker, &r, error))
    return false;
  if (list->failed_only && list->any_unfinished && r.shards > 1 && r.limit_rule != LIMIT_SETTLED &&
      !options_find(sim->options, OPTION_ALLOW_LIMIT)) {
    error_set(error, TARO_BAD_INPUT,
              "this is one shard of %" PRIu64 ", and only their merge tells whether its lanes that "
              "reached --cycles failed: give the merged results, or --allow-limit",
              r.shards);
    return setting_blame(s, error);
  }
  /* A failure that has turned into a hang is not mended. */
  list->limit_fails |= list->failed_only && sim->hangs.can_finish;
  if (r.cut)
    list->gaps = arena_printf(&sim->arena, "%s is incomplete (%s)", s->value, r.cut);
  if (!list->stranger || options_find(sim->options, OPTION_TEST))
    return true;
  error_set(error, TARO_BAD_INPUT, "this run has no test named '%s'", list->stranger);
  return setting_blame(s, error);
}

static bool keep_listed(taro_sim *sim, lane_span *spans, listing *list, taro_error *error) {
  const setting *rerun = options_find(sim->options, OPTION_RERUN_FAILED);
  const setting *only = options_find(sim->options, OPTION_ONLY);
  if (!rerun && !only)
    return true;
  if (rerun && only)
    return error_set(error, TARO_BAD_INPUT,
                     "--rerun-failed and --only each choose the lanes: give one");
  list->failed_only = rerun != NULL;
  array_each (span, spans) {
    shput(list->by_name, span->test->name, span);
    arrfree(span->seeds);
    span->count = 0;
  }
  bool ok = read_listing(sim, rerun ?: only, list, error);
  shfree(list->by_name);
  arena_free(&list->arena);
  return ok;
}

static digest digest_spans(const lane_span *spans) {
  digest sum = {0};
  array_each (span, spans) {
    uint64_t numbers[] = {span->count, span->seeds ? 0 : span->first_seed, span->limit,
                          span->test->allow_limit};
    digest_add(&sum, span->test->name);
    digest_add_bytes(&sum, numbers, sizeof numbers);
    digest_add_bytes(&sum, span->seeds, arrlenu(span->seeds) * sizeof *span->seeds);
  }
  return sum;
}

/* A shard has as many lanes of each test as if lanes were dealt out in turn, but has them side by
 * side. So each gets a like mix of tests, and merging need only put the shards in order. */
static void keep_shard(lane_span *spans, uint64_t shard, uint64_t shards) {
  uint64_t turn = 0; /* the shard that would be dealt the test's first lane */
  array_each (span, spans) {
    uint64_t each = span->count / shards;
    uint64_t spare = span->count % shards;
    uint64_t wrapped = turn + spare > shards ? turn + spare - shards : 0;
    uint64_t after_turn = shard > turn ? shard - turn : 0;
    uint64_t before = each * shard + (wrapped < shard ? wrapped : shard) +
                      (after_turn < spare ? after_turn : spare);
    span->count = each + ((shard + shards - turn) % shards < spare);
    span->first_seed += before;
    if (span->seeds && before)
      arrdeln(span->seeds, 0, before);
    turn = (turn + spare) % shards;
  }
}

static void drop_empty(lane_span *spans) {
  size_t kept = 0;
  array_each (span, spans) {
    if (span->count)
      spans[kept++] = *span;
    else
      arrfree(span->seeds);
  }
  stbds_header(spans)->length = kept;
}

static bool keeps_all(const taro_sim *sim, const taro_run *run) {
  const taro_options *options = sim->options;
  return !run->summary_only || sim->init == INIT_RANDOM || options_list_tests(options) ||
         options_find(options, OPTION_WAVE_SEEDS) || options_find(options, OPTION_STIMULUS_CHECK) ||
         options_name_reports(options);
}

taro_results *selection_plan(taro_sim *sim, const taro_run *run, taro_error *error) {
  if (run->lanes && array_count(sim->tests) > 1) {
    error_set(error, TARO_BAD_INPUT, "a list of tests has its own lanes and seeds");
    return NULL;
  }
  lane_span *spans = NULL;
  listing list = {0};
  array_each (t, sim->tests)
    arrput(spans, make_span(t, run));
  if (!spans || !check_ending(sim, run, error) || !keep_listed(sim, spans, &list, error)) {
    results_free_spans(spans);
    return NULL;
  }
  digest whole = digest_spans(spans);
  uint64_t shard;
  uint64_t shards = options_shard(sim->options, &shard);
  keep_shard(spans, shard, shards);
  drop_empty(spans);
  taro_results *results =
      results_create(spans, window_output_rows(sim->netlist), keeps_all(sim, run), error);
  if (!results)
    return NULL;
  results->all_shards = whole;
  results->limit_fails = list.limit_fails;
  results->summary.gaps = list.gaps;
  return results;
}

const char *selection_hash(arena *a, const taro_sim *sim, const taro_results *results,
                           const char *design_hash) {
  digest sum = results->all_shards;
  digest_add(&sum, taro_version());
  digest_add(&sum, design_hash);
  digest_add(&sum, report_rule_name(sim->hangs.rule) ?: "");
  array_each (word, sim->option_words)
    digest_add(&sum, *word);
  array_each (t, sim->tests) {
    test_digest(t, false, &sum);
    digest_add(&sum, fingerprint_of(a, t->recording) ?: "");
    digest_add_bytes(&sum, &t->files_read, sizeof t->files_read);
  }
  digest_add(&sum, fingerprint_of(a, options_text(sim->options, OPTION_TESTBENCH)) ?: "");
  array_each (s, sim->options->settings)
    if (s->id == OPTION_TESTBENCH_ARG || s->id == OPTION_STIMULUS_CHECK ||
        s->id == OPTION_STIMULUS_DATA)
      digest_add(&sum, setting_word(a, s));
  return digest_text(a, &sum);
}
