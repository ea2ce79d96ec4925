/* Notices a file that is saved while an import reads it. */
#ifndef TARO_FRONTEND_EDITS_H
#define TARO_FRONTEND_EDITS_H

#include <stdbool.h>
#include <time.h>

#include "sim/base/arena.h"

/* A zeroed watch is ready. */
typedef struct {
  arena arena;
  struct timespec start;
  struct edit_stamp *stamps;
} edit_watch;

/* Starts anew, before Verilator does. `known` is an stb_ds array of files that it may read. */
void edits_watch(edit_watch *watch, const char **known);

/* Whether the path may have led to other bytes, at any time since the start, than it does now. */
bool edits_touched(edit_watch *watch, const char *path);

void edits_free(edit_watch *watch);

#endif
