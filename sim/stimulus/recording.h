/* Stimulus from recordings: --stimulus, and a test's "stimulus". */
#ifndef TARO_STIMULUS_RECORDING_H
#define TARO_STIMULUS_RECORDING_H

#include "sim/bind/drives.h"
#include "sim/engine/lane_run.h"

/* What the tests' recordings have shown so far. Tasks share it, and hold the lock for each field.
 */
typedef struct recording_log {
  pthread_mutex_t lock;
  const bool *clocks; /* for each input, whether it is a clock that the recordings drive; fixed */
  char unknown[512], gap[512]; /* the first note of each kind, until the simulation takes it */
  bool has_unknown, has_gap;
} recording_log;

/* Whether the tests have recordings. All must, if any does. */
bool recording_wanted(const taro_sim *sim, bool *wanted, taro_error *error);

/* Once the clocks are bound: has the recordings drive every other input that nothing does, and
 * checks each one's header. */
bool recording_bind(binder *b, taro_error *error);

/* The most lanes that may run at once, since each test among them has a file open. */
uint64_t recording_most_lanes(const job *j);

/* Fills a frame with the next points of the batch's lanes, and shortens it to as many as there are.
 * Without recordings, these do nothing. */
bool recording_feed(batch *b, frame *f, taro_task *task);
void recording_release(batch *b);

/* Takes the data of a RECORD_MISMATCH. */
void recording_fail(transcript *t, const netlist *n, const uint32_t *data);

/* Once a job has ended: notes what its recordings held, and draws their mismatches. */
bool recording_report(const job *j, taro_error *error);

/* The second half of that. */
bool recording_draw_mismatches(const job *j, taro_error *error);

#endif
