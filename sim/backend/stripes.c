#include "sim/backend/stripes.h"

#include <stdlib.h>

stripes stripes_of_pools(const lane_store *s, size_t first, size_t count, size_t bytes) {
  size_t pitch = s->paging.pool_bytes;
  return (stripes){s->pools + first * pitch, pitch, bytes, .count = count};
}

stripes stripes_of_rows(const lane_store *s, uint32_t lane, size_t first, size_t count) {
  size_t row = lane / s->tile_lanes * s->paging.layout->rows + first;
  return (stripes){s->tiles + (row * s->tile_lanes + lane % s->tile_lanes) * sizeof(uint32_t),
                   s->tile_lanes * sizeof(uint32_t), sizeof(uint32_t), .count = count};
}

size_t stripes_in_stage(size_t bytes, size_t left) {
  size_t fit = STAGE_BYTES / bytes ?: 1;
  return fit < left ? fit : left;
}

void *stripes_allocate(size_t bytes, taro_error *error) {
  void *made = malloc(bytes ?: 1);
  if (!made)
    error_set(error, TARO_MACHINE, "out of memory for %zu bytes of the lanes' state", bytes);
  return made;
}

void *stripes_fetch(lane_store *s, stripes wanted, taro_error *error) {
  wanted.host = stripes_allocate(wanted.bytes * wanted.count, error);
  if (wanted.host && s->ops->transfer(s, &wanted, error))
    return wanted.host;
  free(wanted.host);
  return NULL;
}

bool stripes_put(lane_store *s, stripes where, void *host, taro_error *error) {
  where.host = host;
  where.writes = true;
  return s->ops->transfer(s, &where, error);
}
