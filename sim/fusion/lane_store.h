/* Steering for the compiled back ends. Between windows either form keeps all of a lane in its
 * private rows and its pool of pages, so a back end only has to move bytes. */
#ifndef TARO_FUSION_LANE_STORE_H
#define TARO_FUSION_LANE_STORE_H

#include "sim/fusion/paging.h"
#include "sim/fusion/steer.h"

/* Equal stretches of the back end's memory, which lie packed in the host's. */
typedef struct {
  char *stored;
  size_t pitch, bytes, count;
  void *host;
  bool writes; /* from the host */
} stripes;

/* The first member of a backend_batch. Its addresses may be a device's. */
typedef struct lane_store {
  paging *paging;
  uint32_t tile_lanes; /* of the private rows */
  char *tiles, *pools;
  bool (*transfer)(struct lane_store *store, const stripes *s, taro_error *error);
} lane_store;

extern const steer_ops lane_store_ops;

#endif
