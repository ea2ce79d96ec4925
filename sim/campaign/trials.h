/* Runs the trials that the account still wants. */
#ifndef TARO_CAMPAIGN_TRIALS_H
#define TARO_CAMPAIGN_TRIALS_H

#include "sim/campaign/account.h"

/* Puts the controls before the trials that were planned, and makes room for the outcomes. */
void trials_add_controls(campaign *c);

/* The campaign must have its simulation. */
bool trials_run(account *a, taro_error *error);

#endif
