/* A lane's private rows and a batch's shared words, to and from an image. */
#ifndef TARO_BACKEND_ROWS_H
#define TARO_BACKEND_ROWS_H

#include "sim/backend/abi.h"
#include "sim/backend/backend.h"
#include "sim/partition/plan.h"

struct lane_copy {
  page_pool *pages; /* all that the lane sees, its image's included; may be NULL */
  uint32_t rows[];
};

/* Fills plan.rows words, but not with the seed and the limit. */
void rows_from_start(const plan *p, const netlist *design, const lane_start *start, uint32_t *rows);

/* Fills plan.shared_words words. */
void rows_shared_from_image(const plan *p, const netlist *design, const image *from,
                            uint32_t *words);

/* For backend_ops.read. Row i is rows[i * stride]. */
void rows_to_image(const plan *p, const uint32_t *rows, size_t stride, image *into, uint64_t *tick);

static inline kernel_start rows_start(const lane_start *start, uint32_t image_index,
                                      page_pool *pages) {
  return (kernel_start){start->lane,
                        image_index,
                        {[ROW_SEED] = (uint32_t)start->seed,
                         (uint32_t)(start->seed >> 32),
                         [ROW_LIMIT] = (uint32_t)start->limit,
                         (uint32_t)(start->limit >> 32)},
                        pages};
}

#endif
