/* The steer_ops of paged memories: the part of lane_store.c that deals with pools. */
#ifndef TARO_BACKEND_LANE_PAGES_H
#define TARO_BACKEND_LANE_PAGES_H

#include "sim/backend/steer.h"
#include "sim/backend/stripes.h"

/* `first` is the step's memory that holds limb 0, and the others follow it. */
bool lane_pages_access(lane_store *s, const lane_access *a, uint32_t first, taro_error *error);

/* A lane's own pages and its image's as one image, from malloc, which its copies share. */
page_pool *lane_pages_flatten(lane_store *s, uint32_t lane, taro_error *error);

typedef struct saved_pages saved_pages;

saved_pages *lane_pages_save(lane_store *s, uint32_t lanes, taro_error *error);
bool lane_pages_restore(lane_store *s, uint32_t lanes, const saved_pages *saved, taro_error *error);
void lane_pages_destroy(saved_pages *saved);

#endif
