/* A campaign runs **trials**: lanes with one fault or mutant, each beside a **reference**, the lane
 * of the same test and seed without it.
 *
 * 1. references.c runs the references in a simulation of their own, for their traces and text.
 * 2. faults.c or mutants.c lists the trials.
 * 3. trials.c runs those. Each reference that has any also runs as a trial, its **control**, and
 *    must show no difference. For flips it goes first, and leaves checkpoints.
 * 4. faults.c or mutants.c turns the outcomes into findings. */
#ifndef TARO_CAMPAIGN_CAMPAIGN_H
#define TARO_CAMPAIGN_CAMPAIGN_H

#include "sim/campaign/report/findings.h"
#include "sim/regress/journal.h"
#include "sim/run/simulation.h"

/* Of one shard, and of all references together. */
enum { MOST_TRIALS = 1 << 26, MOST_REFERENCE_CYCLES = 1 << 25 };

/* A control at the end of one of its windows. */
typedef struct {
  uint64_t digest, text_hash, text_size;
  bool is_taken, is_wanted; /* the second is for its copy */
  lane_copy *copy;
  transcript *transcript; /* from malloc, beside a copy */
} checkpoint;

/* Arrays are stb_ds arrays. */
typedef struct {
  uint32_t test;
  uint64_t seed, cycles;
  uint64_t limit; /* of its trials */
  bool has_passed;
  char *text;
  /* It has a sample for each cycle, and one more if it ended within a cycle. */
  uint64_t *samples[MONITOR_COUNT]; /* until they have moved to the monitors' traces */
  uint32_t first_sample, sample_count;
  uint32_t alarm;          /* as in monitor_probes, of its latest sample */
  bool *reaches;           /* each of design.mutants */
  checkpoint *checkpoints; /* by the number of windows before it */
} reference;

typedef struct {
  uint32_t reference;
  uint32_t subject; /* the fault or mutant, among the findings; NO_INDEX for a control */
  uint32_t limbs[LIMB_TRACE];
} trial;

typedef enum { OUTCOME_OPEN, OUTCOME_ENDED, OUTCOME_FAILED, OUTCOME_HUNG } outcome_kind;

/* Each cycle is the first in which that happened, or NEVER. */
typedef struct {
  outcome_kind kind;
  uint64_t differs[MONITOR_COUNT]; /* the outer one includes the text */
  uint64_t alarm, failure;
  char *message; /* from malloc: of a mutant's failure; else NULL */
} outcome;

typedef struct {
  const taro_campaign *request;
  const taro_options *options;
  run_settings settings;
  bool of_mutants, flips;
  bool is_restarted; /* with more room, which a reference has needed */
  varied_design varied;
  run_cut cut;
  taro_findings *findings;

  taro_options *own_options[2]; /* of the two simulations */
  taro_sim *reference_sim, *sim;
  reference *references; /* these three are stb_ds arrays */
  trial *trials;
  outcome *outcomes; /* of each trial; written under the account's lock */
  uint32_t *killers; /* of each mutant: the first reference that is known to kill it; likewise */
  uint32_t window;   /* the cycles between checkpoints; 0 if there are none */
  uint32_t copy_spacing; /* in windows */

  outgrowth outgrown;     /* of the references, or else of the trials that ran last */
  design *grown;          /* these two are what `sim` runs once trials have outgrown a room */
  varied_design roomier;  /* it has no monitors and no alarms of its own */
  const char *lacks_room; /* why trials that have are left open; may be NULL */
} campaign;

/* Of the design that `v` has chosen, but for the references of faults, which run its plain one. */
taro_sim *campaign_create_sim(campaign *c, const varied_design *v, variation_purpose purpose,
                              taro_error *error);

/* The last checkpoint before a flip that may have a copy. */
static inline checkpoint *trial_checkpoint(const campaign *c, const trial *t) {
  uint32_t index = t->limbs[LIMB_WHEN] / c->window / c->copy_spacing * c->copy_spacing;
  return &c->references[t->reference].checkpoints[index];
}

/* The checkpoint from which the trial starts, or NULL for time zero. */
static inline const checkpoint *trial_start(const campaign *c, const trial *t) {
  return c->window && t->subject != NO_INDEX && trial_checkpoint(c, t)->copy
             ? trial_checkpoint(c, t)
             : NULL;
}

/* ---- observed.c ---- */

/* Gives the variation its monitors and alarms, as they are named in that netlist. */
bool observed_choose(campaign *c, const netlist *n, taro_error *error);

/* ---- references.c ---- */

/* It leaves references unended only if the campaign is cut, or if it fails. They may then have
 * filled campaign.outgrown. */
bool references_run(campaign *c, taro_error *error);

/* ---- sample.c ---- */

/* An stb_ds array of the shard's share of the sample: different numbers below the findings'
 * population, in rising order. Fills `sampled` and `planned`. */
bool sample_draw(campaign *c, uint64_t **numbers, taro_error *error);

/* ---- faults.c and mutants.c ---- */

typedef struct {
  /* Makes the varied design, and chooses what is observed. */
  bool (*vary)(campaign *c, taro_error *error);
  bool (*plan)(campaign *c, taro_error *error);
  void (*conclude)(campaign *c);
} campaign_kind;

extern const campaign_kind fault_campaign, mutant_campaign;

/* Gives `v` the design that has all of the campaign's mutants. */
bool mutants_import(campaign *c, varied_design *v, taro_error *error);

#endif
