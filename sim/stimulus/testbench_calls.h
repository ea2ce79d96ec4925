/* Calls the testbench and the observer on a batch's frames. Without them, these do nothing. */
#ifndef TARO_STIMULUS_TESTBENCH_CALLS_H
#define TARO_STIMULUS_TESTBENCH_CALLS_H

#include "sim/engine/lane_run.h"

/* Returns false if memory runs out. */
bool bench_create(batch *b);
void bench_destroy(batch *b);

/* For the lanes that the batch has just taken. */
void bench_start(batch *b, const taro_task *task);

/* Each returns false if the run has stopped. */
bool bench_drive(batch *b, const frame *f, taro_task *task);
bool bench_check(batch *b, const frame *f, taro_task *task);

/* After bench_check: the tick at which it ended the lane, or UINT64_MAX. */
uint64_t bench_last_tick(const batch *b, const frame *f, uint32_t lane);

/* Then, once the records are read: gives those lanes the results that they had at that tick. */
bool bench_close_stopped(batch *b, const frame *f, taro_error *error);

#endif
