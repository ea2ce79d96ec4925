/* From a design's sources to Verilator's C++. */
#ifndef TARO_VERILATOR_VERILATE_H
#define TARO_VERILATOR_VERILATE_H

#include "sim/verilator/tool.h"

/* Checks that the sources are those that were imported, and leaves the class Vmodel in the scratch
 * folder. Returns the folder of Verilator's headers and runtime. Adds to `departures`, which is an
 * stb_ds array. */
const char *verilate(const build_context *c, departure **departures);

/* The flags that decide what the model does, and how fast. */
const char *verilate_flags(model_kind kind);

#endif
