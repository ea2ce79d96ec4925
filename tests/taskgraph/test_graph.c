/* Building and running graphs; errors, cancellation and cycles. */
#include <string.h>

#include "tests/taskgraph/support.h"

TASK(expect_all_counted) {
  EXPECT(task, atomic_load((atomic_int *)argument) % 10000 == 0);
}

/* The fan is wider than a worker's deque. */
TEST(a_graph_runs_again_and_on_another_scheduler) {
  atomic_int count = 0;
  taro_graph *graph = taro_graph_create();
  taro_task *last = taro_graph_add(graph, "last", expect_all_counted, &count);
  taro_task *first = taro_graph_add(graph, "first", expect_all_counted, &count);
  for (int i = 0; i < 10000; i++) {
    taro_task *middle = i % 2 ? taro_graph_add(graph, NULL, count_task, &count)
                              : add_coroutine(graph, count_task, &count);
    taro_task_precede(first, middle);
    taro_task_precede(middle, last);
  }
  for (int workers = 1; workers <= 3; workers++) {
    taro_scheduler *scheduler = start_workers(workers);
    assert_int_equal(taro_scheduler_workers(scheduler), workers);
    run_ok(graph, scheduler);
    run_ok(graph, scheduler);
    assert_int_equal(count, 20000 * workers);
    taro_scheduler_destroy(scheduler);
  }
  taro_graph_destroy(graph);
}

