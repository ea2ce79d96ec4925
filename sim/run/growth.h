/* More room for lanes that have outgrown theirs: see room.h.
 *
 * The caller's simulation is the *first*. For each set of larger rooms it gets a *roomier* one, of
 * the design imported again, which shares its settings, files, notes and testbench. A lane does
 * the same in any of them in which it fits. */
#ifndef TARO_RUN_GROWTH_H
#define TARO_RUN_GROWTH_H

#include "sim/run/simulation.h"

/* Imports `plain` again with more of the rooms that lanes have outgrown in `ran`, which is that
 * design or a variation of it. `plain` must outlive the outcome. */
design *growth_import(const design *plain, const design *ran, const outgrowth *account,
                      taro_error *error);

/* For a note: the --room options that `grown` has beyond those of `plain`, each after a space. */
const char *growth_options(arena *a, const design *plain, const design *grown);

/* Whether it is worth abandoning its lanes that outgrow a room. */
bool growth_is_possible(const taro_sim *sim);

/* A simulation with more of the account's rooms than `from` has, which has run its shared set-up.
 * If there can be none, it leaves a warning and gives `from`, for which growth is then no longer
 * possible. */
taro_sim *growth_widen(taro_sim *from, const outgrowth *account);

/* Where the run's lanes are to start. That simulation has run its shared set-up, which has fitted.
 * The results' tests become its own. */
taro_sim *growth_start(taro_sim *first, taro_results *results, taro_error *error);

/* Lets the same lanes start there from now on, also in later processes. */
void growth_remember(taro_sim *roomier, const taro_results *results);

/* Makes the results' tests those of `to`. */
void growth_move(taro_results *results, const taro_sim *to);

/* Compiles for that many lanes, and shows the outcome in the first simulation's facts. */
bool growth_compile(taro_sim *sim, uint64_t lanes, taro_error *error);

/* Calls `replay`, for a regression of those results, until its lanes fit. They may not at first, if
 * they ended in a run that this one has resumed. `run` may be NULL. */
bool growth_replay(taro_sim *first, const taro_run *run, taro_results *results,
                   bool (*replay)(taro_sim *sim, const regression *of, void *context,
                                  taro_error *error),
                   void *context, taro_error *error);

#endif
