/* What the scheduler takes of CPU time, memory and stack. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sim/taskgraph/scheduler.h"
#include "tests/taskgraph/support.h"

static double cpu_seconds(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

static void assert_falls_asleep(const taro_scheduler *scheduler) {
  while (scheduler->sleepers < (int)taro_scheduler_workers(scheduler))
    usleep(1000);
  double before = cpu_seconds();
  usleep(100000);
  assert_true(cpu_seconds() - before < 0.005);
}

typedef struct {
  taro_event *event;
  atomic_int waiting, done;
  int wanted;
} crowd;

TASK(wait_in_crowd) {
  crowd *c = argument;
  if (++c->waiting == c->wanted)
    taro_event_set(c->event);
  EXPECT(task, taro_event_wait(c->event, task));
  c->done++;
}

TEST(idle_workers_use_no_cpu_even_a_lone_one) {
  for (unsigned workers = 1; workers <= 16; workers *= 4) {
    crowd c = {.event = taro_event_create()};
    taro_scheduler *scheduler = start_workers(workers);
    assert_falls_asleep(scheduler);
    taro_graph *graph = taro_graph_create();
    add_coroutine(graph, wait_in_crowd, &c);
    taro_graph_schedule(graph, scheduler);
    wait_for_count(&c.waiting, 1);
    assert_falls_asleep(scheduler);
    taro_event_set(c.event);
    assert_int_equal(taro_graph_wait(graph), TARO_GRAPH_OK);
    assert_falls_asleep(scheduler);
    taro_graph_destroy(graph);
    taro_scheduler_destroy(scheduler);
    taro_event_destroy(c.event);
  }
}

/* None passes the event until 10,000 others wait at it. */
TEST(a_million_tasks_with_ten_thousand_suspended_fit_in_a_gigabyte) {
  crowd c = {.event = taro_event_create(), .wanted = 10001};
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 1000000; i++)
    add_coroutine(graph, wait_in_crowd, &c);
  run_ok_once(graph, 4);
  taro_event_destroy(c.event);
  assert_int_equal(c.done, 1000000);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  print_message("peak memory: %ld MiB\n", usage.ru_maxrss / 1024);
  assert_in_range(usage.ru_maxrss, 1, 1000000000 / 1024);
}

TASK(use_stack) {
  size_t bytes = *(size_t *)argument;
  volatile char frame[bytes];
  for (size_t used = 1; used <= bytes; used += 512)
    frame[bytes - used] = 1;
  taro_task_yield(task);
  EXPECT(task, frame[bytes - 1] == 1);
}

TEST(a_stack_is_as_large_as_asked) {
  size_t sizes[] = {16 << 10, 100000, 256 << 10, 8 << 20};
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 12; i++)
    taro_graph_add_coroutine(graph, "deep", use_stack, &sizes[i % 4], sizes[i % 4]);
  run_ok_once(graph, 2);
}

static int status_of_child(int (*child)(void)) {
  pid_t pid = fork();
  if (pid == 0)
    _exit(child());
  int status = 0;
  assert_int_equal(waitpid(pid, &status, 0), pid);
  return status;
}

/* The second task's stack is mapped just below the first's, ready to be overwritten. */
TASK(overflow_after_yield) {
  taro_task_yield(task);
  use_stack(task, &(size_t){32 << 10});
}

static int overflow_a_stack(void) {
  signal(SIGSEGV, SIG_DFL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  taro_graph *graph = taro_graph_create();
  taro_graph_add_coroutine(graph, "overflows", overflow_after_yield, NULL, 16 << 10);
  taro_graph_add_coroutine(graph, "neighbour", use_stack, &(size_t){1}, 0);
  return taro_graph_run(graph, start_workers(1));
}

TEST(an_overflow_hits_the_guard_page) {
  int status = status_of_child(overflow_a_stack);
  assert_true(WIFSIGNALED(status));
  assert_int_equal(WTERMSIG(status), SIGSEGV);
}

static int exhaust_address_space(void) {
  crowd c = {.event = taro_event_create()};
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 64; i++)
    taro_graph_add_coroutine(graph, "greedy", wait_in_crowd, &c, 256 << 20);
  setrlimit(RLIMIT_AS, &(struct rlimit){4UL << 30, 4UL << 30});
  return taro_graph_run(graph, scheduler) != TARO_GRAPH_NO_MEMORY ||
         !strstr(taro_graph_message(graph), "cannot map a stack for task 'greedy'");
}

TEST(running_out_of_stacks_fails_the_run) {
  assert_int_equal(status_of_child(exhaust_address_space), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(idle_workers_use_no_cpu_even_a_lone_one),
      cmocka_unit_test(a_stack_is_as_large_as_asked),
      cmocka_unit_test(an_overflow_hits_the_guard_page),
      cmocka_unit_test(running_out_of_stacks_fails_the_run),
      cmocka_unit_test(a_million_tasks_with_ten_thousand_suspended_fit_in_a_gigabyte),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
