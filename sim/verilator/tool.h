/* What build.c and verilate.c share: a scratch folder, and running Verilator and g++. */
#ifndef TARO_VERILATOR_TOOL_H
#define TARO_VERILATOR_TOOL_H

#include "sim/verilator/model.h"

typedef struct {
  arena *arena;
  const model_recipe *recipe;
  const char *scratch; /* absolute */
  taro_error *error;
} build_context;

/* Adds words to an stb_ds array. Only for our own flags, none of which holds a space. */
void tool_add_flags(arena *a, const char ***argv, const char *flags);

/* Runs and frees `argv`, and returns what the tool printed. If it fails, the error has the status
 * `blame`. */
char *tool_run(const build_context *c, const char **argv, const char *folder, taro_status blame);

/* A file in the scratch folder. */
const char *tool_path(const build_context *c, const char *name);
bool tool_write(const build_context *c, const char *name, const char *text);

#endif
