/* The ordered pipeline. */
#include <string.h>

#include "tests/taskgraph/support.h"

typedef struct {
  unsigned lines;
  uint64_t tokens, drop_at, fail_at;
  uint64_t started, finished; /* not atomic: serial stages are exclusive */
  uint64_t buffers[8];
  atomic_int in_first, in_middle, in_last;
  atomic_bool overlapped;
} flow;

/* Tokens dawdle for different times, and so overtake each other wherever they are allowed to. */
static void dawdle(taro_task *task, uint64_t token) {
  for (uint64_t i = 0; i < 4 - token % 4; i++)
    taro_task_yield(task);
}

STAGE(produce) {
  flow *f = argument;
  if (token == f->tokens)
    return false;
  EXPECT(task, ++f->in_first == 1 && token == f->started++ && line == token % f->lines);
  f->buffers[line] = token;
  if (token % 16 == 0)
    dawdle(task, token);
  f->in_first--;
  return true;
}

STAGE(square) {
  flow *f = argument;
  if (++f->in_middle > 1)
    f->overlapped = true;
  dawdle(task, token);
  f->buffers[line] *= token;
  f->in_middle--;
  return token == f->fail_at ? taro_task_fail(task, 3, "a bad token") : token != f->drop_at;
}

STAGE(consume) {
  flow *f = argument;
  EXPECT(task, ++f->in_last == 1 && token == f->finished++ + (token > f->drop_at));
  dawdle(task, token);
  EXPECT(task, f->buffers[line] == token * token);
  f->in_last--;
  return true;
}

TASK(rewind_flow) {
  flow *f = argument;
  f->started = f->finished = 0;
}

TASK(expect_drained) {
  const flow *f = argument;
  EXPECT(task, f->finished + (f->drop_at < f->started) == f->started);
}

static taro_graph *flow_graph(flow *f) {
  const taro_stage stages[] = {
      {"produce", produce, false}, {"square", square, true}, {"consume", consume, false}};
  taro_graph *graph = taro_graph_create();
  taro_span span = taro_graph_add_pipeline(
      graph, "flow",
      &(taro_pipeline){.stages = stages, .stage_count = 3, .lines = f->lines, .argument = f});
  taro_task_precede(taro_graph_add(graph, "before", rewind_flow, f), span.first);
  taro_task_precede(span.last, taro_graph_add(graph, "after", expect_drained, f));
  return graph;
}

TEST(serial_stages_are_ordered_and_exclusive) {
  const uint64_t token_counts[] = {0, 1, 7, 500};
  for (unsigned workers = 1; workers <= 4; workers += 3)
    for (unsigned lines = 1; lines <= 8; lines++)
      for (int i = 0; i < 4; i++) {
        flow f = {.lines = lines, .tokens = token_counts[i], .drop_at = -1, .fail_at = -1};
        run_ok_once(flow_graph(&f), workers);
        assert_int_equal(f.finished, f.tokens);
        if (workers == 1 && f.tokens == 500)
          assert_int_equal(f.overlapped, lines > 1);
      }
}

TEST(a_dropped_token_ends_the_pipeline_and_the_rest_drain) {
  flow f = {.lines = 4, .tokens = -1, .drop_at = 20, .fail_at = -1};
  run_ok_once(flow_graph(&f), 3);
  assert_in_range(f.started, 21, 24);
  assert_int_equal(f.finished, f.started - 1);
}

TEST(a_pipeline_runs_again_after_a_failure) {
  flow f = {.lines = 5, .tokens = 100, .drop_at = -1, .fail_at = 42};
  taro_scheduler *scheduler = start_workers(3);
  taro_graph *graph = flow_graph(&f);
  assert_int_equal(taro_graph_run(graph, scheduler), 3);
  assert_in_range(f.finished, 38, 42);
  f.fail_at = -1;
  for (int run = 0; run < 2; run++) {
    run_ok(graph, scheduler);
    assert_int_equal(f.finished, 100);
  }
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
}

TEST(a_malformed_pipeline_is_refused) {
  const taro_stage stages[] = {{"good", produce, false}, {"parallel", square, true}, {0}};
  const taro_pipeline bad[] = {{.stages = stages, .stage_count = 0, .lines = 1},
                               {.stages = stages, .stage_count = 1, .lines = 0},
                               {.stages = stages + 1, .stage_count = 1, .lines = 1},
                               {.stages = stages, .stage_count = 3, .lines = 1}};
  taro_scheduler *scheduler = start_workers(1);
  for (int i = 0; i < 4; i++) {
    taro_graph *graph = taro_graph_create();
    assert_null(taro_graph_add_pipeline(graph, "bad", &bad[i]).first);
    assert_int_equal(taro_graph_run(graph, scheduler), TARO_GRAPH_INVALID);
    assert_non_null(strstr(taro_graph_message(graph), "pipeline"));
    taro_graph_destroy(graph);
  }
  taro_scheduler_destroy(scheduler);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(serial_stages_are_ordered_and_exclusive),
      cmocka_unit_test(a_dropped_token_ends_the_pipeline_and_the_rest_drain),
      cmocka_unit_test(a_pipeline_runs_again_after_a_failure),
      cmocka_unit_test(a_malformed_pipeline_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
