/* A scheduler under test, in one of its ways of awaiting the GPU. */
#ifndef TARO_BENCH_TASKGRAPH_CONTENDER_H
#define TARO_BENCH_TASKGRAPH_CONTENDER_H

#include "bench/taskgraph/workload.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { AWAIT_POLL, AWAIT_CALLBACK, AWAIT_BLOCK, AWAIT_OBLIVIOUS } await_kind;

typedef struct {
  void *(*start)(const workload *work, await_kind await); /* its threads; not timed */
  void (*build)(void *self);
  void (*run)(void *self);
  void (*stop)(void *self);
} scheduler_ops;

extern const scheduler_ops taro_ops, taskflow_ops, fiber_ops;

typedef struct {
  const char *name;
  const scheduler_ops *ops;
  await_kind await;
  bool gpu_only; /* without a GPU it is the same as another */
} contender;

typedef struct {
  double build, run, cpu; /* seconds; the CPU time is the whole process's, over both */
  double peak_mib;        /* resident memory, above what there was before it started */
} measurement;

/* Returns false if the workload's results are wrong. */
bool measure(const contender *c, const workload *work, measurement *out);
measurement measurement_median(const measurement *all, unsigned count);

#ifdef __cplusplus
}
#endif

#endif
