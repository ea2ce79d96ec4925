/* The host's side of a batch's paged memories: the size of its pools, and its images' pages. */
#ifndef TARO_BACKEND_PAGING_H
#define TARO_BACKEND_PAGING_H

#include <stdatomic.h>

#include "sim/backend/abi.h"
#include "sim/backend/backend.h"
#include "sim/backend/lane_layout.h"

/* How a back end keeps memory where its kernels can reach it. `keep` allocates `bytes`, copies
 * `contents` there unless that is NULL, and returns the address, or NULL if there is no room. */
typedef struct {
  void *(*keep)(const void *contents, size_t bytes, void *context);
  void (*release)(void *kept, void *context);
  void *context;
} page_keeper;

/* What all batches of a back end share. */
typedef struct {
  size_t first_bytes;   /* backend_request.page_bytes */
  size_t limit;         /* on `taken` */
  _Atomic size_t taken; /* the pages of grown pools, in bytes; any batch changes it, relaxed */
} page_budget;

typedef struct {
  page_pool *pool; /* NULL for none */
  struct pool_slab *slab;
} grown_pool;

typedef struct {
  grown_pool grown; /* none while the lane has its first pool */
  size_t pages;     /* the capacity of `grown` */
  page_shortage shortage;
} lane_growth;

/* With no paged memory in the layout, pool_bytes is 0 and the functions do nothing. */
typedef struct {
  const lane_layout *layout;
  const netlist *design;
  page_keeper keeper;
  page_budget *budget;
  page_pool empty;
  size_t pool_bytes;          /* of each lane */
  struct kept_image **images; /* of each lane, as an stb_ds array */
  lane_growth *growth;        /* likewise */
  struct pool_slab **slabs;   /* an stb_ds array */
  struct kept_image *base;    /* of the lanes that are loaded next */
  page_pool *base_copy;       /* the host's copy of that, from malloc */
} paging;

/* A pool's header, with room for so many pages. */
page_pool paging_empty_pool(size_t pages);
/* A pool that lanes share. Its table is emptier, so that a search seldom takes more than two looks.
 */
page_pool paging_empty_image(size_t pages);

/* Of a pool with that header, up to the end of so many pages. */
size_t paging_pool_bytes(page_pool pool, size_t pages);

/* Where a word of one of the step's memories lies, and its bits there. */
static inline page_word paging_word(const lane_layout *s, uint32_t memory_index, uint64_t address) {
  uint32_t holder = lane_layout_holder(s, memory_index);
  return (page_word){holder, plan_word_size(s->memories[holder].width), address};
}

static inline uint32_t paging_mask(const lane_layout *s, uint32_t memory_index) {
  return UINT32_MAX >> (32 - s->memories[memory_index].width) << s->memories[memory_index].role.lsb;
}

/* What backend.lane_bytes counts for a lane's pool. `wanted` is backend_request.page_bytes. */
size_t paging_lane_bytes(const lane_layout *p, size_t wanted);

paging paging_start(const lane_layout *p, const netlist *design, page_budget *budget,
                    uint32_t lanes, page_keeper keeper);
void paging_end(paging *g);

/* Makes the pages of the start's base or copy those of the lanes that are loaded next. */
bool paging_set_base(paging *g, const lane_start *start, taro_error *error);

/* Gives the lane those pages, in the place of any that it had. */
void paging_load(paging *g, uint32_t lane);

/* The size of the pool that a lane's image has, or 0 if it has none. */
size_t paging_image_bytes(const paging *g, uint32_t lane);

/* That image's part in the lane's digest. */
uint64_t paging_image_digest(const paging *g, uint32_t lane);

/* Gives each lane of `to` the image that it has in `from`. One of the two is a batch's. The other
 * is a snapshot's, which has only a keeper and images. */
void paging_assign(paging *to, const paging *from);

/* The pool with which a loaded lane starts. */
page_pool paging_pool(const paging *g, uint32_t lane);

/* Gives the lane a grown pool of this header's size, in the place of any that it has. The caller
 * fills it, and then releases `*replaced`. `peers` is how many lanes may soon want the same size.
 * Returns false, having changed nothing, if the budget or the machine has no room. */
bool paging_grow(paging *g, uint32_t lane, page_pool header, uint32_t peers, grown_pool *replaced);
void paging_release(paging *g, grown_pool grown);

/* Releases the lane's grown pool, if it has one, and forgets any shortage. */
void paging_shrink(paging *g, uint32_t lane);

#endif
