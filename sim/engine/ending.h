/* The end of a lane: its final blocks, its verdict, and handing it to the sinks. */
#ifndef TARO_ENGINE_ENDING_H
#define TARO_ENGINE_ENDING_H

#include "sim/engine/batch.h"

/* Closes the open lanes that had ended by the latest report. */
bool ending_close_ended(frame *f);

/* Closes one lane, whoever has ended it. The caller gives its place, cycles, hash and outputs. */
bool ending_close(frame *f, ended_lane *end);

/* Gives a lane's place to another, without a verdict, its final blocks or a word to the sinks. */
void ending_drop(batch *b, uint32_t lane);

/* Takes the conditions on signals that held as the lane ended, by the latest report. */
void ending_take_conditions(const batch *b, uint32_t lane);

/* Gives the lane's transcript the counts of its covergroups, if the run takes any. That must come
 * before it is closed, and while the batch stands still. One transfer also serves some of the later
 * lanes for which `closes` holds. */
bool ending_fetch_counts(frame *f, uint32_t lane, bool (*closes)(const batch *b, uint32_t lane));

/* Fills the plan's rows with what the lane has covered, by the latest report and in its procedures.
 */
void ending_coverage(const batch *b, uint32_t lane, uint32_t *rows);

#endif
