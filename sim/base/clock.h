/* Elapsed time. */
#ifndef TARO_BASE_CLOCK_H
#define TARO_BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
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
