/* Running one task, and suspending and resuming it. */
#include "sim/taskgraph/futex.h"
#include "sim/taskgraph/scheduler.h"

static void begin_stretch(tg_worker *worker) {
  if (worker->scheduler->options.observe)
    worker->stretch_start = tg_now();
}

static void end_stretch(const tg_worker *worker, const taro_task *task) {
  const taro_scheduler_options *options = &worker->scheduler->options;
  if (options->observe)
    options->observe(&(taro_stretch){.task = task,
                                     .name = taro_task_name(task),
                                     .worker = worker->index,
                                     .start = worker->stretch_start,
                                     .end = tg_now()},
                     options->observer);
}

static bool run_coroutine(tg_worker *worker, taro_task *task) {
  tg_stack_pool *stacks = &worker->scheduler->stacks;
  if (!task->coroutine)
    task->coroutine = tg_coroutine_acquire(stacks, &worker->spare_coroutine, task->stack_log2);
  if (!task->coroutine) {
    taro_task_fail(task, TARO_GRAPH_NO_MEMORY,
                   "cannot map a stack for task '%s': out of memory, or more coroutines are "
                   "suspended than vm.max_map_count allows",
                   taro_task_name(task));
    return true;
  }
  begin_stretch(worker);
  bool ended = tg_coroutine_enter(task->coroutine, task);
  end_stretch(worker, task);
  if (!ended) {
    /* Only now, off its stack, may another worker be given the task. */
    worker->publish(task, worker->publish_argument);
    return false;
  }
  tg_coroutine_release(stacks, &worker->spare_coroutine, task->coroutine);
  task->coroutine = NULL;
  return true;
}

bool tg_task_run(tg_worker *worker, taro_task *task) {
  if (!task->coroutine && atomic_load_explicit(&task->graph->stopped, memory_order_relaxed))
    return true;
  task->worker = worker;
  if (task->stack_log2)
    return run_coroutine(worker, task);
  begin_stretch(worker);
  task->run(task, task->argument);
  end_stretch(worker, task);
  return true;
}

void taro_task_suspend(taro_task *task, taro_task_fn *publish, void *argument) {
  tg_worker *worker = task->worker;
  if (task->coroutine) {
    worker->publish = publish;
    worker->publish_argument = argument;
    tg_coroutine_leave(task->coroutine);
    return;
  }
  atomic_store(&worker->blocked, 1);
  publish(task, argument);
  tg_futex_wait_while(&worker->blocked, 1);
}

void taro_task_resume(taro_task *task) {
  tg_worker *worker = task->worker;
  taro_scheduler *scheduler = worker->scheduler;
  if (task->coroutine) {
    tg_scheduler_submit(scheduler, scheduler->options.oblivious ? NULL : worker, tg_list_of(task));
    return;
  }
  atomic_fetch_add(&scheduler->visitors, 1);
  atomic_store(&worker->blocked, 0);
  tg_futex_wake(&worker->blocked);
  atomic_fetch_sub(&scheduler->visitors, 1);
}

static void queue_behind_others(taro_task *task, void *scheduler) {
  tg_scheduler_submit(scheduler, NULL, tg_list_of(task));
}

void taro_task_yield(taro_task *task) {
  if (task->coroutine)
    taro_task_suspend(task, queue_behind_others, task->worker->scheduler);
}

unsigned taro_task_worker(const taro_task *task) {
  return task->worker->index;
}

const char *taro_task_name(const taro_task *task) {
  return task->name ? task->name : "";
}

void taro_task_rename(taro_task *task, const char *name) {
  end_stretch(task->worker, task);
  task->name = name;
  begin_stretch(task->worker);
}
