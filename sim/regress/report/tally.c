#include "sim/regress/report/tally.h"

static uint64_t count_named(const taro_seeds *seeds) {
  return seeds->count < TARO_SEEDS_NAMED ? seeds->count : TARO_SEEDS_NAMED;
}

static void add_seed(taro_seeds *seeds, uint64_t seed) {
  uint64_t at = count_named(seeds);
  for (; at > 0 && seeds->lowest[at - 1] > seed; at--)
    if (at < TARO_SEEDS_NAMED)
      seeds->lowest[at] = seeds->lowest[at - 1];
  if (at < TARO_SEEDS_NAMED)
    seeds->lowest[at] = seed;
  seeds->count++;
}

static void join_seeds(taro_seeds *seeds, const taro_seeds *more) {
  for (uint64_t i = 0; i < count_named(more); i++)
    add_seed(seeds, more->lowest[i]);
  seeds->count += more->count - count_named(more);
}

static void count_lane(test_tally *t, taro_cause *unfinished, uint64_t index,
                       const report_lane *counted) {
  const taro_lane *lane = &counted->lane;
  t->differs |= t->summary.name && t->signature != lane->signature;
  t->signature = lane->signature;
  t->summary.name = lane->test;
  t->summary.verdicts[lane->verdict]++;
  t->summary.failed += lane->message != NULL;
  if (hang_is_cause(lane->verdict, lane->message))
    add_seed(&t->summary.hung, lane->seed);
  if (!counted->unfinished)
    return;
  taro_cause one = {1, index, .earliest = *lane};
  one.earliest.message = counted->unfinished;
  cause_join(unfinished, &one);
  add_seed(&t->unfinished, lane->seed);
}

static test_tally *test_at(tally *t, uint32_t test_index) {
  while (array_count(t->tests) <= test_index)
    arrput(t->tests, (test_tally){0});
  return &t->tests[test_index];
}

void tally_add(tally *t, uint32_t test_index, uint64_t index, const report_lane *lane) {
  count_lane(test_at(t, test_index), &t->unfinished, index, lane);
  t->verdicts[lane->lane.verdict]++;
  if (!lane->lane.message)
    return;
  t->failed++;
  causes_add(&t->causes, &(taro_cause){1, index, .earliest = lane->lane});
}

void tally_part_add(tally_part *part, uint32_t test_index, uint64_t index,
                    const report_lane *lane) {
  if (!arrlenu(part->tests) || arrlast(part->tests).test_index != test_index)
    arrput(part->tests, (test_tally){.test_index = test_index});
  count_lane(&arrlast(part->tests), &part->unfinished, index, lane);
}

void tally_take(tally *t, tally_part *part) {
  array_each (more, part->tests) {
    test_tally *sum = test_at(t, more->test_index);
    sum->differs |= more->differs || (sum->summary.name && sum->signature != more->signature);
    sum->signature = more->signature;
    sum->summary.name = more->summary.name;
    for (int verdict = TARO_LIMIT; verdict <= TARO_FAIL; verdict++) {
      sum->summary.verdicts[verdict] += more->summary.verdicts[verdict];
      t->verdicts[verdict] += more->summary.verdicts[verdict];
    }
    join_seeds(&sum->unfinished, &more->unfinished);
  }
  cause_join(&t->unfinished, &part->unfinished);
  array_clear(part->tests);
  cause_free(&part->unfinished);
}

void tally_part_free(tally_part *part) {
  arrfree(part->tests);
  cause_free(&part->unfinished);
}

void tally_close(tally *t, bool limit_fails) {
  if (limit_fails && t->unfinished.count) {
    t->failed += t->unfinished.count;
    causes_add(&t->causes, &t->unfinished);
  }
  t->listed = causes_list(&t->causes);
  array_each (each, t->tests) {
    taro_test_summary summary = each->summary;
    const uint64_t *verdicts = summary.verdicts;
    if (limit_fails) {
      summary.failed += each->unfinished.count;
      join_seeds(&summary.hung, &each->unfinished);
    }
    summary.one_signature =
        !each->differs && verdicts[TARO_LIMIT] + verdicts[TARO_PASS] + verdicts[TARO_FAIL] > 1;
    if (summary.name)
      arrput(t->summaries, summary);
  }
}

void tally_free(tally *t) {
  arrfree(t->tests);
  causes_free(&t->causes);
  cause_free(&t->unfinished);
  arrfree(t->listed);
  arrfree(t->summaries);
  *t = (tally){0};
}
