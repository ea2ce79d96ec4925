/* The host's side of a batch's paged memories: the size of its pools, and its images' pages. */
#ifndef TARO_FUSION_PAGING_H
#define TARO_FUSION_PAGING_H

#include "sim/fusion/backend.h"
#include "sim/fusion/kernel/abi.h"
#include "sim/partition/plan.h"

/* How a back end keeps an image's pool where its kernels can read it. `keep` returns that copy,
 * or NULL if there is no room. */
typedef struct {
  page_pool *(*keep)(const page_pool *pool, size_t bytes, void *context);
  void (*release)(page_pool *kept, void *context);
  void *context;
} page_keeper;

/* With no paged memory in the plan, pool_bytes is 0 and the functions do nothing. */
typedef struct {
  const plan *plan;
  const netlist *design;
  page_keeper keeper;
  page_pool empty;
  size_t pool_bytes;          /* of each lane */
  struct kept_image **images; /* of each lane, as an stb_ds array */
} paging;

/* A pool's header, with room for so many pages. */
page_pool paging_empty_pool(size_t pages);

/* Of a pool with that header, up to the end of so many pages. */
size_t paging_pool_bytes(page_pool pool, size_t pages);

/* What backend.lane_bytes counts for a lane's pool. `wanted` is backend_request.page_bytes. */
size_t paging_lane_bytes(const plan *p, size_t wanted);

paging paging_start(const plan *p, const netlist *design, size_t wanted, uint32_t lanes,
                    page_keeper keeper);
void paging_end(paging *g);

/* Gives these lanes their images' pages, in the place of those that they had. */
bool paging_load(paging *g, const lane_start *starts, uint32_t count, taro_error *error);

/* The size of the pool that a lane's image has, or 0 if it has none. */
size_t paging_image_bytes(const paging *g, uint32_t lane);

/* Gives each lane of `to` the image that it has in `from`. One is a copy of the other, or of its
 * fields with no `images`. */
void paging_assign(paging *to, const paging *from);

/* The pool with which a loaded lane starts. */
page_pool paging_pool(const paging *g, uint32_t lane);

/* Whether no pool ran out, by kernel_window.exhausted. */
bool paging_check(const paging *g, uint32_t exhausted, taro_error *error);

#endif
