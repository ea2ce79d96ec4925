/* Every feature at once, for the sanitizers: taskgraph_stress WORKERS.
 *
 * Tasks pass data in plain variables, so that ThreadSanitizer checks each ordering promised. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/taskgraph/gpu.h"
#include "tests/taskgraph/support.h"

enum { NODES = 600, FAN_IN = 3, LINES = 5, TOKENS = 200, RUNS = 12 };

typedef struct {
  unsigned workers;
  test_gpu gpu;
} setting;

typedef struct node {
  struct world *world;
  unsigned index, action;
  const struct node *inputs[FAN_IN];
  unsigned run; /* the last in which it ended */
} node;

typedef struct world {
  test_gpu *gpu;
  FILE *file;
  taro_graph *graph;
  taro_semaphore *mutex;
  taro_event *event;
  unsigned run, fail_at;
  unsigned guarded;   /* by the semaphore */
  unsigned announced; /* before the event is set */
  uint64_t buffers[LINES], consumed;
  atomic_int started;
  node nodes[NODES];
} world;

static void take_mutex(taro_task *task, node *n) {
  if (!taro_semaphore_acquire(n->world->mutex, task))
    return;
  unsigned seen = n->world->guarded;
  taro_task_yield(task);
  n->world->guarded = seen + 1;
  taro_semaphore_release(n->world->mutex);
}

static void wait_for_event(taro_task *task, node *n) {
  if (taro_event_wait(n->world->event, task))
    EXPECT(task, n->world->announced == n->world->run);
}

static bool counted_down(void *count) {
  return --*(unsigned *)count == 0;
}

static void poll_a_while(taro_task *task, node *n) {
  unsigned count = 1 + n->index % 7;
  taro_task_poll(task, counted_down, &count, n->index % 2 ? n->world : NULL);
  EXPECT(task, count == 0);
}

static void use_file(taro_task *task, node *n) {
  int fd = fileno(n->world->file);
  unsigned back = 0;
  EXPECT(task, taro_task_write(task, fd, &n->world->run, 4, 4L * n->index) == 4);
  EXPECT(task, taro_task_read(task, fd, &back, 4, 4L * n->index) == 4 && back == n->world->run);
}

static void use_gpu(taro_task *task, node *n) {
  test_gpu *gpu = n->world->gpu;
  if (n->index >= GPU_WORDS)
    return;
  uint32_t before = gpu->host[n->index];
  taro_cuda_check(gpu->cuda, task, gpu_increment(gpu, task, n->index % 3, n->index));
  EXPECT(task, gpu->host[n->index] == before + 1);
}

TASK(resume_at_once) {
  taro_task_resume(task);
}

static void bounce(taro_task *task, node *n) {
  for (unsigned i = 0; i < n->index % 5; i++) {
    taro_task_suspend(task, resume_at_once, NULL);
    taro_task_yield(task);
  }
}

/* A plain task takes only the first four, which need no other task's help. */
static void (*const actions[])(taro_task *, node *) = {bounce,  poll_a_while, use_file,
                                                       use_gpu, take_mutex,   wait_for_event};

TASK(run_node) {
  node *n = argument;
  world *w = n->world;
  w->started++;
  for (int i = 0; i < FAN_IN; i++)
    EXPECT(task, !n->inputs[i] || n->inputs[i]->run == w->run);
  actions[n->action](task, n);
  if (n->index == w->fail_at)
    taro_task_fail(task, 1, "planned");
  n->run = w->run;
}

TASK(announce) {
  world *w = argument;
  for (int i = 0; i < 20; i++)
    taro_task_yield(task);
  w->announced = w->run;
  taro_event_set(w->event);
}

STAGE(produce) {
  ((world *)argument)->buffers[line] = token;
  return token < TOKENS;
}

STAGE(transform) {
  taro_task_yield(task);
  ((world *)argument)->buffers[line] *= 3;
  return true;
}

STAGE(consume) {
  world *w = argument;
  return EXPECT(task, w->buffers[line] == 3 * w->consumed++);
}

static void add_nodes(world *w, unsigned seed) {
  taro_task *tasks[NODES];
  for (unsigned i = 0; i < NODES; i++) {
    node *n = &w->nodes[i];
    bool plain = rand_r(&seed) % 4 == 0;
    *n = (node){.world = w, .index = i, .action = rand_r(&seed) % (plain ? 4 : 6)};
    tasks[i] = plain ? taro_graph_add(w->graph, "plain", run_node, n)
                     : taro_graph_add_coroutine(w->graph, "node", run_node, n, (64 << 10) << i % 3);
    for (int k = i ? rand_r(&seed) % (FAN_IN + 1) : 0; k-- > 0;) {
      unsigned input = rand_r(&seed) % i;
      n->inputs[k] = &w->nodes[input];
      taro_task_precede(tasks[input], tasks[i]);
    }
  }
}

static world *create_world(test_gpu *gpu, unsigned seed) {
  world *w = calloc(1, sizeof *w);
  w->gpu = gpu;
  w->file = tmpfile();
  w->graph = taro_graph_create();
  w->mutex = taro_semaphore_create(1);
  w->event = taro_event_create();
  add_nodes(w, seed);
  add_coroutine(w->graph, announce, w);
  const taro_stage stages[] = {
      {"produce", produce, false}, {"transform", transform, true}, {"consume", consume, false}};
  taro_graph_add_pipeline(
      w->graph, "pipeline",
      &(taro_pipeline){.stages = stages, .stage_count = 3, .lines = LINES, .argument = w});
  return w;
}

