/* Which task runs when and where: priorities, yielding, polling and the observer. */
#include <string.h>
#include <unistd.h>

#include "sim/taskgraph/scheduler.h"
#include "tests/taskgraph/support.h"

/* With one worker: the first letter of each stretch's name, in order. */
typedef struct {
  char letters[64];
  size_t count;
  double last_end;
  bool disordered;
} trace;

static void note_stretch(const taro_stretch *stretch, void *observer) {
  trace *t = observer;
  t->disordered |= stretch->start < t->last_end || stretch->end < stretch->start || stretch->worker;
  t->last_end = stretch->end;
  if (t->count < sizeof t->letters - 1)
    t->letters[t->count++] = stretch->name[0];
}

/* Also destroys the graph. */
static void assert_order(taro_graph *graph, bool oblivious, const char *expected) {
  trace t = {0};
  taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){
      .workers = 1, .oblivious = oblivious, .observe = note_stretch, .observer = &t});
  run_ok(graph, scheduler);
  taro_scheduler_destroy(scheduler);
  taro_graph_destroy(graph);
  assert_string_equal(t.letters, expected);
  assert_false(t.disordered);
}

TASK(nothing) {}

TASK(yield_twice) {
  taro_task_yield(task);
  taro_task_yield(task);
}

TEST(yielding_goes_behind_other_work) {
  taro_graph *graph = taro_graph_create();
  taro_graph_add_coroutine(graph, "a", yield_twice, NULL, 0);
  taro_graph_add_coroutine(graph, "b", yield_twice, NULL, 0);
  taro_graph_add(graph, "plain", yield_twice, NULL);
  assert_order(graph, false, "abpabab");
}

TASK(rename_twice) {
  taro_task_rename(task, "y");
  taro_task_rename(task, "z");
}

TEST(renaming_starts_a_stretch) {
  taro_graph *graph = taro_graph_create();
  taro_graph_add(graph, "x", rename_twice, NULL);
  assert_order(graph, false, "xyz");
}

TASK(park) {
  *(_Atomic(taro_task *) *)argument = task;
}

TASK(suspend_parked) {
  taro_task_suspend(task, park, argument);
}

TASK(resume_parked) {
  taro_task_resume(*(_Atomic(taro_task *) *)argument);
}

TEST(a_resumed_task_goes_before_new_ones_unless_oblivious) {
  for (int oblivious = 0; oblivious < 2; oblivious++) {
    _Atomic(taro_task *) parked = NULL;
    taro_graph *graph = taro_graph_create();
    taro_graph_add_coroutine(graph, "waiter", suspend_parked, &parked, 0);
    taro_task *resumer = taro_graph_add(graph, "resumer", resume_parked, &parked);
    taro_task_precede(resumer, taro_graph_add(graph, "successor", nothing, NULL));
    taro_graph_add(graph, "new", nothing, NULL);
    assert_order(graph, oblivious, oblivious ? "wrsnw" : "wrwsn");
  }
}

typedef struct {
  _Atomic(taro_task *) parked;
  atomic_int started;
} homing;

/* The four start together, so each is on a worker of its own. */
TASK(expect_to_return_home) {
  homing *all = argument;
  unsigned home = taro_task_worker(task);
  count_task(task, &all->started);
  wait_for_count(&all->started, 4);
  taro_task_suspend(task, park, &all[home].parked);
  EXPECT(task, taro_task_worker(task) == home);
}

TEST(a_task_resumes_on_the_worker_it_suspended_on) {
  homing slots[4] = {0};
  taro_scheduler *scheduler = start_workers(4);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 4; i++)
    add_coroutine(graph, expect_to_return_home, slots);
  taro_graph_schedule(graph, scheduler);
  for (int i = 3; i >= 0; i--) {
    while (!slots[i].parked || scheduler->sleepers < 4 || scheduler->searchers)
      usleep(100);
    taro_task_resume(slots[i].parked);
  }
  assert_int_equal(taro_graph_wait(graph), TARO_GRAPH_OK);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

/* Had the task been published from its own stack, this frame would lie just below its own. */
TASK(expect_another_stack) {
  uintptr_t own = (uintptr_t)argument;
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  EXPECT(task, here > own || own - here > 256 << 10);
  taro_task_resume(task);
}

TASK(suspend_and_resume_at_once) {
  for (int i = 0; i < 1000; i++)
    taro_task_suspend(task, expect_another_stack, __builtin_frame_address(0));
}

