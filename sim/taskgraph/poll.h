/* The tasks that wait for a polled condition. All workers share them, so that a worker in a long
 * task holds none up. */
#ifndef TARO_TASKGRAPH_POLL_H
#define TARO_TASKGRAPH_POLL_H

#include "sim/taskgraph/graph.h"

typedef struct {
  _Alignas(TG_CACHE_LINE) atomic_size_t count; /* sequentially consistent */
  /* Newest first. Pushed with release, so that a task need not wait for a sweep to end. */
  _Alignas(TG_CACHE_LINE) _Atomic(struct tg_poller *) arrivals;
  atomic_bool sweeping;           /* a try-lock on `heads` */
  TAILQ_HEAD(, tg_poller) heads;  /* the oldest of each queue, in the order of their next turns */
  TAILQ_HEAD(, tg_poller) queues; /* those of the heads that name a queue */
  size_t head_count;
} tg_pollers;

void tg_pollers_init(tg_pollers *pollers);

static inline bool tg_pollers_waiting(const tg_pollers *pollers) {
  return atomic_load(&pollers->count) > 0;
}

/* Polls a few and resumes those that are ready, unless another worker is doing so. */
void tg_pollers_sweep(tg_pollers *pollers);

#endif
