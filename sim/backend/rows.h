/* A lane's private rows and a batch's shared words, from an image. */
#ifndef TARO_BACKEND_ROWS_H
#define TARO_BACKEND_ROWS_H

#include "sim/backend/abi.h"
#include "sim/backend/backend.h"
#include "sim/backend/lane_layout.h"

struct lane_copy {
  page_pool *pages; /* all that the lane sees, its image's included; may be NULL */
  uint32_t rows[];
};

/* Fills lane_layout.rows words, but not with the seed and the limit. */
void rows_from_start(const lane_layout *p, const netlist *design, const lane_start *start,
                     uint32_t *rows);

/* Fills lane_layout.shared_words words. */
void rows_shared_from_image(const lane_layout *p, const netlist *design, const image *from,
                            uint32_t *words);

/* Fills one for each row. Returns false if a memory with drawn bits has no rows. */
bool rows_find_draws(const lane_layout *p, const netlist *design, const image *drawn,
                     kernel_draw *draws);

#endif