TEST(a_graph_may_be_empty_and_grow_between_runs) {
  atomic_int count = 0;
  taro_scheduler *scheduler = taro_scheduler_create(NULL);
  taro_graph *graph = taro_graph_create();
  run_ok(graph, scheduler);
  taro_task *old = taro_graph_add(graph, "old", count_task, &count);
  run_ok(graph, scheduler);
  taro_task *earlier = taro_graph_add(graph, "earlier", count_task, &count);
  taro_task_precede(earlier, old);
  taro_task_precede(earlier, old);
  run_ok(graph, scheduler);
  assert_int_equal(count, 3);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

TASK(fail_if_asked) {
  if (*(bool *)argument) {
    taro_task_fail(task, 7, "no luck in %s", taro_task_name(task));
    taro_task_fail(task, 8, "a later failure");
  }
}

TEST(an_error_cancels_successors_and_reaches_the_caller) {
  atomic_int count = 0;
  bool fails = true;
  taro_scheduler *scheduler = start_workers(2);
  taro_graph *graph = taro_graph_create();
  taro_task *bad = taro_graph_add(graph, "bad", fail_if_asked, &fails);
  taro_task *next = add_coroutine(graph, count_task, &count);
  taro_task *last = taro_graph_add(graph, "last", count_task, &count);
  taro_task_precede(bad, next);
  taro_task_precede(bad, last);
  taro_task_precede(next, last);
  assert_int_equal(taro_graph_run(graph, scheduler), 7);
  assert_string_equal(taro_graph_message(graph), "no luck in bad");
  assert_ptr_equal(taro_graph_failed_task(graph), bad);
  assert_int_equal(count, 0);

  fails = false;
  run_ok(graph, scheduler);
  assert_null(taro_graph_failed_task(graph));
  assert_int_equal(count, 2);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

TASK(loop_until_cancelled) {
  count_task(task, argument);
  while (!taro_task_cancelled(task))
    taro_task_yield(task);
}

TEST(cancelling_or_destroying_stops_a_run) {
  atomic_int started = 0;
  atomic_int after = 0;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *graph = taro_graph_create();
  taro_task_precede(add_coroutine(graph, loop_until_cancelled, &started),
                    taro_graph_add(graph, "after", count_task, &after));
  taro_graph_cancel(graph); /* nothing is running */
  taro_graph_schedule(graph, scheduler);
  wait_for_count(&started, 1);
  taro_graph_cancel(graph);
  assert_int_equal(taro_graph_wait(graph), TARO_GRAPH_CANCELLED);
  assert_string_equal(taro_graph_message(graph), "the run was cancelled");

  taro_graph_schedule(graph, scheduler);
  wait_for_count(&started, 2);
  taro_graph_destroy(graph);
  assert_int_equal(after, 0);
  taro_scheduler_destroy(scheduler);
}

TEST(one_graph_ends_while_another_keeps_the_worker_busy) {
  atomic_int started = 0;
  atomic_int count = 0;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *endless = taro_graph_create();
  taro_graph *brief = taro_graph_create();
  add_coroutine(endless, loop_until_cancelled, &started);
  taro_graph_add(brief, "brief", count_task, &count);
  taro_graph_schedule(endless, scheduler);
  run_ok(brief, scheduler);
  assert_int_equal(count, 1);
  taro_graph_destroy(brief);
  taro_graph_destroy(endless);
  taro_scheduler_destroy(scheduler);
}

/* Also destroys the graph. */
static void assert_refused(taro_graph *graph, int code, const char *message) {
  taro_scheduler *scheduler = start_workers(1);
  for (int run = 0; run < 2; run++) {
    assert_int_equal(taro_graph_run(graph, scheduler), code);
    if (!strstr(taro_graph_message(graph), message))
      fail_msg("got: %s", taro_graph_message(graph));
  }
  taro_scheduler_destroy(scheduler);
  taro_graph_destroy(graph);
}

TEST(a_cycle_is_named_and_nothing_runs) {
  atomic_int count = 0;
  taro_graph *graph = taro_graph_create();
  const char *names[] = {"outside", "load", NULL, "store"};
  taro_task *tasks[4];
  for (int i = 0; i < 4; i++)
    tasks[i] = taro_graph_add(graph, names[i], count_task, &count);
  for (int i = 0; i < 4; i++)
    taro_task_precede(tasks[i], tasks[i == 3 ? 1 : i + 1]);
  assert_refused(graph, TARO_GRAPH_CYCLE, "has a cycle: load -> task 2 -> store -> load");
  assert_int_equal(count, 0);

  graph = taro_graph_create();
  taro_task *self = taro_graph_add(graph, "self", count_task, &count);
  taro_task_precede(self, self);
  assert_refused(graph, TARO_GRAPH_CYCLE, "self -> self");
}

TEST(a_deep_cycle_is_found_and_cut_short) {
  taro_graph *graph = taro_graph_create();
  taro_task *first = taro_graph_add(graph, "first", count_task, NULL);
  taro_task *last = first;
  for (int i = 1; i < 500000; i++) {
    taro_task *next = taro_graph_add(graph, "link", count_task, NULL);
    taro_task_precede(last, next);
    last = next;
  }
  taro_task_precede(last, first);
  assert_refused(graph, TARO_GRAPH_CYCLE, "link -> (499936 more) -> first");
}

TEST(faults_in_building_are_reported_by_the_run) {
  taro_graph *graph = taro_graph_create();
  taro_task_precede(taro_graph_add(graph, "none", NULL, NULL), NULL);
  assert_refused(graph, TARO_GRAPH_INVALID, "no function");

  graph = taro_graph_create();
  assert_null(taro_graph_add_coroutine(graph, "huge", count_task, NULL, SIZE_MAX));
  assert_refused(graph, TARO_GRAPH_INVALID, "more than 1 GiB");

  graph = taro_graph_create();
  taro_graph *other = taro_graph_create();
  taro_task_precede(add_coroutine(graph, count_task, NULL), add_coroutine(other, count_task, NULL));
  assert_refused(graph, TARO_GRAPH_INVALID, "another graph");
  assert_refused(other, TARO_GRAPH_INVALID, "another graph");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_graph_runs_again_and_on_another_scheduler),
      cmocka_unit_test(a_graph_may_be_empty_and_grow_between_runs),
      cmocka_unit_test(an_error_cancels_successors_and_reaches_the_caller),
      cmocka_unit_test(cancelling_or_destroying_stops_a_run),
      cmocka_unit_test(one_graph_ends_while_another_keeps_the_worker_busy),
      cmocka_unit_test(a_cycle_is_named_and_nothing_runs),
      cmocka_unit_test(a_deep_cycle_is_found_and_cut_short),
      cmocka_unit_test(faults_in_building_are_reported_by_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
