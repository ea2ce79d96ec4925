/* What the printed summaries of faults and of mutants share. */
#ifndef TARO_CAMPAIGN_REPORT_SUMMARY_H
#define TARO_CAMPAIGN_REPORT_SUMMARY_H

#include "sim/campaign/report/sums.h"

typedef struct {
  const taro_findings *findings;
  bool verbose;
  FILE *stream;
  arena arena;
} summary;

static inline const char *summary_plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static inline void summary_put_text(const summary *s, const char *text) {
  taro_print_text(s->stream, text, strlen(text));
}

/* Such as "12.50%". Only all is 100.00%, and only none is 0.00%. `whole` must not be 0. */
const char *summary_percent(summary *s, share of);
/* The same, and of a sample its interval. */
const char *summary_estimate(summary *s, share of);

/* The first line, such as "3 faults: 1 detected, 2 hung", and one on the sample if it is one. */
void summary_put_counts(const summary *s, const char *const *names, const uint64_t *counts,
                        int kinds);

/* A line with a label, the program, `command` unless it is NULL, and then the first `words` of the
 * replay's that follow the program. The caller ends the line. */
void summary_open_command(const summary *s, const char *label, const char *command, size_t words);
/* The lines that run a reference's lane with one more option, here and in Verilator. */
void summary_put_replays(summary *s, uint32_t reference, const char *option, const char *value);

void faults_print(summary *s);
void mutants_print(summary *s);

#endif
