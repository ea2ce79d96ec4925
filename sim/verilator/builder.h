/* One build of a model: its scratch folder, and running Verilator and g++. */
#ifndef TARO_VERILATOR_BUILDER_H
#define TARO_VERILATOR_BUILDER_H

#include "sim/verilator/model.h"

typedef struct {
  const char *path; /* NULL ends a list */
  const char *text;
} builder_file;

struct builder;

/* What is linked with a model to drive it: our own main(), or the user's. */
typedef struct {
  const builder_file *files;
  const char *source; /* among those */
  const char *flags;  /* for each unit */
  const char *runtime_flags, *link_flags;
  const char *more_runtime;           /* a part of Verilator's that it does not list; may be NULL */
  bool (*prepare)(struct builder *b); /* once Verilator has run */
  const char *(*glue)(const struct builder *b, const char *header); /* C++ for the first unit */
} model_main;

/* The arrays are stb_ds arrays. */
typedef struct builder {
  arena *arena;
  const model_recipe *recipe;
  const char *scratch; /* absolute */
  departure **departures;
  taro_error *error;
  const model_main *main;
  const char *prefix;  /* the model's class */
  const char *include; /* the folder of Verilator's headers and runtime */
  bool timed;
  bool follows_trail; /* once Verilator has run */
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

/* Checks that the sources are those that were imported, and leaves the class in the scratch
 * folder. Sets b->include, and adds to the departures. */
bool verilate(builder *b);

/* Puts the scheduler of a model that follows a trail among its sources. */
bool scheduler_write(const builder *b);

/* Compiles the recipe's C code, if it has any, and adds to b->user_words. */
bool user_code_compile(builder *b, const char *optimise);

/* The flags that decide what the model does, and how fast. */
const char *verilate_flags(model_kind kind);

#endif
