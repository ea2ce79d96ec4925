/* Compiles and links the user's code for a design, unless the cache has the outcome. */
#ifndef TARO_DPI_BUILD_H
#define TARO_DPI_BUILD_H

#include <stdio.h>

#include "sim/netlist/file/design.h"

/* Sets design.library from design.code, if the design needs one. Warnings go to `notes`, which may
 * be NULL. */
bool dpi_build(design *d, FILE *notes, taro_error *error);

#endif
