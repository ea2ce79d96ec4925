/* What the two halves of building a model share: a scratch folder, and running programs. */
#ifndef TARO_VERILATOR_TOOL_H
#define TARO_VERILATOR_TOOL_H

#include "sim/verilator/model.h"

typedef struct {
  arena *arena;
  const model_recipe *recipe;
  const char *scratch; /* absolute */
  taro_error *error;
} workshop;

/* Adds words to an stb_ds array. Only for our own flags, none of which holds a space. */
void tool_add_flags(arena *a, const char ***argv, const char *flags);

/* Runs and frees `argv`, and returns what the program printed. If it fails, the error has the
 * status `blame`. */
char *tool_run(const workshop *w, const char **argv, const char *folder, taro_status blame);

/* A file in the scratch folder. */
const char *tool_path(const workshop *w, const char *name);
bool tool_write(const workshop *w, const char *name, const char *text);

#endif
