/* The account of a campaign as it goes: its outcomes, its journal and its progress. */
#ifndef TARO_CAMPAIGN_ACCOUNT_H
#define TARO_CAMPAIGN_ACCOUNT_H

#include "sim/campaign/joins.h"

typedef struct {
  campaign *of;
  journal journal;
  bool has_outcomes; /* in the journal */

  pthread_mutex_t lock; /* guards what follows, and the campaign's outcomes and killers */
  char *unwritten;      /* stb_ds */
  joins joins;
  uint64_t trials, ended, failed;
  double work, work_done; /* in cycles, if every trial ran as far as its reference */
  double started, next_due;
  uint64_t lane_cycles;
} account;

/* The file beside which the journal lies, or NULL if the campaign keeps none. */
const char *account_home(const campaign *c);

/* Takes up an earlier run, if the options say so. Call account_close even if this fails. */
bool account_open(account *a, campaign *c, taro_error *error);

/* Whether the trial still has to run. A mutant that is killed needs no later ones. */
bool account_wants(account *a, uint64_t index);

/* Empties an stb_ds array, and takes the messages in it. Now and then it writes the journal and
 * reports the progress. Any thread may call it. */
bool account_take(account *a, ended_trial **ended, uint64_t lane_cycles, taro_error *error);

bool account_save(account *a, taro_error *error);

/* Removes the journal unless it is to be kept, and has something. */
void account_close(account *a, bool keep);

#endif
