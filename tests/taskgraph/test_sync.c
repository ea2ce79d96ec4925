/* Semaphores and events. */
#include <unistd.h>

#include "tests/taskgraph/support.h"

typedef struct {
  taro_event *event;
  taro_semaphore *semaphore;
  atomic_int arrived, passed, refused, inside;
} gates;

static int set_up(void **state) {
  gates *g = *state = test_calloc(1, sizeof *g);
  g->event = taro_event_create();
  g->semaphore = taro_semaphore_create(0);
  return 0;
}

static int tear_down(void **state) {
  gates *g = *state;
  taro_event_destroy(g->event);
  taro_semaphore_destroy(g->semaphore);
  test_free(g);
  return 0;
}

TASK(wait_for_event) {
  gates *g = argument;
  g->arrived++;
  count_task(task, taro_event_wait(g->event, task) ? &g->passed : &g->refused);
}

TASK(wait_for_semaphore) {
  gates *g = argument;
  int place = g->arrived++;
  if (taro_semaphore_acquire(g->semaphore, task))
    EXPECT(task, g->passed++ == place);
  else
    g->refused++;
}

/* With one worker, the waiters added before it have all had their turn. */
TASK(set_event_if_none_passed) {
  gates *g = argument;
  EXPECT(task, g->arrived == 3 && g->passed == 0);
  taro_event_set(g->event);
}

TEST(no_waiter_passes_an_unset_event) {
  gates *g = *state;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 3; i++)
    add_coroutine(graph, wait_for_event, g);
  taro_graph_add(graph, "set", set_event_if_none_passed, g);
  add_coroutine(graph, wait_for_event, g);
  for (int run = 0; run < 2; run++) {
    run_ok(graph, scheduler);
    assert_int_equal(g->passed, 4);
    g->arrived = g->passed = 0;
    taro_event_reset(g->event);
  }
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

TASK(release_ten) {
  for (int i = 0; i < 10; i++)
    taro_semaphore_release(((gates *)argument)->semaphore);
}

TEST(a_semaphore_serves_in_order_of_arrival) {
  gates *g = *state;
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 9; i++)
    add_coroutine(graph, wait_for_semaphore, g);
  taro_graph_add(graph, "release", release_ten, g);
  run_ok_once(graph, 1);
  assert_int_equal(g->passed, 9);
  assert_true(taro_semaphore_try_acquire(g->semaphore));
  assert_false(taro_semaphore_try_acquire(g->semaphore));
}

TASK(hold_one_of_three) {
  gates *g = argument;
  EXPECT(task, taro_semaphore_acquire(g->semaphore, task));
  EXPECT(task, ++g->inside <= 3);
  taro_task_yield(task);
  g->inside--;
  g->passed++;
  taro_semaphore_release(g->semaphore);
}

TEST(a_semaphore_bounds_its_holders) {
  gates *g = *state;
  for (int i = 0; i < 3; i++)
    taro_semaphore_release(g->semaphore);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 500; i++)
    add_coroutine(graph, hold_one_of_three, g);
  run_ok_once(graph, 4);
  assert_int_equal(g->passed, 500);
}

TEST(a_plain_task_waits_by_blocking) {
  gates *g = *state;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *graph = taro_graph_create();
  taro_graph_add(graph, "plain", wait_for_event, g);
  taro_graph_add(graph, "behind", wait_for_event, g);
  taro_graph_schedule(graph, scheduler);
  wait_for_count(&g->arrived, 1);
  usleep(20000);
  assert_int_equal(g->arrived + g->passed, 1);
  taro_event_set(g->event);
  assert_int_equal(taro_graph_wait(graph), TARO_GRAPH_OK);
  assert_int_equal(g->passed, 2);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

TASK(give_up) {
  taro_task_fail(task, 5, "gave up");
}

TEST(a_failure_wakes_the_waiters_of_its_own_graph_only) {
  gates *g = *state;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *bystander = taro_graph_create();
  add_coroutine(bystander, wait_for_event, g);
  taro_graph_schedule(bystander, scheduler);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 4; i++)
    add_coroutine(graph, i % 2 ? wait_for_event : wait_for_semaphore, g);
  taro_graph_add(graph, "give up", give_up, NULL);
  assert_int_equal(taro_graph_run(graph, scheduler), 5);
  assert_int_equal(g->refused, 4);

  taro_semaphore_release(g->semaphore);
  assert_true(taro_semaphore_try_acquire(g->semaphore));
  taro_event_set(g->event);
  assert_int_equal(taro_graph_wait(bystander), TARO_GRAPH_OK);
  assert_int_equal(g->passed, 1);
  taro_graph_destroy(graph);
  taro_graph_destroy(bystander);
  taro_scheduler_destroy(scheduler);
}

#define WITH_GATES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_GATES(no_waiter_passes_an_unset_event),
      WITH_GATES(a_semaphore_serves_in_order_of_arrival),
      WITH_GATES(a_semaphore_bounds_its_holders),
      WITH_GATES(a_plain_task_waits_by_blocking),
      WITH_GATES(a_failure_wakes_the_waiters_of_its_own_graph_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
