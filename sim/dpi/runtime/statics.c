/* The functions of the C library that keep something between calls, in a library. Each gives what
 * it would in a fresh process. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime.h"

WRAPPED(rand);
WRAPPED(srand);
WRAPPED(random);
WRAPPED(srandom);
WRAPPED(drand48);
WRAPPED(lrand48);
WRAPPED(mrand48);
WRAPPED(srand48);
WRAPPED(strtok);
WRAPPED(localtime);
WRAPPED(gmtime);
WRAPPED(ctime);
WRAPPED(asctime);
WRAPPED(signal);
WRAPPED(__sysv_signal); /* NOLINT(*-reserved-identifier, cert-dcl*) */
WRAPPED(sigaction);

static struct {
  struct random_data data;
  char state[128];
} generator;

static struct random_data *random_data(void) {
  if (!generator.data.state)
    initstate_r(1, generator.state, sizeof generator.state, &generator.data);
  return &generator.data;
}

long wrap_random(void) {
  int32_t value = 0;
  random_r(random_data(), &value);
  return value;
}

int wrap_rand(void) {
  return (int)wrap_random();
}

void wrap_srandom(unsigned seed) {
  srandom_r(seed, random_data());
}

void wrap_srand(unsigned seed) {
  wrap_srandom(seed);
}

static struct drand48_data generator48;

double wrap_drand48(void) {
  double value = 0;
  drand48_r(&generator48, &value);
  return value;
}

long wrap_lrand48(void) {
  long value = 0;
  lrand48_r(&generator48, &value);
  return value;
}

long wrap_mrand48(void) {
  long value = 0;
  mrand48_r(&generator48, &value);
  return value;
}

void wrap_srand48(long seed) {
  srand48_r(seed, &generator48);
}

char *wrap_strtok(char *text, const char *delimiters) {
  static char *rest;
  return strtok_r(text, delimiters, &rest);
}

static struct tm calendar;

struct tm *wrap_localtime(const time_t *time) {
  return localtime_r(time, &calendar);
}

struct tm *wrap_gmtime(const time_t *time) {
  return gmtime_r(time, &calendar);
}

char *wrap_asctime(const struct tm *time) {
  static char text[26];
  return asctime_r(time, text);
}

char *wrap_ctime(const time_t *time) {
  return wrap_asctime(wrap_localtime(time));
}

/* No signal is meant for one lane, so no handler is ever called. Code that can raise one itself has
 * a process of its own. */
sighandler_t wrap_signal(int number, sighandler_t handler) {
  (void)number, (void)handler;
  return SIG_DFL;
}

sighandler_t wrap___sysv_signal(int number, sighandler_t handler) {
  return wrap_signal(number, handler);
}

int wrap_sigaction(int number, const struct sigaction *action, struct sigaction *earlier) {
  (void)number, (void)action;
  if (earlier)
    *earlier = (struct sigaction){.sa_handler = SIG_DFL};
  return 0;
}
