#include "sim/cli/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "taro/sim.h"

static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
enum { CAUGHT_COUNT = sizeof caught / sizeof *caught, STACK_BYTES = 256 << 10 };

/* A handler has nowhere else to keep them. */
static volatile sig_atomic_t is_put_off, first_signal, fatal_signal;
static volatile double first_time;
static sem_t is_fatal;

static void end_by(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

/* A handler may not do this itself. */
static void *await_fatal(void *unused) {
  TEMP_FAILURE_RETRY(sem_wait(&is_fatal));
  taro_abandon();
  end_by(fatal_signal);
  return unused;
}

/* Tools such as timeout send one signal twice, which must not count as a second Ctrl-C. */
static void note(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double seconds = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  bool is_repeated = first_signal && seconds > first_time + 1;
  if (!first_signal) {
    first_time = seconds;
    first_signal = number;
  }
  if (fatal_signal && is_repeated) {
    end_by(number);
  } else if (!is_put_off || is_repeated) {
    first_time = seconds;
    fatal_signal = number;
    sem_post(&is_fatal);
  }
}

void interrupt_begin(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sem_init(&is_fatal, false, 0);
  bool has_thread = pthread_create(&(pthread_t){0}, &attributes, await_fatal, NULL) == 0;
  pthread_attr_destroy(&attributes);
  for (int i = 0; has_thread && i < CAUGHT_COUNT; i++) {
    struct sigaction action;
    if (sigaction(caught[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
      sigaction(caught[i], &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART}, NULL);
  }
}

const volatile int *interrupt_catch(void) {
  is_put_off = true;
  return &first_signal;
}

void interrupt_release(void) {
  is_put_off = false;
}

void interrupt_obey(void) {
  if (!first_signal)
    return;
  fflush(stdout);
  interrupt_end();
  end_by(first_signal);
}

void interrupt_end(void) {
  while (fatal_signal)
    pause();
}
