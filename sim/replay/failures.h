/* Replays of the lanes that have failed, once a regression has ended. */
#ifndef TARO_REPLAY_FAILURES_H
#define TARO_REPLAY_FAILURES_H

#include "sim/regress/regression.h"

/* For taro_sim_plan_replays, taro_sim_replay_failures and taro_sim_replay_words. */
void failures_plan(arena *a, const regression *r);
bool failures_replay(const regression *r, taro_error *error);
/* With a NULL lane, only the words that all lanes share. */
const char *const *failures_words(arena *a, const run_settings *settings, const taro_lane *lane);

/* Draws the ports around each recording's first mismatch, among the views of the results. */
bool failures_draw_mismatches(const regression *r, taro_error *error);

/* Whether the replay of one lane needs the setting. */
bool failures_repeats(const setting *s);

#endif
