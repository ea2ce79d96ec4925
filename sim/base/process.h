/* Running other programs. No shell sees the arguments. */
#ifndef TARO_BASE_PROCESS_H
#define TARO_BASE_PROCESS_H

#include <stdatomic.h>
#include <sys/types.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

typedef struct {
  pid_t id;
  int output; /* the end of a pipe that reads its standard output and standard error */
} process;

typedef struct {
  int status;   /* its exit status, or 128 plus the signal that ended it */
  char *output; /* what it printed that nobody had read, in the arena */
} process_result;

/* `argv` ends with NULL, and argv[0] is looked for on PATH. `folder` is its working folder, or
 * NULL for ours. A program that cannot be started is a TARO_MACHINE error. */
bool process_start(process *p, const char *const *argv, const char *folder, taro_error *error);

/* The same in our folder, with a socket as its descriptor `number`. `*channel` gets our end. */
bool process_start_talking(process *p, const char *const *argv, int number, int *channel,
                           taro_error *error);

process_result process_wait(process *p, arena *a);

/* process_start and process_wait. A program that ran and failed is no error: see the status. */
bool process_run(arena *a, const char *const *argv, const char *folder, process_result *result,
                 taro_error *error);

/* As process_run, but ends the program and its children once another thread sets `stop`. Unless
 * that is NULL, they have a process group of their own, which a terminal's signals do not reach. */
bool process_run_until(arena *a, const char *const *argv, const char *folder,
                       const atomic_bool *stop, process_result *result, taro_error *error);

/* Sends SIGTERM to all descendants of this process. */
void process_end_descendants(void);

/* How many CPUs this process may use. */
unsigned process_cores(void);

/* Fails if the program that embeds the library has chosen a locale in which the C library would
 * read and write real numbers otherwise. */
bool process_check_locale(taro_error *error);

#endif
