/* Verilator's command line. */
#ifndef TARO_FRONTEND_VERILATOR_H
#define TARO_FRONTEND_VERILATOR_H

#include "sim/frontend/frontend.h"

/* How far Verilator takes the sources. */
/* Stands before each edit in the copy of the sources. */
#define VERILATOR_EDIT_START " /*verilator lint_save*/ /*verilator coverage_off*/ "

typedef enum {
  STAGE_PREPROCESSED, /* to one text, with the libraries that they use */
  STAGE_SIZED,        /* to a tree with parameters and widths resolved */
  STAGE_SIZED_DUMPED, /* the same, and a text dump of it */
  STAGE_FLAT,         /* to the tree that the lowering reads */
  STAGE_FLAT_DUMPED,  /* the same, and the text dumps of dump.h */
} verilator_stage;

typedef struct {
  const char *verilator;
  verilator_stage stage;
  const char **words;  /* stb_ds */
  const char *folder;  /* where it runs, or NULL for the working folder */
  const char *scratch; /* for its output */
} verilator_call;

/* Where a run has left its files. */
typedef struct {
  const char *warnings;
  const char *tree;                           /* or the preprocessed text */
  const char *meta, *early_dump, *final_dump; /* NULL where the stage has none */
} verilator_output;

bool verilator_run(arena *a, const verilator_call *call, verilator_output *output,
                   taro_error *error);

#endif
