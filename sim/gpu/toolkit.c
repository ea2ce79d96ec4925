#include "sim/gpu/toolkit.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "sim/base/array.h"
#include "sim/base/path.h"

/* Appends the folder of a file to an stb_ds array, and that of the file behind a symbolic link. */
static void add_folders(arena *a, const char ***folders, const char *file) {
  char *real = realpath(file, NULL);
  arrput(*folders, path_folder(a, file));
  if (real)
    arrput(*folders, path_folder(a, real));
  free(real);
}

static void *open_in(arena *a, const char **folders, const char *file, int version) {
  void *library = NULL;
  for (size_t i = 0; !library && i < arrlenu(folders); i++)
    library = dlopen(
        arena_printf(a, "%s%s%s.%d", folders[i], *folders[i] ? "/" : "", file, version), RTLD_LAZY);
  return library;
}

static void *search(const toolkit_library *wanted, int major, const char *beside) {
  arena a = {0};
  const char **folders = NULL;
  if (beside)
    add_folders(&a, &folders, beside);
  /* CUDA 12's wheels each have a folder of their own, nvidia/NAME/lib. */
  for (size_t i = 0, count = arrlenu(folders); i < count; i++) {
    const char *sibling = arena_printf(&a, "%s/../../%s/lib", folders[i], wanted->wheel);
    arrput(folders, sibling);
  }
  arrput(folders, ""); /* the dynamic loader's path */
  arrput(folders, "/usr/local/cuda/lib64");
  void *library = open_in(&a, folders, wanted->file, major)
                      ?: open_in(&a, folders, wanted->file, major == 13 ? 12 : 13);
  arrfree(folders);
  arena_free(&a);
  return library;
}

void *toolkit_open(const toolkit_library *wanted, int major, const char *beside,
                   taro_error *error) {
  const char *named = getenv(wanted->variable);
  if (named && *named) {
    void *library = dlopen(named, RTLD_LAZY);
    if (!library)
      error_set(error, TARO_MACHINE, "%s: %s", wanted->variable, dlerror());
    return library;
  }
  void *library = search(wanted, major, beside);
  if (!library)
    error_set(error, TARO_MACHINE,
              "%s was not found: install CUDA 12 or 13, and put the folder of %s.%d on "
              "LD_LIBRARY_PATH or name that file in %s",
              wanted->title, wanted->file, major, wanted->variable);
  return library;
}

void toolkit_preload(const toolkit_release *user, const char *stem) {
  arena a = {0};
  const char **folders = NULL;
  add_folders(&a, &folders, user->path);
  open_in(&a, folders, arena_printf(&a, "%s.so.%d", stem, user->major), user->minor);
  arrfree(folders);
  arena_free(&a);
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
