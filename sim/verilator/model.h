/* Verilator's model of a design: an executable, which needs no Verilator to run. */
#ifndef TARO_VERILATOR_MODEL_H
#define TARO_VERILATOR_MODEL_H

#include "sim/base/arena.h"
#include "sim/base/error.h"
#include "sim/dpi/code_image.h"
#include "sim/netlist/file/design.h"
#include "taro/sim.h"

typedef enum {
  MODEL_COMPARE, /* with assertions, and quick to build */
  MODEL_BENCH,   /* Verilator at its fastest */
} model_kind;

/* All that decides how a model is built. How its inputs are driven is not here: see runner.h. */
typedef struct {
  const design *design;
  model_kind kind;
  bool tested; /* it takes orders: see orders.h */
  bool traced; /* it can write a VCD of every signal */
  /* The internal signal whose rises count the cycles, or NULL. Under a harness it is a port,
   * without a scope. */
  const char *counted_scope, *counted_name;
  const char *forced;     /* see orders_list_forced */
  const code_image *code; /* names the user's C files and flags; or NULL */
} model_recipe;

/* A place in the sources at which the model may depart from what taro-sim does. */
typedef struct {
  const char *what; /* names the construct */
  location at;
  bool is_watched; /* the model tells whether it has happened, by its index among the departures */
} departure;

typedef struct {
  const char *path;
  const char *origin; /* "built", "cached" or "saved" */
  const char *flags;  /* of Verilator, and of the C++ compiler */
  double build_seconds;
  const departure *departures;
  uint32_t departure_count;
  bool follows_trail;          /* each lane needs one: see trails.h */
  const char *trailing_design; /* from trails_pack, in such a model that was saved; else NULL */
} model;

/* Fails if the simulation has an option that the model cannot follow. */
bool model_recipe_of(arena *a, const taro_sim *sim, model_kind kind, model_recipe *recipe,
                     taro_error *error);

/* The model in the file `saved`, if it was made by the same recipe. If `saved` is NULL, the model
 * in the user's cache, which is built if need be. */
bool model_open(arena *a, const model_recipe *recipe, const char *saved, model *m,
                taro_error *error);

/* Writes the design's model to a file that model_open takes on any machine. */
bool model_save(const taro_design *opened, const taro_options *options, model_kind kind,
                bool traced, const char *path, taro_error *error);

#endif
