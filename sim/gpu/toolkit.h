/* Loads the CUDA toolkit's libraries at run time. */
#ifndef TARO_GPU_TOOLKIT_H
#define TARO_GPU_TOOLKIT_H

#include "sim/base/error.h"

typedef struct {
  const char *title;
  const char *file;     /* without its version */
  const char *variable; /* of the environment, which may name the file to load */
  const char *wheel;    /* its folder under nvidia/, in CUDA 12's packages on PyPI */
} toolkit_library;

typedef struct {
  int major, minor;
  const char *path;
} toolkit_release;

/* Loads the library of CUDA `major`, which is 12 or 13, or else that of the other. It stays loaded,
 * since loading it again is slow. If `beside` is not NULL, it is the file of another library, whose
 * installation is searched first. */
void *toolkit_open(const toolkit_library *wanted, int major, const char *beside, taro_error *error);

/* Loads STEM.so.MAJOR.MINOR from the folder of a library that will ask for it by that name alone.
 * The dynamic loader does not look there, but takes one that is already loaded. If the file is not
 * there, the loader may still find it, and otherwise the library says what it lacks. */
void toolkit_preload(const toolkit_release *user, const char *stem);

void *toolkit_find(void *library, const char *title, const char *name, taro_error *error);

/* The file of the library that holds the function. */
const char *toolkit_path(const void *function);

/* For a list of X(name, parameters). The second uses `api`, `library`, `title` and `error`. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declarator, and the terms of a conjunction
#define TOOLKIT_FIELD(name, parameters) int(*name) parameters;
#define TOOLKIT_AND_FIND(name, parameters)                                                         \
  &&(api->name = toolkit_find(library, title, #name, error))
// NOLINTEND(bugprone-macro-parentheses)

#endif
