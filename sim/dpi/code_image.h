/* What the user's code has been built into: a library that lanes share, or a program of which each
 * lane runs its own. None of the user's code runs here. */
#ifndef TARO_DPI_CODE_IMAGE_H
#define TARO_DPI_CODE_IMAGE_H

#include "sim/netlist/file/design.h"

/* Holds JSON: the runtime's version, glue_interface, and the sources. */
#define IMAGE_SECTION ".taro"

/* The linker defines these for `takes_c` and `runs_commands`. */
#define IMAGE_C_SYMBOL "runtime_takes_c"
#define IMAGE_COMMAND_SYMBOL "__wrap_system"

typedef struct {
  const char *path;
  const char *bytes;
  size_t size;
  const char *hash; /* of those */
  bool is_program;
  const char *hindrance; /* why lanes cannot share a process, as in "calls fork"; or NULL */
  bool has_symbols, has_main, has_harness, uses_files, uses_heap, uses_time, uses_traces, uses_vpi,
      runs_commands, starts_programs;
  bool takes_c;                    /* a .c file is C, and not C++ as in Verilator */
  uint64_t code_start, code_bytes; /* the pages of its instructions, from its base */
  uint64_t data_start, data_bytes; /* where its variables lie */
  uint64_t cold_bytes,
      hot_start;         /* the first of those, and where the others begin: see library.ld */
  uint64_t zeroed_start; /* of those, the first that the file does not hold */

  const char *version, *interface;
  const char **functions; /* see code_image_list_functions */
  /* What the compiler was given, for Verilator's model. Each list ends with NULL. */
  const char *folder, *header;
  const char **files, **compiler_words, **linker_words;
  const char **headers; /* of the model, as a harness includes them */
} code_image;

/* It lies in the arena. NULL if the file is not one. */
const code_image *code_image_read(arena *a, const char *path, taro_error *error);

/* Fails unless it was built for this design's functions, with this runtime. */
bool code_image_fits(const code_image *code, const design *d, taro_error *error);

/* Of the model's names, such as Vtop. */
const char *code_image_prefix(arena *a, const code_image *code);

/* Whether a file among `files` is to be compiled, and whether as C. */
bool code_image_is_source(const char *path);
bool code_image_is_c(const code_image *code, const char *path);

/* Whether it is one that lanes can share, such as libc.so.6. */
bool code_image_is_standard_library(const char *name);

/* Adds linker_words to an stb_ds array. The loader also searches each folder of an -L. */
void code_image_add_linker_words(const code_image *code, const char ***words);

/* The name and the signature of each of the design's, and then NULL. */
const char **code_image_list_functions(arena *a, const design *d);

/* The text for IMAGE_SECTION, of the fields from `interface` on. */
const char *code_image_note(arena *a, const code_image *code);

#endif
