/* The helper threads that make blocking calls for suspended tasks. */
#ifndef TARO_TASKGRAPH_OFFLOAD_H
#define TARO_TASKGRAPH_OFFLOAD_H

#include "sim/taskgraph/graph.h"

enum { TG_MOST_HELPERS = 64 };

/* A thread is started only when a call finds all of them busy. */
typedef struct {
  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t wanted;
  STAILQ_HEAD(, tg_call) calls;
  size_t unfinished; /* calls queued or being made */
  bool stopping;
  unsigned thread_count;
  pthread_t threads[TG_MOST_HELPERS];
} tg_helpers;

void tg_helpers_init(tg_helpers *helpers);
void tg_helpers_destroy(tg_helpers *helpers);

#endif
