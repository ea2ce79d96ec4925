#include "sim/gpu/toolkit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void *toolkit_open(const toolkit_library *wanted, int major, taro_error *error) {
  const char *named = getenv(wanted->variable);
  if (named && *named) {
    void *library = dlopen(named, RTLD_LAZY);
    if (!library)
      error_set(error, TARO_MACHINE, "%s: %s", wanted->variable, dlerror());
    return library;
  }
  static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
  const int majors[] = {major, major == 13 ? 12 : 13};
  for (size_t m = 0; m < sizeof majors / sizeof *majors; m++)
    for (size_t f = 0; f < sizeof folders / sizeof *folders; f++) {
      char path[128];
      snprintf(path, sizeof path, "%s%s.%d", folders[f], wanted->file, majors[m]);
      void *library = dlopen(path, RTLD_LAZY);
      if (library)
        return library;
    }
  error_set(error, TARO_MACHINE,
            "%s was not found: install CUDA 12 or 13, and put the folder of %s.%d on "
            "LD_LIBRARY_PATH or name that file in %s",
            wanted->title, wanted->file, major, wanted->variable);
  return NULL;
}

void *toolkit_find(void *library, const char *title, const char *name, taro_error *error) {
  void *function = dlsym(library, name);
  if (!function)
    error_set(error, TARO_MACHINE, "this %s is too old: it has no %s", title, name);
  return function;
}

const char *toolkit_path(const void *function) {
  Dl_info found;
  return dladdr(function, &found) ? found.dli_fname : "?";
}
