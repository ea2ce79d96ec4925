/* The C++ that is generated for a harness: the model's class, and the source of its functions. Each
 * text lies in the arena. */
#ifndef TARO_DPI_MODEL_H
#define TARO_DPI_MODEL_H

#include "sim/base/digest.h"
#include "sim/netlist/file/design.h"

/* The class is named `prefix`. */
const char *model_header(arena *a, const design *d, const char *prefix);
const char *model_source(arena *a, const design *d, const char *prefix);

/* The line that defines the guard of Verilator's header of that name. */
const char *model_guard(arena *a, const char *header);

/* Adds all that those depend on, but for the design's DPI functions. */
void model_digest(const design *d, digest *sum);

/* For a method of the model, ours or Verilator's: declares `ports`, for taro_witness_eval. */
const char *model_witnessed_ports(arena *a, const design *d);

#endif
