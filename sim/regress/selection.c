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

static bool check_ending(const bound_design *bound, const taro_run *run, taro_error *error) {
  array_each (t, run->cycles || bound->has_stamps ? NULL : bound->tests) {
    if (t->cycles || t->conditions)
      continue;
    if (bound_can_end(bound))
      return true;
    error_set(error, TARO_BAD_INPUT,
              "the design never calls $finish, so say when to stop, with --cycles N");
    return test_blame(t, error);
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

static bool read_listing(const regression *of, const setting *s, listing *list, taro_error *error) {
  report_taker taker = {.whole = list->failed_only, .take_lane = take_listed, .context = list};
  report r;
  if (!report_read(&list->arena, s->value, &taker, &r, error))
    return false;
  if (list->failed_only && list->any_unfinished && r.shards > 1 && r.limit_rule != LIMIT_SETTLED &&
      !of->settings->allow_limit) {
    error_set(error, TARO_BAD_INPUT,
              "this is one shard of %" PRIu64 ", and only their merge tells whether its lanes that "
              "reached --cycles failed: give the merged results, or --allow-limit",
              r.shards);
    return setting_blame(s, error);
  }
  /* A failure that has turned into a hang is not mended. */
  list->limit_fails |= list->failed_only && of->bound->can_finish;
  if (r.cut)
    list->gaps = arena_printf(&of->notes->arena, "%s is incomplete (%s)", s->value, r.cut);
  if (!list->stranger || of->settings->test_globs)
    return true;
  error_set(error, TARO_BAD_INPUT, "this run has no test named '%s'", list->stranger);
  return setting_blame(s, error);
}

static bool keep_listed(const regression *of, lane_span *spans, listing *list, taro_error *error) {
  const setting *rerun = of->settings->rerun_failed;
  const setting *only = of->settings->only;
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
  bool ok = read_listing(of, rerun ?: only, list, error);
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
  uint64_t next_shard = 0; /* the shard that would be dealt the test's first lane */
  array_each (span, spans) {
    uint64_t each = span->count / shards;
    uint64_t spare = span->count % shards;
    uint64_t wrapped = next_shard + spare > shards ? next_shard + spare - shards : 0;
    uint64_t after_next = shard > next_shard ? shard - next_shard : 0;
    uint64_t before = each * shard + (wrapped < shard ? wrapped : shard) +
                      (after_next < spare ? after_next : spare);
    span->count = each + ((shard + shards - next_shard) % shards < spare);
    span->first_seed += before;
    if (span->seeds && before)
      arrdeln(span->seeds, 0, before);
    next_shard = (next_shard + spare) % shards;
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

static bool keeps_all(const regression *r) {
  const run_settings *s = r->settings;
  return !r->run->summary_only || s->init == INIT_RANDOM || s->lists_tests || s->wave_seeds ||
         s->checks_recording || s->names_reports || (s->keeps_only_failed && r->bound->host.writes);
}

bool selection_plan(regression *r, taro_error *error) {
  if (r->run->lanes && array_count(r->bound->tests) > 1)
    return error_set(error, TARO_BAD_INPUT, "a list of tests has its own lanes and seeds");
  lane_span *spans = NULL;
  listing list = {0};
  array_each (t, r->bound->tests)
    arrput(spans, make_span(t, r->run));
  if (!spans || !check_ending(r->bound, r->run, error) || !keep_listed(r, spans, &list, error)) {
    results_free_spans(spans);
    return false;
  }
  digest whole = digest_spans(spans);
  keep_shard(spans, r->settings->shard, r->settings->shards);
  drop_empty(spans);
  r->results = results_create(spans, window_output_rows(r->bound->netlist), keeps_all(r), error);
  if (!r->results)
    return false;
  r->results->all_shards = whole;
  r->results->limit_fails = list.limit_fails;
  r->results->summary.gaps = list.gaps;
  return true;
}

const char *selection_hash(arena *a, const regression *r, const char *design_hash,
                           const char *code_hash) {
  digest sum = r->results->all_shards;
  digest_add(&sum, taro_version());
  digest_add(&sum, design_hash);
  digest_add(&sum, report_rule_name(r->bound->limit_rule) ?: "");
  array_each (s, r->settings->all)
    if (taro_option_at(s->id)->group & (TARO_OPTIONS_STIMULUS | TARO_OPTIONS_VARIATION) &&
        s->id != OPTION_LANES && s->id != OPTION_SEED)
      digest_add(&sum, setting_word(a, s));
  array_each (t, r->bound->tests) {
    test_digest(t, false, &sum);
    digest_add(&sum, fingerprint_of(a, t->recording) ?: "");
    digest_add_bytes(&sum, &procedures_shared(r->prepared, t)->files_read, sizeof(digest));
  }
  digest_add(&sum, fingerprint_of(a, r->settings->testbench) ?: "");
  if (code_hash)
    digest_add(&sum, code_hash);
  array_each (s, r->settings->all)
    if (s->id == OPTION_TESTBENCH_ARG || s->id == OPTION_STIMULUS_CHECK ||
        s->id == OPTION_STIMULUS_DATA)
      digest_add(&sum, setting_word(a, s));
  return digest_text(a, &sum);
}
