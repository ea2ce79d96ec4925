/* Building a model: Verilator, then the system's C++ compiler. */
#ifndef TARO_VERILATOR_BUILD_H
#define TARO_VERILATOR_BUILD_H

#include "sim/verilator/model.h"

/* Returns the path of the executable, which lies in the empty folder `scratch`. Adds to
 * `departures`, which is an stb_ds array. */
const char *build_model(arena *a, const model_recipe *recipe, const char *scratch,
                        departure **departures, bool *follows_trail, taro_error *error);

/* The flags that matter to a model's speed, on this machine. */
const char *build_flags(arena *a, model_kind kind);

/* A hash of the harness and of Verilator's release. */
const char *build_harness_identity(arena *a, const model_recipe *recipe);

/* The C++ that defines make_dut. `header` is the text of the model's header. */
const char *build_glue(arena *a, const model_recipe *recipe, const char *header, bool timed);

/* The C++ that includes one of Verilator's files. */
const char *build_inclusion(arena *a, const char *name, bool asserts_resets);

#endif
