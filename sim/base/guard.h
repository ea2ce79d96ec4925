/* Keeps a command from writing over its own inputs, or writing two outputs to one file.
 *
 * A command declares each file that it reads, and each that it will write before it writes any.
 * Paths are compared by the file that they lead to, so `--results out/../tb.sv` clashes with the
 * source `tb.sv`, as does a symbolic or hard link to it. Devices and pipes never clash.
 * Any thread may call these. */
#ifndef TARO_BASE_GUARD_H
#define TARO_BASE_GUARD_H

#include <pthread.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

typedef enum {
  GUARD_INPUT,
  GUARD_DATA, /* an input that the design loads, and so may also write */
  GUARD_OUTPUT,
  GUARD_DESIGN_OUTPUT, /* of $fopen or $writemem */
} guard_use;

typedef struct {
  guard_use use;
  const char *role; /* such as "the source" or "--results"; it must outlive the guard */
  const char *path; /* with NULL there is no file, and no clash */
  /* Where the caller knows that nothing lies at the path, not even a link: its file_resolve. That
   * saves some ten system calls. */
  const char *absent_at;
} guarded_file;

/* The lock is for all fields. */
typedef struct {
  pthread_mutex_t lock;
  arena arena;
  guarded_file *files;     /* an stb_ds array */
  struct guard_key *keys;  /* an stb_ds map, from where a file lies to its index */
  const taro_error *clash; /* the first */
} guard;

void guard_begin(guard *g);
void guard_end(guard *g);

/* A clash stays with the guard, so several files can be declared before one guard_check. An input
 * that does not exist is ignored, and so is a repeated declaration. */
void guard_declare(guard *g, guard_use use, const char *role, const char *path);

/* Fails, with status 2 and both names, if any declared files clash. */
bool guard_check(guard *g, taro_error *error);

/* Fails if the file would clash, and does not declare it. */
bool guard_try(guard *g, guard_use use, const char *role, const char *path, taro_error *error);

/* The same as guard_declare and guard_try. */
void guard_declare_file(guard *g, const guarded_file *file);
bool guard_try_file(guard *g, const guarded_file *file, taro_error *error);

/* Whether `holds` is true of the path of any GUARD_OUTPUT. */
bool guard_any_output(guard *g, bool (*holds)(const char *path));

#endif
