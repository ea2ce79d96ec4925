/* What the task graph's tests share.
 *
 * cmocka's assertions jump, so they work only on the main thread. A task uses EXPECT, which fails
 * the run, and run_ok reports that. */
#ifndef TARO_TESTS_TASKGRAPH_SUPPORT_H
#define TARO_TESTS_TASKGRAPH_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "taro/taskgraph.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define TASK(name)                                                                                 \
  static void name(__attribute__((unused)) taro_task *task, __attribute__((unused)) void *argument)
#define STAGE(name)                                                                                \
  static bool name(__attribute__((unused)) taro_task *task,                                        \
                   __attribute__((unused)) uint64_t token, __attribute__((unused)) unsigned line,  \
                   __attribute__((unused)) void *argument)
#define EXPECT(task, condition)                                                                    \
  ((condition) ? true                                                                              \
               : taro_task_fail(task, 99, "%s:%d: expected %s", __FILE__, __LINE__, #condition))

taro_scheduler *start_workers(unsigned workers);
taro_task *add_coroutine(taro_graph *graph, taro_task_fn *run, void *argument);

/* Each asserts that the run succeeds. The second also destroys the graph. */
void run_ok(taro_graph *graph, taro_scheduler *scheduler);
void run_ok_once(taro_graph *graph, unsigned workers);

/* Adds one to the atomic_int that is its argument. */
void count_task(taro_task *task, void *counter);
/* Blocks the thread until the counter reaches the value. */
void wait_for_count(atomic_int *counter, int value);

#endif
