/* Asynchronous reads and writes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/taskgraph/support.h"

enum { RECORDS = 2000, PIPED_BYTES = 1 << 20 };

typedef struct {
  int fd;
  int32_t index;
} record;

TASK(write_and_read_back) {
  const record *r = argument;
  int32_t value = -1;
  int64_t offset = (int64_t)(RECORDS - 1 - r->index) * 4;
  EXPECT(task, taro_task_write(task, r->fd, &r->index, 4, offset) == 4);
  EXPECT(task, taro_task_read(task, r->fd, &value, 4, offset) == 4);
  EXPECT(task, value == r->index);
}

TEST(offsets_hold_with_far_more_requests_than_helpers) {
  FILE *file = tmpfile();
  record records[RECORDS];
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < RECORDS; i++) {
    records[i] = (record){fileno(file), i};
    if (i % 100)
      add_coroutine(graph, write_and_read_back, &records[i]);
    else
      taro_graph_add(graph, "plain", write_and_read_back, &records[i]);
  }
  run_ok_once(graph, 2);
  int32_t values[RECORDS + 1];
  assert_int_equal(fread(values, 4, RECORDS + 1, file), RECORDS);
  for (int i = 0; i < RECORDS; i++)
    assert_int_equal(values[i], RECORDS - 1 - i);
  fclose(file);
}

TASK(meet_ends_and_errors) {
  int fd = *(int *)argument;
  char text[16] = {0};
  EXPECT(task, taro_task_write(task, fd, "abc", 3, -1) == 3);
  EXPECT(task, taro_task_write(task, fd, "def", 3, -1) == 3);
  EXPECT(task, taro_task_read(task, fd, text, sizeof text, 2) == 4 && !strcmp(text, "cdef"));
  EXPECT(task, taro_task_read(task, fd, text, sizeof text, 100) == 0);
  EXPECT(task, taro_task_read(task, fd, text, 1, -2) == -EINVAL);
  EXPECT(task, taro_task_read(task, -1, text, 1, 0) == -EBADF);
  int full = open("/dev/full", O_WRONLY);
  EXPECT(task, taro_task_write(task, full, "x", 1, -1) == -ENOSPC);
  close(full);
}

TEST(short_reads_and_errors_are_returned) {
  FILE *file = tmpfile();
  int fd = fileno(file);
  taro_graph *graph = taro_graph_create();
  add_coroutine(graph, meet_ends_and_errors, &fd);
  run_ok_once(graph, 2);
  fclose(file);
}

typedef struct {
  int ends[2];
  char sent[PIPED_BYTES], received[PIPED_BYTES];
} piped;

TASK(receive) {
  piped *p = argument;
  EXPECT(task, taro_task_read(task, p->ends[0], p->received, PIPED_BYTES, -1) == PIPED_BYTES);
}

TASK(send) {
  piped *p = argument;
  EXPECT(task, taro_task_write(task, p->ends[1], p->sent, PIPED_BYTES, -1) == PIPED_BYTES);
}

/* The data is many times what a pipe holds, so the only worker must be free for the sender. */
TEST(a_blocked_read_frees_its_worker) {
  piped *p = test_calloc(1, sizeof *p);
  for (int i = 0; i < PIPED_BYTES; i++)
    p->sent[i] = (char)(i % 251);
  assert_int_equal(pipe(p->ends), 0);
  taro_graph *graph = taro_graph_create();
  add_coroutine(graph, receive, p);
  add_coroutine(graph, send, p);
  run_ok_once(graph, 1);
  assert_memory_equal(p->sent, p->received, PIPED_BYTES);
  close(p->ends[0]);
  close(p->ends[1]);
  test_free(p);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(offsets_hold_with_far_more_requests_than_helpers),
      cmocka_unit_test(short_reads_and_errors_are_returned),
      cmocka_unit_test(a_blocked_read_frees_its_worker),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
