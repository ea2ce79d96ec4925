/* Verilator's own runtime, and code that was compiled against its headers. Our classes have the
 * same names and another layout, so such code might link, and then misread them. */
#ifndef TARO_DPI_FOREIGN_H
#define TARO_DPI_FOREIGN_H

#include "sim/base/arena.h"
#include "sim/base/error.h"

/* Whether it is named as a source of that runtime, or as the object of one. */
bool foreign_is_runtime(const char *path);

/* Fails if the file is an object or a library with such code. `prefix` is the model's class. */
bool foreign_refuse(arena *a, const char *path, const char *prefix, taro_error *error);

#endif
