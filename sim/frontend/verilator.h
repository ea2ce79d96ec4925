/* Verilator's command line. */
#ifndef TARO_FRONTEND_VERILATOR_H
#define TARO_FRONTEND_VERILATOR_H

#include "sim/frontend/frontend.h"

/* The request's words with file lists expanded and build-only flags dropped, as an stb_ds array. */
bool verilator_expand_arguments(arena *a, const frontend_request *request, const char ***words,
                                taro_error *error);

/* Where a run has left its files. */
typedef struct {
  const char *top, *tree, *meta, *warnings;
  const char *early_dump, *final_dump; /* NULL unless they were asked for */
} verilator_output;

/* Elaborates the sources, into the empty folder `scratch`. */
bool verilator_elaborate(arena *a, const frontend_request *request, const char **words,
                         const char *scratch, bool dumps, verilator_output *output,
                         taro_error *error);

#endif
