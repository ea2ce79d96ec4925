/* The window loop, and the steps that only it takes. */
#ifndef TARO_ENGINE_LOOP_H
#define TARO_ENGINE_LOOP_H

#include "sim/engine/batch.h"

/* Before the batch's coroutines start. */
void loop_prepare(batch *b);

/* The work of one frame's coroutine. */
bool loop_run(frame *f);

/* ---- lanes.c ---- */

/* Gives the vacant places to the source's next lanes, and lists them in batch.starts. Where lanes
 * are kept abreast, that is all places or none. */
void lanes_take(batch *b);

/* Runs their set-up, and loads them into the back end. */
bool lanes_load(frame *f);

void lanes_free(batch *b);

/* ---- pace.c ---- */

uint32_t pace_next_window(const batch *b);
void pace_learn(const frame *f, const window_cost *cost);

/* These read the frame's own report. */
uint32_t pace_most_in_row(const frame *f, uint32_t row);
uint32_t pace_count_paused(const frame *f);
bool pace_all_ended(const frame *f);

/* ---- records.c ---- */

/* `is_paused` says that the window will be launched again, so the clients have not yet seen it. */
bool records_read(frame *f, bool is_paused);

/* The crew may still be reading the records of running lanes. This waits for it. */
bool records_await(frame *f);

void records_free(batch *b);

/* ---- record_share.c ---- */

/* The work of batch.reading's job. */
bool record_share_take(frame *f, uint32_t share, void *context);

#endif
