/* The C that is generated for a design's DPI functions. Each text lies in the arena. */
#ifndef TARO_DPI_GLUE_H
#define TARO_DPI_GLUE_H

#include "sim/netlist/file/design.h"

/* Fails if a function is malformed. The others here need a design that has passed. */
bool glue_check(const design *d, taro_error *error);

/* Identifies all that the glue depends on, so a library serves any design that has the same. */
const char *glue_interface(arena *a, const design *d);

/* Vtop__Dpi.h: a prototype for each function. */
const char *glue_header(arena *a, const design *d);

/* The tables of runtime.h, a call of each import and a definition of each export. `note` goes into
 * the section of code_image.h. */
const char *glue_source(arena *a, const design *d, const char *note);

#endif
