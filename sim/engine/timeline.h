/* What each worker and each batch's stream did and when, written as a Chrome trace. */
#ifndef TARO_ENGINE_TIMELINE_H
#define TARO_ENGINE_TIMELINE_H

#include "sim/backend/backend.h"
#include "taro/sim.h"

typedef struct timeline timeline;

typedef struct {
  double start, end;
  taro_phase phase;
  uint32_t batch;
  unsigned worker;
  bool replay;    /* of the run that makes the waves */
  bool on_device; /* then `worker` only waited for it */
} timeline_event;

/* Returns NULL if memory runs out. It keeps the first million events. */
timeline *timeline_create(void);
void timeline_destroy(timeline *t);

/* From any thread. Each does nothing if the timeline is NULL. */
void timeline_add(timeline *t, timeline_event event);
/* `wait` lasts from the launch until the task ran again. */
void timeline_add_device(timeline *t, timeline_event wait, const window_times *times);

bool timeline_write(timeline *t, const char *path, taro_error *error);

#endif
