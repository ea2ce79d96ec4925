/* One lane's states and memories, outside any back end. */
#ifndef TARO_INTERP_IMAGE_H
#define TARO_INTERP_IMAGE_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

typedef struct image image;

/* Every state at its initial value and every memory zero. The netlist must outlive the image.
 * Memories are sparse: only the parts that are written take space. */
image *image_create(const netlist *n);
image *image_copy(const image *source); /* cheap: the two share each page until one writes it */
void image_assign(image *im, const image *source);
void image_destroy(image *im);

/* The limbs of a state. Any number of threads may read an image that none is changing. */
uint32_t *image_state(const image *im, uint32_t state_index);

/* The limbs of a word, or NULL if no word near it was ever written, and so it is zero. */
const uint32_t *image_peek(const image *im, uint32_t memory_index, uint64_t address);

/* The limbs of a word, to be written before the image is next copied. The address must be below the
 * depth. */
uint32_t *image_word(image *im, uint32_t memory_index, uint64_t address);

/* Consecutive words of a memory. */
typedef struct {
  uint32_t memory;
  uint64_t address, words;
} image_extent;

/* Adds a word to an stb_ds array of them. `extents` may be NULL. */
void image_extend(image_extent **extents, uint32_t memory_index, uint64_t address);

/* Visits the stretches of a memory that may not be zero, in rising order. */
typedef void image_visitor(uint64_t address, uint64_t words, const uint32_t *limbs, void *context);
void image_visit(const image *im, uint32_t memory_index, image_visitor *visit, void *context);

#endif
