#include "sim/cli/interrupt.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
enum { CAUGHT_COUNT = sizeof caught / sizeof *caught };

/* A handler has nowhere else to keep them. */
static volatile sig_atomic_t first_signal;
static volatile double first_time;

/* Tools such as timeout send one signal twice, which must not count as a second Ctrl-C. */
static void note(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double seconds = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  if (!first_signal) {
    first_time = seconds;
    first_signal = number;
  } else if (seconds > first_time + 1) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

static void replace_handlers(sighandler_t from, sighandler_t to) {
  for (int i = 0; i < CAUGHT_COUNT; i++) {
    struct sigaction action;
    if (sigaction(caught[i], NULL, &action) == 0 && action.sa_handler == from)
      sigaction(caught[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESTART}, NULL);
  }
}

const volatile int *interrupt_catch(void) {
  replace_handlers(SIG_DFL, note);
  return &first_signal;
}

void interrupt_release(void) {
  replace_handlers(note, SIG_DFL);
}

void interrupt_obey(void) {
  if (!first_signal)
    return;
  fflush(stdout);
  interrupt_release();
  raise(first_signal);
}
