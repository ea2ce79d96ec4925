/* A scratch folder in which compilers run side by side, with the carried files in it. */
#ifndef TARO_DPI_WORKSHOP_H
#define TARO_DPI_WORKSHOP_H

#include "sim/base/process.h"

/* For each of the user's sources, before the user's own flags. */
#define WORKSHOP_MACROS "-pthread -DVERILATOR=1 -DVM_TRACE=0 -DVM_COVERAGE=0"

typedef struct {
  arena *arena;
  const char *folder;
  const char *warnings;
  const char **words; /* stb_ds: of the next command */
  process *running;   /* stb_ds, from the earliest */
  const char *fault;  /* what the first command that failed has printed */
  taro_error *error;
} workshop;

/* Writes the carried files. Call workshop_close even if this fails. */
bool workshop_open(workshop *w, arena *a, const char *folder, taro_error *error);
void workshop_close(workshop *w);

/* Also makes the file's folder. */
bool workshop_write(workshop *w, const char *name, const char *text);

/* NULL if there is no such file. */
char *workshop_read(const workshop *w, const char *name);

/* Adds to the next command. Spaces part the flags. */
void workshop_add(workshop *w, const char *flags);

/* Starts that command, once a core is free. */
bool workshop_start(workshop *w);

/* Waits for all commands, and returns `ok`. */
bool workshop_await(workshop *w, bool ok);

/* Adds what a rule for make in that file depends on, to an stb_ds array. */
void workshop_list_inputs(const workshop *w, const char *name, const char ***inputs);

#endif
