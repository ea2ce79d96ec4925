/* The user's -CFLAGS and -LDFLAGS, which Verilator would hand to make in its build folder. */
#ifndef TARO_DPI_FLAGS_H
#define TARO_DPI_FLAGS_H

#include "sim/netlist/file/design.h"

/* Splits the texts as a shell would, and makes the paths in them absolute. The list ends with NULL.
 * It fails on a command substitution. */
const char **flags_split(arena *a, const design *d, const char **texts, taro_error *error);

/* The absolute paths of design_code.files, and then NULL. It fails if one cannot be read. */
const char **flags_find_files(arena *a, const design *d, taro_error *error);

/* A path from the build folder if something lies there, or else from the design's folder. */
const char *flags_find(arena *a, const design *d, const char *path);

#endif
