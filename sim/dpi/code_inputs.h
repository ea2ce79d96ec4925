/* What the results of the user's code depend on, besides the files that it opens through the host.
 */
#ifndef TARO_DPI_CODE_INPUTS_H
#define TARO_DPI_CODE_INPUTS_H

#include "sim/dpi/code_image.h"

typedef struct {
  const char **libraries; /* stb_ds: the path of each that it needs, as the loader finds it now */
  /* Of the code and those, except the standard ones, which may differ between machines. */
  const char *hash;
  const char *unchecked; /* as in "what the C code gets from popen"; or NULL */
} code_inputs;

/* Its texts lie in the arena. */
bool code_inputs_find(arena *a, const code_image *code, code_inputs *found, taro_error *error);

#endif
