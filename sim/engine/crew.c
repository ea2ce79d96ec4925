#include "sim/engine/crew.h"

#include "sim/engine/batch.h"

typedef struct crew {
  frame *members; /* their stand-ins for the frames that post jobs */
  uint32_t count;
  taro_semaphore *calls;
  pthread_mutex_t lock; /* guards the rest, and the jobs */
  crew_job **jobs;      /* an stb_ds array, oldest first, of those that have shares to take */
  uint32_t frames;      /* that have not ended */
} crew;

/* Needs the lock. */
static uint32_t take_share(crew *c, crew_job *job) {
  if (job->taken + 1 == job->shares)
    for (size_t i = 0; i < arrlenu(c->jobs); i++)
      if (c->jobs[i] == job)
        arrdel(c->jobs, i);
  return job->taken++;
}

/* Does shares until none is left. It gives way after each, since a frame whose window has come
 * back from the device must soon launch the next. Returns false once the frames have ended. */
static bool serve(crew *c, frame *f) {
  for (;; taro_task_yield(f->task)) {
    pthread_mutex_lock(&c->lock);
    crew_job *job = arrlenu(c->jobs) && !taro_task_cancelled(f->task) ? c->jobs[0] : NULL;
    uint32_t share = job ? take_share(c, job) : 0;
    bool goes_on = c->frames > 0;
    pthread_mutex_unlock(&c->lock);
    if (!job)
      return goes_on;
    f->batch = job->batch;
    f->first_cycle = job->first_cycle;
    if (!job->work(f, share, job->context))
      return taro_task_fail(f->task, (int)f->error.status, "%s", f->error.message);
    pthread_mutex_lock(&c->lock);
    bool wakes = ++job->finished == job->shares && job->is_awaited;
    pthread_mutex_unlock(&c->lock);
    if (wakes)
      taro_semaphore_release(job->done);
  }
}

static void run_member(taro_task *task, void *argument) {
  frame *f = argument;
  crew *c = f->batch->run->crew;
  f->task = task;
  while (taro_semaphore_acquire(c->calls, task) && serve(c, f))
    continue;
}

void crew_create(lane_run *run) {
  uint32_t workers = taro_scheduler_workers(run->scheduler);
  bool has_idle_workers = workers > (run->target->on_device ? 1 : run->shape.batches);
  const bound_design *bound = run->prepared->bound;
  bool has_work = run->home.keeps || procedures_run_for_each_lane(run->prepared) ||
                  bound->host.waits || bound->host.calls_code_later ||
                  bound_has_effect(bound, EFFECT_PRINT) || bound_has_effect(bound, EFFECT_WRITE);
  crew *c = run->crew = arena_new(&run->arena, crew, 1);
  *c = (crew){arena_new(&run->arena, frame, workers), has_work && has_idle_workers ? workers : 0,
              memory_checked(taro_semaphore_create(0)), .lock = PTHREAD_MUTEX_INITIALIZER};
  for (frame *f = c->members; f < c->members + c->count; f++) {
    f->batch = run->batches;
    taro_graph_add_coroutine(run->graph, "help a batch", run_member, f, LANE_RUN_STACK_BYTES);
  }
}

void crew_prepare(lane_run *run) {
  run->crew->frames = run->shape.batches * run->shape.ring;
  array_clear(run->crew->jobs);
}

static void call(crew *c, uint32_t members) {
  for (uint32_t i = 0; i < members && i < c->count; i++)
    taro_semaphore_release(c->calls);
}

void crew_leave(lane_run *run) {
  crew *c = run->crew;
  pthread_mutex_lock(&c->lock);
  bool is_last = --c->frames == 0;
  pthread_mutex_unlock(&c->lock);
  call(c, is_last ? c->count : 0);
}

void crew_destroy(lane_run *run) {
  crew *c = run->crew;
  if (!c)
    return;
  for (uint32_t i = 0; i < c->count; i++)
    frame_free_desk(run, &c->members[i]);
  taro_semaphore_destroy(c->calls);
  pthread_mutex_destroy(&c->lock);
  arrfree(c->jobs);
}

uint32_t crew_size(const lane_run *run) {
  return run->crew->count ?: 1;
}

void crew_post(frame *f, crew_job *job) {
  crew *c = f->batch->run->crew;
  *job = (crew_job){job->work,      job->context,
                    job->shares,    f->batch,
                    f->first_cycle, .done = job->done ?: memory_checked(taro_semaphore_create(0))};
  if (!c->count || job->shares < 2)
    return;
  pthread_mutex_lock(&c->lock);
  arrput(c->jobs, job);
  pthread_mutex_unlock(&c->lock);
  call(c, job->shares);
}

bool crew_finish(frame *f, crew_job *job) {
  crew *c = f->batch->run->crew;
  for (uint32_t finished = 0;; finished = 1) {
    pthread_mutex_lock(&c->lock);
    job->finished += finished;
    bool has_share = job->taken < job->shares;
    uint32_t share = has_share ? take_share(c, job) : 0;
    bool waits = job->is_awaited = !has_share && job->finished < job->shares;
    pthread_mutex_unlock(&c->lock);
    if (!has_share)
      return !waits || taro_semaphore_acquire(job->done, f->task);
    if (!job->work(f, share, job->context))
      return false;
  }
}

void crew_free_job(crew_job *job) {
  taro_semaphore_destroy(job->done);
}
