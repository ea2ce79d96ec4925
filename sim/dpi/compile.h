/* Runs the compiler and the linker on the user's code, in a scratch folder. */
#ifndef TARO_DPI_COMPILE_H
#define TARO_DPI_COMPILE_H

#include "sim/dpi/code_image.h"

typedef struct {
  const code_image *image;
  const char *warnings;
  const char **inputs; /* an stb_ds array: each file that was read */
} compiled_code;

/* `wanted` has the fields of code_image_note. The caller frees `inputs` either way. */
bool compile_code(arena *a, const design *d, const code_image *wanted, const char *scratch,
                  compiled_code *made, taro_error *error);

#endif
