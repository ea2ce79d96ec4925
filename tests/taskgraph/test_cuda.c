/* The CUDA awaiters, on whichever driver is loaded: the real one or the mock. */
#include <string.h>

#include "tests/taskgraph/gpu.h"
#include "tests/taskgraph/support.h"

typedef struct {
  test_gpu *gpu;
  taro_cuda_mode mode;
  unsigned word;
  cu_stream stream;
} job;

static uint32_t *word_of(const job *j) {
  return &j->gpu->host[j->word];
}

TASK(count_to_20) {
  const job *j = argument;
  *word_of(j) = 0;
  for (uint32_t i = 1; i <= 20; i++) {
    taro_cuda_check(j->gpu->cuda, task, gpu_increment(j->gpu, task, j->mode, j->word));
    EXPECT(task, *word_of(j) == i);
  }
}

TEST(results_are_there_after_each_kind_of_await) {
  job jobs[60];
  taro_graph *graph = taro_graph_create();
  for (unsigned i = 0; i < 60; i++) {
    jobs[i] = (job){.gpu = *state, .mode = i % 3, .word = i};
    if (i < 6)
      taro_graph_add(graph, "plain", count_to_20, &jobs[i]);
    else
      add_coroutine(graph, count_to_20, &jobs[i]);
  }
  run_ok_once(graph, 4);
}

static int enqueue_hold(cu_stream stream, void *argument) {
  job *j = argument;
  j->stream = stream;
  return gpu_launch(j->gpu, j->gpu->hold, (uintptr_t)word_of(j), stream);
}

TASK(await_hold) {
  job *j = argument;
  taro_cuda *cuda = j->gpu->cuda;
  taro_cuda_check(cuda, task, taro_cuda_run(cuda, task, j->mode, enqueue_hold, j));
  EXPECT(task, __atomic_load_n(word_of(j), __ATOMIC_ACQUIRE));
}

TASK(let_go) {
  __atomic_store_n(word_of(argument), 1, __ATOMIC_RELEASE);
}

/* The kernels end only when the one worker has gone on to the last task. */
TEST(the_worker_is_free_and_streams_are_loaded_evenly) {
  for (taro_cuda_mode mode = TARO_CUDA_POLL; mode <= TARO_CUDA_CALLBACK; mode++) {
    job jobs[3 * GPU_STREAMS];
    taro_graph *graph = taro_graph_create();
    for (int i = 0; i < 3 * GPU_STREAMS; i++) {
      jobs[i] = (job){.gpu = *state, .mode = mode};
      add_coroutine(graph, await_hold, &jobs[i]);
    }
    *word_of(jobs) = 0;
    taro_graph_add(graph, "let go", let_go, jobs);
    run_ok_once(graph, 1);
    for (int i = 0; i < 3 * GPU_STREAMS; i++)
      for (int k = 0; k < i; k++)
        assert_int_equal(jobs[i].stream == jobs[k].stream, (i - k) % GPU_STREAMS == 0);
  }
}

/* Workers start with no context, and each round moves the task to whichever is free. */
TASK(use_own_stream) {
  const job *j = argument;
  const test_gpu *gpu = j->gpu;
  cu_stream stream = NULL;
  *word_of(j) = 0;
  EXPECT(task, !taro_cuda_enter(gpu->cuda));
  EXPECT(task, !gpu->driver.cuStreamCreate(&stream, CU_STREAM_FLAG_NON_BLOCKING));
  for (uint32_t i = 1; i <= 20; i++) {
    EXPECT(task, !gpu_launch(gpu, gpu->add_one, (uintptr_t)word_of(j), stream));
    EXPECT(task, !taro_cuda_await(gpu->cuda, task, j->mode, stream));
    EXPECT(task, *word_of(j) == i);
    /* A callback is itself work on the stream, and may not yet have returned. */
    cu_result idle = gpu->driver.cuStreamQuery(stream);
    EXPECT(task, !idle || (j->mode == TARO_CUDA_CALLBACK && idle == CU_ERROR_NOT_READY));
  }
  EXPECT(task, !gpu->driver.cuStreamDestroy(stream));
}

TEST(the_context_follows_a_task_between_workers) {
  for (unsigned mode = 0; mode < 3; mode++) {
    job jobs[3];
    taro_scheduler *scheduler =
        taro_scheduler_create(&(taro_scheduler_options){.workers = 8, .oblivious = true});
    taro_graph *graph = taro_graph_create();
    for (unsigned i = 0; i < 3; i++) {
      jobs[i] = (job){.gpu = *state, .mode = mode, .word = i};
      add_coroutine(graph, use_own_stream, &jobs[i]);
    }
    run_ok(graph, scheduler);
    taro_graph_destroy(graph);
    taro_scheduler_destroy(scheduler);
  }
}

static int enqueue_then_fail(cu_stream stream, void *argument) {
  const job *j = argument;
  cu_result result = gpu_launch(j->gpu, j->gpu->add_one, (uintptr_t)word_of(j), stream);
  return result ? result : CU_ERROR_OUT_OF_MEMORY;
}

TASK(fail_to_enqueue) {
  job *j = argument;
  *word_of(j) = 0;
  int result = taro_cuda_run(j->gpu->cuda, task, j->mode, enqueue_then_fail, j);
  EXPECT(task, *word_of(j) == 1);
  taro_cuda_check(j->gpu->cuda, task, result);
}

TEST(a_failed_enqueue_is_awaited_and_reported) {
  taro_scheduler *scheduler = start_workers(2);
  for (unsigned mode = 0; mode < 3; mode++) {
    job j = {.gpu = *state, .mode = mode};
    taro_graph *graph = taro_graph_create();
    taro_graph_add_coroutine(graph, "upload", fail_to_enqueue, &j, 0);
    assert_int_equal(taro_graph_run(graph, scheduler), TARO_GRAPH_DEVICE);
    assert_string_equal(taro_graph_message(graph), "the GPU failed in task 'upload': out of memory "
                                                   "(CUDA_ERROR_OUT_OF_MEMORY)");
    taro_graph_destroy(graph);
  }
  taro_scheduler_destroy(scheduler);
}

TEST(a_missing_device_is_named) {
  char message[256];
  assert_null(taro_cuda_create(999, 0, message, sizeof message));
  assert_non_null(strstr(message, "cannot open GPU 999"));
  assert_non_null(strstr(message, "CUDA_ERROR_INVALID_DEVICE"));
}

int main(void) {
  test_gpu gpu;
  if (!gpu_open(&gpu))
    return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(results_are_there_after_each_kind_of_await, &gpu),
      cmocka_unit_test_prestate(the_worker_is_free_and_streams_are_loaded_evenly, &gpu),
      cmocka_unit_test_prestate(the_context_follows_a_task_between_workers, &gpu),
      cmocka_unit_test_prestate(a_failed_enqueue_is_awaited_and_reported, &gpu),
      cmocka_unit_test(a_missing_device_is_named),
  };
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  gpu_close(&gpu);
  return failures;
}
