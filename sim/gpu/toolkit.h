/* Loads the CUDA toolkit's libraries at run time. */
#ifndef TARO_GPU_TOOLKIT_H
#define TARO_GPU_TOOLKIT_H

#include "sim/base/error.h"

/* `file` has no version. The library stays loaded, since loading it again is slow. */
void *toolkit_open(const char *title, const char *file, taro_error *error);
void *toolkit_find(void *library, const char *title, const char *name, taro_error *error);

/* For a list of X(name, parameters). The second uses `api`, `library`, `title` and `error`. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declarator, and the terms of a conjunction
#define TOOLKIT_FIELD(name, parameters) int(*name) parameters;
#define TOOLKIT_AND_FIND(name, parameters)                                                         \
  &&(api->name = toolkit_find(library, title, #name, error))
// NOLINTEND(bugprone-macro-parentheses)

#endif
