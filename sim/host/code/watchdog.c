#include "sim/host/code/watchdog.h"

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "sim/base/clock.h"

#define LOOK_SECONDS 0.25

struct watchdog {
  code_copies *copies;
  double seconds;
  sem_t is_over;
  pthread_t thread;
};

static void protect_code(const code_copy *copy, int protection) {
  mprotect(copy->code, copy->image->code_bytes, protection);
}

static void look_at(const watchdog *dog, code_copy *copy) {
  copy_watch *w = &copy->watch;
  clockid_t runner = atomic_load_explicit(&w->runner, memory_order_acquire);
  uint64_t turn = atomic_load_explicit(&w->turn, memory_order_relaxed);
  if (!runner || atomic_load(&w->stopped_turn))
    return;
  double now = clock_read(runner);
  if (turn != w->seen_turn || runner != w->seen_runner) {
    w->seen_turn = turn;
    w->seen_runner = runner;
    w->seen_seconds = now;
  } else if (now - w->seen_seconds >= dog->seconds) {
    atomic_store(&w->stopped_turn, turn);
    protect_code(copy, PROT_READ);
  }
}

static void *watch(void *argument) {
  watchdog *dog = argument;
  for (struct timespec next;
       next = clock_deadline(LOOK_SECONDS), sem_timedwait(&dog->is_over, &next) != 0;) {
    pthread_mutex_lock(&dog->copies->lock);
    array_each (copy, dog->copies->all)
      look_at(dog, *copy);
    pthread_mutex_unlock(&dog->copies->lock);
  }
  return NULL;
}

watchdog *watchdog_start(code_copies *copies, double seconds, taro_error *error) {
  watchdog *dog = memory_checked(malloc(sizeof *dog));
  *dog = (watchdog){copies, .seconds = seconds};
  sem_init(&dog->is_over, 0, 0);
  int failure = pthread_create(&dog->thread, NULL, watch, dog);
  if (!failure)
    return dog;
  free(dog);
  error_from_errno(error, failure, "start", "a thread for --time-limit");
  return NULL;
}

/* A turn may have ended by itself just as it ran out. */
void watchdog_stop(watchdog *dog) {
  if (!dog)
    return;
  sem_post(&dog->is_over);
  pthread_join(dog->thread, NULL);
  array_each (copy, dog->copies->all)
    if (atomic_load(&(*copy)->watch.stopped_turn))
      protect_code(*copy, PROT_READ | PROT_EXEC);
  sem_destroy(&dog->is_over);
  free(dog);
}

int watchdog_take_fault(code_copy *copy, const void *address) {
  uint64_t stopped = atomic_load(&copy->watch.stopped_turn);
  if (!stopped || (uintptr_t)address - (uintptr_t)copy->code >= copy->image->code_bytes)
    return SIGSEGV;
  protect_code(copy, PROT_READ | PROT_EXEC);
  bool has_run_out = stopped == atomic_load(&copy->watch.turn);
  copies_count_turn(copy);
  atomic_store(&copy->watch.stopped_turn, 0);
  return has_run_out ? SIGXCPU : 0;
}
