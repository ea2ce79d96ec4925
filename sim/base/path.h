/* Paths, as text. */
#ifndef TARO_BASE_PATH_H
#define TARO_BASE_PATH_H

#include "sim/base/arena.h"

/* The way from the folder `from` to `to`. Both are absolute. */
const char *path_relative(arena *a, const char *from, const char *to);

/* `path` as seen from outside `folder`: itself, if it is absolute. */
const char *path_join(arena *a, const char *folder, const char *path);

/* All but the last part, or "." if there is only one. */
const char *path_folder(arena *a, const char *path);

#endif
