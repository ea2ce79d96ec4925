/* The text that $readmemh and $readmemb read. */
#ifndef TARO_INTERP_READMEM_H
#define TARO_INTERP_READMEM_H

#include "sim/interp/image.h"

typedef struct {
  const char *name; /* of the file, for messages */
  const char *text;
  size_t size;
  bool binary;
  bool unknown_is_ones;     /* under --init ones */
  bool has_first, has_last; /* without them, the memory's lowest and highest index */
  int64_t first, last;      /* as the source counts; the load runs downwards if last < first */
  image_extent **placed;    /* gets the words that are written, unless it is NULL */
  bool *is_cut; /* is set if the range leaves out a word that is not zero; may be NULL */
} readmem_source;

/* Words that the text does not name keep their values. The digits x and z are zero or all ones,
 * and digits above the memory's width are dropped.
 *
 * A memory that `is_list` gets the words in the text's order, from address 1, each above 64 bits
 * that hold its index. Address 0 gets their number, or 2^32 - 1 if the text is NULL.
 * Its next 32 bits are the list's tag, which is the caller's to set. */
bool readmem_load(image *im, const netlist *n, uint32_t memory_index, const readmem_source *source,
                  taro_error *error);

/* As readmem_load, with the memory's depth and base given as `m`. */
bool readmem_fill(image *im, const memory *m, uint32_t memory_index, const readmem_source *source,
                  taro_error *error);

#endif
