/* The figures that the summary, the results file and the page all give. */
#ifndef TARO_CAMPAIGN_REPORT_SUMS_H
#define TARO_CAMPAIGN_REPORT_SUMS_H

#include "sim/campaign/report/findings.h"

typedef struct {
  uint64_t part, whole;
} share;

/* Its 95% Wilson interval, as two fractions. `whole` must not be 0. */
void share_interval(share s, double bounds[2]);

static inline bool findings_are_sampled(const taro_findings *f) {
  return f->sampled < f->population;
}

/* Lanes end in no random order, so those of a campaign that was cut are no sample. */
static inline bool findings_have_intervals(const taro_findings *f) {
  return findings_are_sampled(f) && !f->cut;
}

typedef struct {
  uint64_t faults;
  uint64_t classes[FAULT_CLASSES];
  uint64_t iso[2][2]; /* by whether they are observed, and then diagnosed */
} fault_counts;

static inline share faults_vulnerability(const fault_counts *c) {
  return (share){c->classes[FAULT_SILENT] + c->classes[FAULT_HUNG], c->faults};
}

static inline share faults_diagnostic_coverage(const fault_counts *c) {
  return (share){c->iso[true][true], c->iso[true][true] + c->iso[true][false]};
}

typedef struct {
  const char *key; /* its path */
  uint32_t parent; /* an earlier instance, or NO_INDEX */
  fault_counts own, with_children;
} instance_sum;

typedef struct {
  const char *path;
  uint32_t instance;
  fault_counts counts;
} site_sum;

typedef struct {
  arena arena;
  fault_counts all;
  instance_sum *instances; /* an stb_ds string map */
  site_sum *sites;         /* one for each of the findings' */
  /* The cycles from a fault to its detection, by nearest rank. */
  struct {
    uint64_t count, median, p95, most;
  } delay;
} fault_sums;

fault_sums fault_sums_make(const taro_findings *f);
void fault_sums_free(fault_sums *sums);

typedef struct {
  uint64_t mutants;
  uint64_t statuses[MUTANT_STATUSES];
} mutant_counts;

static inline share mutants_score(const mutant_counts *c) {
  return (share){c->statuses[MUTANT_KILLED] + c->statuses[MUTANT_TIMEOUT], c->mutants};
}

typedef struct {
  const source_text *source;
  mutant_counts counts;
  const mutant_finding **mutants; /* stb_ds, by their places in the file */
} file_sum;

typedef struct {
  mutant_counts all;
  file_sum *files; /* stb_ds, by path, so that their order does not depend on the shards */
} mutant_sums;

mutant_sums mutant_sums_make(const taro_findings *f);
void mutant_sums_free(mutant_sums *sums);

#endif