TEST(a_task_is_published_only_after_leaving_its_stack) {
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 8; i++)
    add_coroutine(graph, suspend_and_resume_at_once, NULL);
  run_ok_once(graph, 4);
}

static bool reached_1000(void *counter) {
  return atomic_load((atomic_int *)counter) >= 1000;
}

TASK(poll_for_1000) {
  taro_task_poll(task, reached_1000, argument, NULL);
  EXPECT(task, reached_1000(argument));
}

TEST(pollers_neither_starve_other_work_nor_pile_up) {
  atomic_int count = 0;
  taro_scheduler *scheduler = start_workers(1);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 1000; i++) {
    taro_graph_add(graph, "work", count_task, &count);
    if (i % 10 == 0)
      add_coroutine(graph, poll_for_1000, &count);
  }
  run_ok(graph, scheduler);
  assert_int_equal(count, 1000);
  assert_false(tg_pollers_waiting(&scheduler->pollers));
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

typedef struct {
  atomic_int work_started, poll_ended;
} hold_up;

static bool is_nonzero(void *counter) {
  return atomic_load((atomic_int *)counter) != 0;
}

TASK(poll_for_work) {
  hold_up *h = argument;
  taro_task_poll(task, is_nonzero, &h->work_started, NULL);
  count_task(task, &h->poll_ended);
}

TASK(work_until_poll_ends) {
  hold_up *h = argument;
  count_task(task, &h->work_started);
  wait_for_count(&h->poll_ended, 1);
}

TEST(a_long_task_holds_up_no_poller) {
  for (int run = 0; run < 50; run++) {
    hold_up h = {0};
    taro_graph *graph = taro_graph_create();
    add_coroutine(graph, poll_for_work, &h);
    taro_graph_add(graph, "long", work_until_poll_ends, &h);
    run_ok_once(graph, 2);
    assert_int_equal(h.poll_ended, 1);
  }
}

static bool at_once(void *argument) {
  (void)argument;
  return true;
}

TASK(poll_once) {
  taro_task_poll(task, at_once, NULL, NULL);
  count_task(task, argument);
}

TASK(resume_at_once) {
  taro_task_resume(task);
}

TASK(bounce_until_counted) {
  for (int i = 0; i < 100 && !is_nonzero(argument); i++)
    taro_task_suspend(task, resume_at_once, NULL);
  EXPECT(task, is_nonzero(argument));
}

TEST(resumed_tasks_starve_no_poller) {
  atomic_int count = 0;
  taro_graph *graph = taro_graph_create();
  add_coroutine(graph, poll_once, &count);
  add_coroutine(graph, bounce_until_counted, &count);
  run_ok_once(graph, 1);
}

typedef struct {
  int tickets, served, polls, out_of_turn;
} ticket_queue;

typedef struct {
  ticket_queue *queue;
  int number;
} ticket;

static bool is_served(void *argument) {
  const ticket *t = argument;
  ticket_queue *queue = t->queue;
  queue->out_of_turn += t->number != queue->served;
  bool served = ++queue->polls % 5 == 0;
  queue->served += served;
  return served;
}

TASK(wait_in_queue) {
  ticket_queue *queue = argument;
  taro_task_poll(task, is_served, &(ticket){queue, queue->tickets++}, queue);
}

TEST(only_the_oldest_of_a_queue_is_polled) {
  ticket_queue queues[3] = {0};
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < 300; i++)
    add_coroutine(graph, wait_in_queue, &queues[i % 3]);
  run_ok_once(graph, 1);
  for (int i = 0; i < 3; i++) {
    assert_int_equal(queues[i].served, 100);
    assert_int_equal(queues[i].out_of_turn, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(yielding_goes_behind_other_work),
      cmocka_unit_test(renaming_starts_a_stretch),
      cmocka_unit_test(a_resumed_task_goes_before_new_ones_unless_oblivious),
      cmocka_unit_test(a_task_resumes_on_the_worker_it_suspended_on),
      cmocka_unit_test(a_task_is_published_only_after_leaving_its_stack),
      cmocka_unit_test(pollers_neither_starve_other_work_nor_pile_up),
      cmocka_unit_test(a_long_task_holds_up_no_poller),
      cmocka_unit_test(resumed_tasks_starve_no_poller),
      cmocka_unit_test(only_the_oldest_of_a_queue_is_polled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
