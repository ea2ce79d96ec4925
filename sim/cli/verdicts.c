#include "sim/cli/verdicts.h"

#include <inttypes.h>
#include <string.h>

enum { TESTS_SHOWN = 40, TESTS_NAMED = 5, LINES_SHOWN = 5, NAME_COLUMNS = 40 };

static void print_text(const char *text) {
  taro_print_text(stderr, text, strlen(text));
}

void verdicts_print_lane(const taro_lane *lane, bool with_test) {
  if (with_test) {
    fputs("test ", stderr);
    print_text(lane->test);
    fputs(", ", stderr);
  }
  fprintf(stderr, "seed %" PRIu64, lane->seed);
}

static uint64_t count_lanes(const uint64_t verdicts[3]) {
  return verdicts[TARO_PASS] + verdicts[TARO_FAIL] + verdicts[TARO_LIMIT];
}

static void print_test(const taro_test_summary *test, size_t columns) {
  size_t length = strlen(test->name);
  fputs(test->failed ? "  FAILED  " : "  ok      ", stderr);
  print_text(test->name);
  fprintf(stderr, "%*s  %" PRIu64 " pass, %" PRIu64 " fail, %" PRIu64 " limit\n",
          length < columns ? (int)(columns - length) : 0, "", test->verdicts[TARO_PASS],
          test->verdicts[TARO_FAIL], test->verdicts[TARO_LIMIT]);
}

void verdicts_print_tests(const taro_test_summary *tests, size_t count, bool all) {
  size_t failed = 0;
  size_t columns = 0;
  for (size_t i = 0; i < count; i++) {
    size_t length = strlen(tests[i].name);
    failed += tests[i].failed > 0;
    columns = length > columns && length <= NAME_COLUMNS ? length : columns;
  }
  fprintf(stderr, "%zu test%s: %zu ok, %zu failed\n", count, plural(count, "s"), count - failed,
          failed);
  size_t shown = 0;
  for (size_t i = 0; i < 2 * count; i++) {
    const taro_test_summary *test = &tests[i % count];
    if (i < count ? test->failed : !test->failed && (all || shown < TESTS_SHOWN)) {
      print_test(test, columns);
      shown++;
    }
  }
  if (shown < count)
    fprintf(stderr, "  and %zu more without a failure, which --verbose lists\n", count - shown);
}

static void print_of_test(const taro_test_summary *test, bool with_test) {
  fputs(with_test ? " of test " : "", stderr);
  print_text(with_test ? test->name : "");
}

void verdicts_print_sameness(const taro_test_summary *tests, size_t count, bool with_test) {
  size_t same = 0;
  for (const taro_test_summary *test = tests; test < tests + count; test++) {
    if (!test->one_signature || same++ >= TESTS_NAMED)
      continue;
    fprintf(stderr, "warning: all %" PRIu64 " seeds", count_lanes(test->verdicts));
    print_of_test(test, with_test);
    fputs(" gave one signature, so the seed changed no output, text or length\n", stderr);
  }
  if (same > TESTS_NAMED)
    fprintf(stderr, "warning: so did the seeds of %zu more test%s\n", same - TESTS_NAMED,
            plural(same - TESTS_NAMED, "s"));
}

void verdicts_print_hung(const taro_test_summary *tests, size_t count, bool with_test) {
  for (const taro_test_summary *test = tests; test < tests + count; test++) {
    const taro_seeds *hung = &test->hung;
    if (!hung->count)
      continue;
    fprintf(stderr, "HUNG: %" PRIu64 " lane%s", hung->count, plural(hung->count, "s"));
    print_of_test(test, with_test);
    fprintf(stderr, ", seed%s", plural(hung->count, "s"));
    for (uint64_t i = 0; i < hung->count && i < TARO_SEEDS_NAMED; i++)
      fprintf(stderr, "%s %" PRIu64, i ? "," : "", hung->lowest[i]);
    fputs(hung->count > TARO_SEEDS_NAMED ? ", and more that --results lists\n" : "\n", stderr);
  }
}

void verdicts_print_counts(const uint64_t verdicts[3]) {
  uint64_t lanes = count_lanes(verdicts);
  fprintf(stderr, "%" PRIu64 " lane%s: %" PRIu64 " pass, %" PRIu64 " fail, %" PRIu64 " limit\n",
          lanes, plural(lanes, "s"), verdicts[TARO_PASS], verdicts[TARO_FAIL],
          verdicts[TARO_LIMIT]);
}

void verdicts_print_coverage(const taro_coverage totals[TARO_COVER_KINDS]) {
  bool any = false;
  for (int kind = 0; kind < TARO_COVER_KINDS; kind++) {
    if (totals[kind].points)
      fprintf(stderr, "%s%s %" PRIu64 "/%" PRIu64,
              any ? ", " : "coverage: ", taro_cover_kind_name(kind), totals[kind].hit,
              totals[kind].points);
    any |= totals[kind].points > 0;
  }
  if (any)
    fputc('\n', stderr);
}

void verdicts_print_cause(const taro_cause *cause, bool with_test) {
  const taro_lane *lane = &cause->earliest;
  fputs("FAIL ", stderr);
  verdicts_print_lane(lane, with_test);
  fprintf(stderr, ", after %" PRIu64 " cycle%s: ", lane->cycles, plural(lane->cycles, "s"));
  print_text(lane->message);
  fputc('\n', stderr);
  if (cause->count > 1)
    fprintf(stderr, "  lanes      the earliest of %" PRIu64 " with this cause\n", cause->count);
}

void verdicts_print_last_lines(const taro_lane *lane) {
  if (!lane->tail)
    return;
  const char *end = lane->tail + strlen(lane->tail);
  while (end > lane->tail && end[-1] == '\n')
    end--;
  const char *start = end;
  for (int lines = 1; start > lane->tail && (start[-1] != '\n' || lines++ < LINES_SHOWN);)
    start--;
  for (const char *label = "last lines"; start < end; label = "") {
    size_t length = strcspn(start, "\n");
    fprintf(stderr, "  %-10s | ", label);
    taro_print_text(stderr, start, length);
    fputc('\n', stderr);
    start += length + 1;
  }
}

void verdicts_print_unshown(size_t shown, size_t cause_count) {
  if (cause_count > shown)
    fprintf(stderr, "and %zu more cause%s, which --results lists\n", cause_count - shown,
            plural(cause_count - shown, "s"));
}
