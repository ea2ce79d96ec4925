/* One build of a model: its scratch folder, and running Verilator and g++. */
#ifndef TARO_VERILATOR_BUILDER_H
#define TARO_VERILATOR_BUILDER_H

#include "sim/verilator/model.h"

/* The arrays are stb_ds arrays. */
typedef struct {
  arena *arena;
  const model_recipe *recipe;
  const char *scratch; /* absolute */
  departure **departures;
  taro_error *error;
  const char *include; /* the folder of Verilator's headers and runtime */
  bool timed;
  struct unit *units; /* to compile */
  const char **objects;
  const char **user_words; /* for the linker: the objects and flags of the user's code */
} builder;

/* `argv`, which may be NULL, and then our own flags, none of which holds a space. */
const char **builder_words(const builder *b, const char **argv, const char *flags);

/* Runs and frees `argv`, and returns what the tool printed. If it fails, the error has the status
 * `blame`. */
char *builder_run(const builder *b, const char **argv, const char *folder, taro_status blame);

/* A file in the scratch folder. */
const char *builder_path(const builder *b, const char *name);
bool builder_write(const builder *b, const char *name, const char *text);

/* Checks that the sources are those that were imported, and leaves the class Vmodel in the scratch
 * folder. Sets b->include, and adds to the departures. */
bool verilate(builder *b);

/* Compiles the recipe's C code, if it has any, and sets b->user_words. */
bool user_code_compile(builder *b);

/* The flags that decide what the model does, and how fast. */
const char *verilate_flags(model_kind kind);

#endif
