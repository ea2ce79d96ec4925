/* The crew: coroutines that take shares of a batch's work, so that one batch can keep all workers
 * busy. A run has none if its lanes need nothing of the host, or if its batches fill the workers
 * anyway. Each frame then does its own work. */
#ifndef TARO_ENGINE_CREW_H
#define TARO_ENGINE_CREW_H

#include "sim/engine/lane_run.h"

/* It must last as long as its batch: if the run stops, a share may outlast the frame's wait. */
typedef struct crew_job {
  /* `f` is the frame that posted it, or a stand-in with the same batch and first cycle. */
  bool (*work)(frame *f, uint32_t share, void *context);
  void *context;
  uint32_t shares;

  /* The crew's own, under its lock. */
  batch *batch;
  uint64_t first_cycle;
  uint32_t taken, finished;
  taro_semaphore *done;
  bool is_awaited;
} crew_job;

/* Adds its coroutines to the run's graph. Each start of that graph needs a crew_prepare, and each
 * frame then calls crew_leave as it ends. */
void crew_create(lane_run *run);
void crew_prepare(lane_run *run);
void crew_leave(lane_run *run);
void crew_destroy(lane_run *run);

/* How many workers take part in a job. */
uint32_t crew_size(const lane_run *run);

/* The crew starts on the job, and the frame goes on. */
void crew_post(frame *f, crew_job *job);

/* Takes the shares that are left, and waits for the others. */
bool crew_finish(frame *f, crew_job *job);

void crew_free_job(crew_job *job);

#endif
