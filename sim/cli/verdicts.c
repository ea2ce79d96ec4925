#include "sim/cli/verdicts.h"

#include <inttypes.h>

void verdicts_print_text(const char *text) {
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    fprintf(stderr, *at < ' ' || *at == 0x7f ? "\\x%02x" : "%c", *at);
}

void verdicts_print_lane(const taro_lane *lane, bool with_test) {
  if (with_test) {
    fputs("test ", stderr);
    verdicts_print_text(lane->test);
    fputs(", ", stderr);
  }
  fprintf(stderr, "seed %" PRIu64, lane->seed);
}

void verdicts_print_counts(const uint64_t verdicts[3]) {
  uint64_t lanes = verdicts[TARO_PASS] + verdicts[TARO_FAIL] + verdicts[TARO_LIMIT];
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
  verdicts_print_text(lane->message);
  fputc('\n', stderr);
  if (cause->count > 1)
    fprintf(stderr, "  lanes      the earliest of %" PRIu64 " with this cause\n", cause->count);
}

void verdicts_print_unshown(size_t shown, size_t cause_count) {
  if (cause_count > shown)
    fprintf(stderr, "and %zu more cause%s, which --results lists\n", cause_count - shown,
            plural(cause_count - shown, "s"));
}
