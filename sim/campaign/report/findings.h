/* Findings: what a campaign, or a merge of its shards, has learnt. They hold all that a report
 * needs, so no report looks at a design. Cycles count from 0. */
#ifndef TARO_CAMPAIGN_REPORT_FINDINGS_H
#define TARO_CAMPAIGN_REPORT_FINDINGS_H

#include "sim/base/error.h"
#include "sim/netlist/variation/fault.h"
#include "sim/netlist/variation/mutant.h"
#include "taro/campaign.h"

#define NEVER UINT64_MAX

/* A lane without a fault or a mutant. */
typedef struct {
  const char *test;
  uint64_t seed;
  uint64_t cycles; /* that it ran */
  uint64_t limit;  /* at which a lane beside it has hung */
} reference_summary;

typedef enum { FAULT_DETECTED, FAULT_HUNG, FAULT_SILENT, FAULT_MASKED, FAULT_CLASSES } fault_class;

typedef struct {
  uint64_t position; /* among the faults of all shards */
  fault fault;
  uint32_t reference;
  fault_class class;
  uint64_t observed_at, detected_at; /* either may be NEVER */
} fault_finding;

typedef enum {
  MUTANT_KILLED,
  MUTANT_TIMEOUT,
  MUTANT_SURVIVED,
  MUTANT_NO_COVERAGE,
  MUTANT_STATUSES
} mutant_status;

/* How far a survivor's effect got, in any test. */
typedef enum {
  SPREAD_NONE,   /* no signal ever differed from the reference's */
  SPREAD_SIGNAL, /* one did, but no output and no printed text */
  SPREAD_OUTPUT,
} mutant_spread;

typedef struct {
  mutant mutant;
  mutant_status status;
  mutant_spread spread;
  uint32_t *reached_by; /* stb_ds: the references that execute its statement */
  /* The first reference under whose test and seed it failed, or else hung; of a survivor, the first
   * that has its `spread`. NO_INDEX for none. */
  uint32_t reference;
  uint64_t cycle;      /* in which it failed, or in which that spread was first seen; or NEVER */
  const char *message; /* of the failure; may be NULL */
} mutant_finding;

typedef struct {
  const char *path, *text;
} source_text;

/* Arrays are stb_ds arrays, and strings lie in the arena. */
struct taro_findings {
  arena arena;
  bool of_mutants;
  const char *top, *backend;
  const char *run_hash; /* of all that decides the findings, whatever the shard */
  uint64_t shard, shards;
  uint64_t population; /* of faults or mutants, before any sample is taken */
  uint64_t planned;    /* of those, for this shard */
  uint64_t sampled;    /* for all shards */
  const char *cut;     /* why some of the planned have no finding, or NULL */
  double seconds;
  uint64_t lane_cycles; /* that were simulated */
  /* The words of a replay, from the program's name to the run's last option, without --test,
   * --seed, --lanes, --cycles, --fault and --mutant. The first `design_words` after the name are
   * the design's. */
  const char **replay_words;
  uint32_t design_words;
  bool lists_tests; /* so a replay needs --test */
  bool compares;    /* `compare` can run it too */
  reference_summary *references;

  fault_site *sites;
  fault_finding *faults; /* by rising position */

  source_text *sources;    /* each file that has a mutant */
  mutant_finding *mutants; /* by rising id */

  taro_findings **parts; /* of a merge: what it has read, whose strings it goes on using */
};

/* As the results file has them. */
extern const char *const site_kind_names[SITE_WIRE + 1];
extern const char *const fault_class_names[FAULT_CLASSES];
extern const char *const mutant_status_names[MUTANT_STATUSES];
extern const char *const spread_names[SPREAD_OUTPUT + 1];

taro_findings *findings_create(void);

static inline const char *findings_noun(const taro_findings *f) {
  return f->of_mutants ? "mutants" : "faults";
}

static inline size_t findings_count(const taro_findings *f) {
  return f->of_mutants ? arrlenu(f->mutants) : arrlenu(f->faults);
}

/* Puts the faults and the mutants in their order. Fails if one comes twice. */
bool findings_sort(taro_findings *f, taro_error *error);

/* Such as "top.cpu.pc". */
const char *findings_site_path(arena *a, const fault_site *site);

/* Text that is the same only for the same test and seed. */
const char *findings_reference_key(arena *a, const char *test, uint64_t seed);

/* Of a survivor, such as "no cycle ended with a changed signal". */
const char *findings_describe_spread(arena *a, const mutant_finding *m);

/* Each replaces an older file only once it is whole. A NULL path writes nothing. */
bool findings_write_json(const taro_findings *f, const char *path, taro_error *error);
bool findings_write_html(const taro_findings *f, const char *path, taro_error *error);

/* Gives back what findings_write_json was given, with these exceptions: a byte that is no part of
 * valid UTF-8 has become a Latin-1 character, and only a survivor keeps its `spread`. */
taro_findings *findings_read(const char *path, taro_error *error);

#endif
