/* Elapsed time. */
#ifndef TARO_BASE_CLOCK_H
#define TARO_BASE_CLOCK_H

#include <time.h>

/* 0 for the clock of a thread or a process that has gone. */
static inline double clock_read(clockid_t clock) {
  struct timespec now = {0, 0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_seconds(void) {
  return clock_read(CLOCK_MONOTONIC);
}

/* That long from now, as the timed waits of pthreads take it. */
static inline struct timespec clock_deadline(double seconds) {
  enum { SECOND = 1000000000 };
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  long long nanoseconds = until.tv_nsec + (long long)(seconds * SECOND);
  return (struct timespec){until.tv_sec + nanoseconds / SECOND, nanoseconds % SECOND};
}

#endif
