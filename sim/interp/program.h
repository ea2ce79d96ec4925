/* Programs: hex, binary and ELF files, loaded into a memory of an image. */
#ifndef TARO_INTERP_PROGRAM_H
#define TARO_INTERP_PROGRAM_H

#include "sim/interp/image.h"

/* Where a program was named. Those of the run and of the import are defaults, which a test's own
 * may overwrite. */
typedef enum { PROGRAM_OF_TEST, PROGRAM_OF_RUN, PROGRAM_OF_IMPORT } program_origin;

typedef struct {
  uint32_t memory;
  const char *path;
  uint64_t base; /* the address of the memory's first byte */
  const char *bytes;
  size_t size;
  program_origin origin;
} program;

/* Whether the name ends in .hex, .mem, .vmem, .elf or .bin, in either case. */
bool program_has_suffix(const char *path);

/* Whether it is text for $readmemh, and neither ELF nor binary. */
bool program_is_hex(const program *p);

/* Loads an stb_ds array of them, in order. One ELF file may be shared out among several memories,
 * but it is an error if some of it falls in none. So is a program with no words, or one that later
 * ones of its origin overwrite entirely. `placed` is as in readmem_source. */
bool programs_load(const program *programs, const netlist *n, image *im, image_extent **placed,
                   taro_error *error);

/* Consecutive bytes or words of a memory. */
typedef struct {
  uint32_t memory;
  uint64_t first, count;
  bool in_bytes;
} program_span;

/* All that programs_load sets, an ELF file's zeros included, as an stb_ds array. */
program_span *programs_measure(const program *programs, const netlist *n);

#endif
