/* Blocking calls, file I/O among them, on helper threads. */
#include <errno.h>
#include <unistd.h>

#include "sim/taskgraph/scheduler.h"

/* Lies on its task's stack. */
typedef struct tg_call {
  taro_task *task;
  void (*function)(void *argument);
  void *argument;
  STAILQ_ENTRY(tg_call) in_calls;
} tg_call;

void tg_helpers_init(tg_helpers *helpers) {
  *helpers = (tg_helpers){.lock = PTHREAD_MUTEX_INITIALIZER, .wanted = PTHREAD_COND_INITIALIZER};
  STAILQ_INIT(&helpers->calls);
}

void tg_helpers_destroy(tg_helpers *helpers) {
  pthread_mutex_lock(&helpers->lock);
  helpers->stopping = true;
  pthread_cond_broadcast(&helpers->wanted);
  pthread_mutex_unlock(&helpers->lock);
  for (unsigned i = 0; i < helpers->thread_count; i++)
    pthread_join(helpers->threads[i], NULL);
  pthread_cond_destroy(&helpers->wanted);
  pthread_mutex_destroy(&helpers->lock);
}

/* Returns NULL when the scheduler stops. */
static tg_call *next_call(tg_helpers *helpers) {
  pthread_mutex_lock(&helpers->lock);
  while (STAILQ_EMPTY(&helpers->calls) && !helpers->stopping)
    pthread_cond_wait(&helpers->wanted, &helpers->lock);
  tg_call *call = STAILQ_FIRST(&helpers->calls);
  if (call)
    STAILQ_REMOVE_HEAD(&helpers->calls, in_calls);
  pthread_mutex_unlock(&helpers->lock);
  return call;
}

static void *helper_main(void *argument) {
  tg_helpers *helpers = argument;
  pthread_setname_np(pthread_self(), "taro helper");
  for (tg_call *call; (call = next_call(helpers));) {
    call->function(call->argument);
    pthread_mutex_lock(&helpers->lock);
    helpers->unfinished--;
    pthread_mutex_unlock(&helpers->lock);
    taro_task_resume(call->task);
  }
  return NULL;
}

/* Returns false if there is no helper, and none can be started. */
static bool queue_call(tg_helpers *helpers, tg_call *call) {
  pthread_mutex_lock(&helpers->lock);
  unsigned count = helpers->thread_count;
  if (helpers->unfinished >= count && count < TG_MOST_HELPERS &&
      pthread_create(&helpers->threads[count], NULL, helper_main, helpers) == 0)
    helpers->thread_count++;
  bool queued = helpers->thread_count > 0;
  if (queued) {
    STAILQ_INSERT_TAIL(&helpers->calls, call, in_calls);
    helpers->unfinished++;
  }
  pthread_mutex_unlock(&helpers->lock);
  pthread_cond_signal(&helpers->wanted);
  return queued;
}

static void publish(taro_task *task, void *argument) {
  tg_call *call = argument;
  if (queue_call(&task->worker->scheduler->helpers, call))
    return;
  call->function(call->argument);
  taro_task_resume(task);
}

void taro_task_offload(taro_task *task, void (*call)(void *argument), void *argument) {
  if (task->coroutine)
    taro_task_suspend(task, publish,
                      &(tg_call){.task = task, .function = call, .argument = argument});
  else
    call(argument);
}

typedef struct {
  int fd;
  char *into;       /* for a read */
  const char *from; /* for a write */
  size_t bytes;
  int64_t offset;
  int64_t result;
} transfer;

static ssize_t transfer_some(const transfer *t, size_t done) {
  size_t left = t->bytes - done;
  if (t->offset == -1)
    return t->from ? write(t->fd, t->from + done, left) : read(t->fd, t->into + done, left);
  off_t offset = t->offset + (off_t)done;
  return t->from ? pwrite(t->fd, t->from + done, left, offset)
                 : pread(t->fd, t->into + done, left, offset);
}

/* Not inlined, so that errno is the calling thread's. */
__attribute__((noinline)) static void transfer_all(void *argument) {
  transfer *t = argument;
  size_t done = 0;
  while (done < t->bytes) {
    ssize_t moved = transfer_some(t, done);
    if (moved == 0)
      break;
    if (moved > 0) {
      done += (size_t)moved;
    } else if (errno != EINTR) {
      t->result = -errno;
      return;
    }
  }
  t->result = (int64_t)done;
}

int64_t taro_task_read(taro_task *task, int fd, void *buffer, size_t bytes, int64_t offset) {
  transfer t = {.fd = fd, .into = buffer, .bytes = bytes, .offset = offset};
  taro_task_offload(task, transfer_all, &t);
  return t.result;
}

int64_t taro_task_write(taro_task *task, int fd, const void *buffer, size_t bytes, int64_t offset) {
  if (!buffer && bytes)
    return -EFAULT;
  transfer t = {.fd = fd, .from = buffer, .bytes = bytes, .offset = offset};
  taro_task_offload(task, transfer_all, &t);
  return t.result;
}
