/* Paths, as text. */
#include "sim/base/path.h"

#include <string.h>

const char *path_relative(arena *a, const char *from, const char *to) {
  from = arena_printf(a, "%s/", strcmp(from, "/") ? from : "");
  to = arena_printf(a, "%s/", strcmp(to, "/") ? to : "");
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    shared = from[i] == '/' ? i + 1 : shared;
  char *path = arena_strdup(a, to + shared);
  for (const char *c = from + shared; *c; c++)
    path = *c == '/' ? arena_printf(a, "../%s", path) : path;
  if (!*path)
    return ".";
  path[strlen(path) - 1] = '\0';
  return path;
}

const char *path_join(arena *a, const char *folder, const char *path) {
  return *path == '/' || !strcmp(folder, ".") ? path : arena_printf(a, "%s/%s", folder, path);
}

const char *path_folder(arena *a, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? arena_copy(a, path, (size_t)(slash - path) + (slash == path)) : ".";
}
