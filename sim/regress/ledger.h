/* The account of a run as it goes: its counts, the causes of its failures, and its coverage.
 *
 * Batches hand in the lanes that they have closed. A thread of the ledger's own writes those to the
 * journal, from which a later run can go on, and reports the progress. */
#ifndef TARO_REGRESS_LEDGER_H
#define TARO_REGRESS_LEDGER_H

#include "sim/regress/journal.h"
#include "sim/regress/regression.h"
#include "sim/regress/report/cover_sum.h"

typedef struct {
  regression *of;
  taro_results *results; /* the regression's */
  arena arena;
  const char *design_hash, *run_hash; /* NULL unless there are reports or a journal */
  const char *made_folder;            /* for the journal alone */
  bool has_coverage;                  /* an earlier run's file and cover set still stand */
  bool has_results;                   /* so does its results.json */
  uint64_t earlier_failures;          /* among the lanes that were resumed */
  cover_plan spread;                  /* of `cover`, if the design has rooms: see cover_spread.h */
  report_file *libraries;             /* stb_ds: of a C testbench, and of the C code */
  double planned_cycles;              /* of the lanes that are to run, if all reach their limits */

  /* This guards what follows, and the tally of the results. */
  pthread_mutex_t lock;
  pthread_cond_t wakes;
  uint64_t window_cycles;
  uint64_t *unwritten; /* stb_ds: indexes of lanes */
  cover_sum cover;     /* has no plan if there is no coverage */
  bool closing;

  /* The thread's, while it runs. */
  pthread_t thread;
  bool has_thread;
  journal journal;
  bool has_verdicts;       /* in the journal */
  uint32_t written_offers; /* of cover.lanes */
  uint32_t written_reads;  /* of data_files.reads */
  bool broken;
  taro_error error;
} ledger;

/* Takes up an earlier run, if the options say so. Set-up must have run. Call
 * ledger_close even if this fails. */
bool ledger_open(ledger *l, regression *of, taro_error *error);
bool ledger_start(ledger *l, taro_error *error);

/* Adds the ledger's sink. It must follow that of the results, from which the journal is written. */
void ledger_attach(ledger *l, lane_run *run);

static inline bool ledger_limit_fails(const ledger *l) {
  bool any_passed = l->results->limit_fails || l->results->tally.verdicts[TARO_PASS];
  return hang_limit_fails(l->of->bound->limit_rule, any_passed, l->of->settings->junit);
}

/* How many lanes count as failed so far. It needs the lock while batches run. */
static inline uint64_t ledger_count_failed(const ledger *l) {
  const tally *t = &l->results->tally;
  return t->failed + (t->unfinished.count && ledger_limit_fails(l) ? t->unfinished.count : 0);
}

/* Once the batches have ended: writes the last verdicts, and completes the summary. */
bool ledger_stop(ledger *l, taro_error *error);

/* Removes the journal if the run is `done`, or if it holds nothing. */
void ledger_close(ledger *l, bool done);

/* ---- resume.c ---- */

bool resume_open(ledger *l, taro_error *error);

/* Appends the unwritten lanes to the journal. */
bool resume_save(ledger *l, taro_error *error);

/* Under --keep failed: these lanes, an stb_ds array of indexes, now have their files. */
bool resume_note_files(ledger *l, const uint64_t *indexes, taro_error *error);

#endif
