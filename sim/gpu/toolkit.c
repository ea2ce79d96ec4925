#include "sim/gpu/toolkit.h"

#include <dlfcn.h>
#include <stdio.h>

void *toolkit_open(const char *title, const char *file, taro_error *error) {
  static const struct {
    const char *folder, *version;
  } places[] = {{"", ".13"}, {"", ".12"}, {"", ""}, {"/usr/local/cuda/lib64/", ""}};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    char path[128];
    snprintf(path, sizeof path, "%s%s%s", places[i].folder, file, places[i].version);
    void *library = dlopen(path, RTLD_LAZY);
    if (library)
      return library;
  }
  error_set(error, TARO_MACHINE,
            "%s was not found: install CUDA 12 or 13, or put the folder of %s on LD_LIBRARY_PATH",
            title, file);
  return NULL;
}

void *toolkit_find(void *library, const char *title, const char *name, taro_error *error) {
  void *function = dlsym(library, name);
  if (!function)
    error_set(error, TARO_MACHINE, "this %s is too old: it has no %s", title, name);
  return function;
}
