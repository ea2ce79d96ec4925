/* Where one lane's image differs from a base that many lanes share. */
#ifndef TARO_INTERP_CHANGES_H
#define TARO_INTERP_CHANGES_H

#include "sim/interp/image.h"

/* As the memory of an extent: its words are consecutive states. */
#define CHANGE_STATES NO_INDEX

/* Both are stb_ds arrays. A zeroed one is empty. */
typedef struct {
  image_extent *extents;
  uint32_t *limbs; /* of each extent in turn */
} image_changes;

/* Replaces `c` with the states and words in which an overlay differs from its base, and some more.
 */
void changes_find(image_changes *c, const image *overlay);
void changes_free(image_changes *c);

/* How many of changes.limbs the extent has. `like` is any image of the netlist. */
size_t changes_limbs(const image *like, const image_extent *e);

/* A new image of the whole lane. `c` may be NULL. */
image *changes_apply(const image_changes *c, image_base base, uint64_t seed);

#endif
