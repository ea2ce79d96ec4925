/* One lane's states and memories, outside any back end. */
#ifndef TARO_INTERP_IMAGE_H
#define TARO_INTERP_IMAGE_H

#include "sim/base/digest.h"
#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

typedef struct image image;

/* Every state at its initial value and every memory zero. The netlist must outlive the image.
 * Memories are sparse: only the parts that are written take space. */
image *image_create(const netlist *n);
image *image_copy(const image *source); /* cheap: the two share each page until one writes it */
void image_assign(image *im, const image *source);
void image_destroy(image *im);

const netlist *image_netlist(const image *im);

/* The limbs of a state, which those of the next state follow. The index may be one past the last.
 * Any number of threads may read an image that none is changing. */
uint32_t *image_state(const image *im, uint32_t state_index);
void image_assign_states(image *im, const image *source);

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

/* The same stretches, added to an stb_ds array. */
void image_list(const image *im, uint32_t memory_index, image_extent **extents);

void image_clear(image *im, uint32_t memory_index);

/* Whether two images have the same stretches of a memory, with the same words. */
bool image_has_same(const image *a, const image *b, uint32_t memory_index);

/* Of its states, and of the memories that a design can write. */
digest image_digest(const image *im);

/* ---- Overlays ----
 * An overlay is an image that holds only the words that were asked for with image_word. image_peek
 * finds the others in its base, and image_visit leaves them out. Its states are all its own. One
 * thread at a time may use it, and it cannot be copied. */

/* What lanes have in common. */
typedef struct {
  const image *values; /* NULL for zeros */
  /* Has a one for each bit of a memory that is instead the lane's own mix_power_up. May be NULL. */
  const image *drawn;
} image_base;

image *image_create_overlay(const netlist *n);

/* Drops all of its words, and leaves its states as they are. */
void image_restart(image *overlay, image_base base, uint64_t seed);

/* Keeps its words. */
void image_rebase(image *overlay, image_base base);

/* Zeroed for an image that is no overlay. */
image_base image_base_of(const image *im);

static inline const image *image_below(const image *im) {
  return image_base_of(im).values;
}

bool image_holds(const image *overlay, uint32_t memory_index, uint64_t address);
void image_drop(image *overlay, uint32_t memory_index, uint64_t address);

#endif