static void destroy_world(world *w) {
  taro_graph_destroy(w->graph);
  taro_event_destroy(w->event);
  taro_semaphore_destroy(w->mutex);
  fclose(w->file);
  free(w);
}

static void assert_complete(const world *w) {
  unsigned lockers = 0;
  for (unsigned i = 0; i < NODES; i++) {
    assert_int_equal(w->nodes[i].run, w->run);
    lockers += actions[w->nodes[i].action] == take_mutex;
  }
  assert_int_equal(w->started, NODES);
  assert_int_equal(w->guarded, lockers);
  assert_int_equal(w->consumed, TOKENS);
}

/* Whole runs, runs that fail and runs that are cancelled take turns on the same graph. */
static void run_world(world *w, taro_scheduler *scheduler) {
  w->run++;
  w->fail_at = w->run % 3 == 1 ? w->run * 37 % NODES : NODES;
  w->started = 0;
  w->guarded = w->consumed = 0;
  taro_event_reset(w->event);
  if (w->run % 3 == 0) {
    run_ok(w->graph, scheduler);
    assert_complete(w);
  } else if (w->fail_at < NODES) {
    taro_graph_run(w->graph, scheduler);
    assert_string_equal(taro_graph_message(w->graph), "planned");
  } else {
    taro_graph_schedule(w->graph, scheduler);
    wait_for_count(&w->started, (int)(w->run * 53 % NODES));
    taro_graph_cancel(w->graph);
    int code = taro_graph_wait(w->graph);
    assert_true(code == TARO_GRAPH_CANCELLED || code == TARO_GRAPH_OK);
  }
}

static void count_stretch(const taro_stretch *stretch, void *counts) {
  ((unsigned *)counts)[stretch->worker]++;
}

TEST(random_graphs_of_every_kind_of_task) {
  setting *s = *state;
  for (unsigned seed = 1; seed <= 2; seed++) {
    unsigned *stretches = calloc(s->workers, sizeof *stretches);
    taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){
        .workers = s->workers, .oblivious = seed == 2, count_stretch, stretches});
    world *w = create_world(&s->gpu, seed);
    for (int run = 0; run < RUNS; run++)
      run_world(w, scheduler);
    destroy_world(w);
    taro_scheduler_destroy(scheduler);
    free(stretches);
  }
}

TASK(increment) {
  ++*(unsigned *)argument;
}

/* The pauses catch workers at every point on their way to sleep. A lost wake-up hangs. */
TEST(no_wake_up_is_lost) {
  taro_scheduler *scheduler = start_workers(((setting *)*state)->workers);
  unsigned counts[2][3] = {0};
  taro_graph *graphs[2];
  for (int g = 0; g < 2; g++) {
    graphs[g] = taro_graph_create();
    for (int i = 0; i < 3; i++)
      add_coroutine(graphs[g], increment, &counts[g][i]);
  }
  for (unsigned run = 1; run <= 500; run++) {
    taro_graph_schedule(graphs[0], scheduler);
    run_ok(graphs[1], scheduler);
    assert_int_equal(taro_graph_wait(graphs[0]), TARO_GRAPH_OK);
    for (int i = 0; i < 6; i++)
      assert_int_equal(counts[i / 3][i % 3], run);
    usleep(run * 7 % 400);
  }
  taro_graph_destroy(graphs[0]);
  taro_graph_destroy(graphs[1]);
  taro_scheduler_destroy(scheduler);
}

TEST(a_fan_wider_than_a_deque_runs_each_task_once) {
  enum { WIDTH = 20000 };
  unsigned *counts = calloc(WIDTH, sizeof *counts);
  taro_graph *graph = taro_graph_create();
  taro_task *root = taro_graph_add(graph, "root", increment, counts);
  for (int i = 1; i < WIDTH; i++)
    taro_task_precede(root, taro_graph_add(graph, "leaf", increment, &counts[i]));
  run_ok_once(graph, ((setting *)*state)->workers);
  for (int i = 0; i < WIDTH; i++)
    assert_int_equal(counts[i], 1);
  free(counts);
}

TASK(await_one_callback) {
  test_gpu *gpu = argument;
  taro_cuda_check(gpu->cuda, task, gpu_increment(gpu, task, TARO_CUDA_CALLBACK, 0));
}

/* The driver's thread may still be inside taro_task_resume as the scheduler is destroyed. */
TEST(a_scheduler_can_go_as_soon_as_its_run_ends) {
  setting *s = *state;
  s->gpu.host[0] = 0;
  for (int run = 0; run < 20; run++) {
    taro_graph *graph = taro_graph_create();
    taro_graph_add_coroutine(graph, "await", await_one_callback, &s->gpu, 0);
    run_ok_once(graph, s->workers);
  }
  assert_int_equal(s->gpu.host[0], 20);
}

int main(int argc, char **argv) {
  setting s = {.workers = argc == 2 ? (unsigned)strtoul(argv[1], NULL, 10) : 0};
  if (!s.workers || !gpu_open(&s.gpu))
    return 2;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(random_graphs_of_every_kind_of_task, &s),
      cmocka_unit_test_prestate(no_wake_up_is_lost, &s),
      cmocka_unit_test_prestate(a_fan_wider_than_a_deque_runs_each_task_once, &s),
      cmocka_unit_test_prestate(a_scheduler_can_go_as_soon_as_its_run_ends, &s),
  };
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  gpu_close(&s.gpu);
  return failures;
}
