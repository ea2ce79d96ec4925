/* Images: states in one array of limbs, and memories in sorted pages that copies share. */
#include "sim/interp/image.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/known.h"
#include "sim/netlist/mix.h"

enum { PAGE_LIMBS_LOG = 10 };

typedef struct {
  atomic_uint owners; /* changed by any thread; only a sole owner writes the limbs */
  uint64_t held[(1 << PAGE_LIMBS_LOG) / 64]; /* in an overlay: a bit for each word that is valid */
  uint32_t limbs[];
} page;

typedef struct {
  uint64_t address; /* of the page's first word */
  page *page;
} page_entry;

typedef struct {
  page_entry *pages; /* an stb_ds array in rising order */
  uint32_t limbs;    /* of a word */
  uint32_t shift;    /* log2 of a page's words */
} memory_pages;

struct image {
  const netlist *netlist;
  uint32_t state_count, memory_count;
  uint32_t *offsets; /* of each state in `limbs`, and then their total */
  uint32_t *limbs;
  memory_pages *memories;
  bool is_overlay;
  image_base base;
  uint64_t seed;
};

static size_t page_bytes(const memory_pages *m) {
  return ((size_t)m->limbs << m->shift) * sizeof(uint32_t);
}

static uint32_t page_offset(const memory_pages *m, uint64_t address) {
  return (uint32_t)address & ((1U << m->shift) - 1);
}

/* An overlay fills each word as it comes to hold it, so its limbs are left as they are. */
static page *page_create(const image *im, const memory_pages *m) {
  page *p = memory_checked(malloc(sizeof *p + page_bytes(m)));
  memset(p, 0, sizeof *p + (im->is_overlay ? 0 : page_bytes(m)));
  atomic_init(&p->owners, 1);
  return p;
}

static void page_release(page *p) {
  if (atomic_fetch_sub_explicit(&p->owners, 1, memory_order_acq_rel) == 1)
    free(p);
}

static bool page_holds(const page *p, uint32_t offset) {
  return p->held[offset / 64] >> offset % 64 & 1;
}

/* The position of the word's page, or where that belongs. Most memories have no gaps. */
static size_t page_position(const memory_pages *m, uint64_t address) {
  uint64_t first = address - page_offset(m, address), number = address >> m->shift;
  size_t low = 0, high = arrlenu(m->pages);
  if (number < high && m->pages[number].address == first)
    return number;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (m->pages[middle].address < first)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static page *page_at(const memory_pages *m, size_t position, uint64_t address) {
  bool is_there = position < arrlenu(m->pages) && m->pages[position].address <= address;
  return is_there ? m->pages[position].page : NULL;
}

static page *page_of(const memory_pages *m, uint64_t address) {
  return page_at(m, page_position(m, address), address);
}

static memory_pages lay_out(const memory *m) {
  uint32_t limbs = limb_count(m->width), limbs_log = bit_length(limbs - 1);
  uint32_t shift = limbs_log < PAGE_LIMBS_LOG ? PAGE_LIMBS_LOG - limbs_log : 0;
  uint32_t depth_log = bit_length(m->depth - 1);
  return (memory_pages){NULL, limbs, shift < depth_log ? shift : depth_log};
}

static image *allocate(const netlist *n) {
  uint32_t states = array_count(n->states);
  uint32_t memories = array_count(n->memories);
  size_t limbs = 0;
  array_each (s, n->states)
    limbs += limb_count(s->width);
  image *im = memory_checked(calloc(1, sizeof *im + memories * sizeof *im->memories +
                                           (states + 1 + limbs) * sizeof(uint32_t)));
  im->netlist = n;
  im->memories = (memory_pages *)(im + 1);
  im->offsets = (uint32_t *)(im->memories + memories);
  im->limbs = im->offsets + states + 1;
  for (uint32_t i = 0; i < states; i++)
    im->offsets[i + 1] = im->offsets[i] + limb_count(n->states[i].width);
  for (uint32_t i = 0; i < memories; i++)
    im->memories[i] = lay_out(&n->memories[i]);
  im->state_count = states;
  im->memory_count = memories;
  return im;
}

void image_clear(image *im, uint32_t memory_index) {
  array_each (entry, im->memories[memory_index].pages)
    page_release(entry->page);
  arrfree(im->memories[memory_index].pages);
}

static void release_pages(image *im) {
  for (uint32_t i = 0; i < im->memory_count; i++)
    if (im->memories[i].pages)
      image_clear(im, i);
}

image *image_create(const netlist *n) {
  image *im = allocate(n);
  for (uint32_t i = 0; i < im->state_count; i++)
    if (n->states[i].initial != NO_NODE)
      memcpy(image_state(im, i), netlist_constant(n, n->states[i].initial),
             limb_count(n->states[i].width) * sizeof(uint32_t));
  return im;
}

image *image_copy(const image *source) {
  image *im = allocate(source->netlist);
  image_assign(im, source);
  return im;
}

void image_assign_states(image *im, const image *source) {
  assert(im != source && im->state_count == source->state_count);
  memcpy(im->limbs, source->limbs, im->offsets[im->state_count] * sizeof *im->limbs);
}

void image_assign(image *im, const image *source) {
  assert(im->memory_count == source->memory_count && !im->is_overlay && !source->is_overlay);
  image_assign_states(im, source);
  release_pages(im);
  for (uint32_t i = 0; i < im->memory_count; i++) {
    array_each (entry, source->memories[i].pages) {
      atomic_fetch_add_explicit(&entry->page->owners, 1, memory_order_relaxed);
      arrput(im->memories[i].pages, *entry);
    }
  }
}

void image_destroy(image *im) {
  if (im)
    release_pages(im);
  free(im);
}

const netlist *image_netlist(const image *im) {
  return im->netlist;
}

uint32_t *image_state(const image *im, uint32_t state_index) {
  assert(state_index <= im->state_count);
  return im->limbs + im->offsets[state_index];
}

static const uint32_t *peek_page(const image *im, uint32_t memory_index, uint64_t address) {
  const memory_pages *m = im ? &im->memories[memory_index] : NULL;
  const page *p = m ? page_of(m, address) : NULL;
  if (!p || (im->is_overlay && !page_holds(p, page_offset(m, address))))
    return NULL;
  return p->limbs + (size_t)page_offset(m, address) * m->limbs;
}

/* A word with drawn bits lies nowhere until the overlay holds it. */
const uint32_t *image_peek(const image *im, uint32_t memory_index, uint64_t address) {
  const uint32_t *word = peek_page(im, memory_index, address);
  if (word || !im->is_overlay)
    return word;
  const uint32_t *drawn = peek_page(im->base.drawn, memory_index, address);
  for (uint32_t i = 0; drawn && i < im->memories[memory_index].limbs; i++)
    if (drawn[i])
      return image_word((image *)im, memory_index, address);
  return peek_page(im->base.values, memory_index, address);
}

static void take_from_base(const image *im, uint32_t memory_index, uint64_t address,
                           uint32_t *word) {
  uint32_t limbs = im->memories[memory_index].limbs;
  const uint32_t *below = peek_page(im->base.values, memory_index, address);
  const uint32_t *drawn = peek_page(im->base.drawn, memory_index, address);
  for (uint32_t i = 0; i < limbs; i++) {
    word[i] = below ? below[i] : 0;
    if (!drawn || !drawn[i])
      continue;
    uint32_t site = mix_site(im->netlist->memories[memory_index].name, 0);
    word[i] ^= (word[i] ^ mix_power_up(im->seed, site, address * limbs + i)) & drawn[i];
  }
}

uint32_t *image_word(image *im, uint32_t memory_index, uint64_t address) {
  assert(address < im->netlist->memories[memory_index].depth);
  memory_pages *m = &im->memories[memory_index];
  uint32_t offset = page_offset(m, address);
  size_t at = page_position(m, address);
  page *p = page_at(m, at, address);
  if (!p) {
    page_entry fresh = {address - offset, p = page_create(im, m)};
    arrins(m->pages, at, fresh);
  } else if (atomic_load_explicit(&p->owners, memory_order_acquire) > 1) {
    page *own = page_create(im, m);
    memcpy(own->limbs, p->limbs, page_bytes(m));
    page_release(p);
    m->pages[at].page = p = own;
  }
  uint32_t *word = p->limbs + (size_t)offset * m->limbs;
  if (im->is_overlay && !page_holds(p, offset)) {
    p->held[offset / 64] |= UINT64_C(1) << offset % 64;
    take_from_base(im, memory_index, address, word);
  }
  return word;
}

void image_extend(image_extent **extents, uint32_t memory_index, uint64_t address) {
  if (!extents)
    return;
  image_extent *last = arrlenu(*extents) ? &arrlast(*extents) : NULL;
  if (!last || last->memory != memory_index || address - last->address > last->words)
    arrput(*extents, ((image_extent){memory_index, address, 1}));
  else
    last->words += address - last->address == last->words;
}

/* The first offset from `at` that the page holds, or does not, or else `end`. */
static uint32_t seek(const page *p, bool held, uint32_t at, uint32_t end) {
  for (; at < end; at = at / 64 * 64 + 64) {
    uint64_t bits = (held ? p->held[at / 64] : ~p->held[at / 64]) >> at % 64;
    if (bits)
      return at + __builtin_ctzll(bits) < end ? at + __builtin_ctzll(bits) : end;
  }
  return end;
}

void image_visit(const image *im, uint32_t memory_index, image_visitor *visit, void *context) {
  const memory_pages *m = &im->memories[memory_index];
  array_each (entry, m->pages) {
    uint64_t left = im->netlist->memories[memory_index].depth - entry->address;
    uint32_t words = left >> m->shift ? 1U << m->shift : (uint32_t)left;
    for (uint32_t from = 0, to = 0; to < words;) {
      from = im->is_overlay ? seek(entry->page, true, to, words) : 0;
      to = im->is_overlay ? seek(entry->page, false, from, words) : words;
      if (from < to)
        visit(entry->address + from, to - from, entry->page->limbs + (size_t)from * m->limbs,
              context);
    }
  }
}

typedef struct {
  uint32_t memory;
  image_extent **extents;
} listing;

static void list_stretch(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  (void)limbs;
  const listing *l = context;
  arrput(*l->extents, ((image_extent){l->memory, address, words}));
}

void image_list(const image *im, uint32_t memory_index, image_extent **extents) {
  if (im->memories[memory_index].pages)
    image_visit(im, memory_index, list_stretch, &(listing){memory_index, extents});
}

bool image_has_same(const image *a, const image *b, uint32_t memory_index) {
  const memory_pages *m = &a->memories[memory_index];
  const page_entry *other = b->memories[memory_index].pages;
  if (arrlenu(m->pages) != arrlenu(other))
    return false;
  for (size_t i = 0; i < arrlenu(other); i++)
    if (m->pages[i].address != other[i].address ||
        (m->pages[i].page != other[i].page &&
         memcmp(m->pages[i].page->limbs, other[i].page->limbs, page_bytes(m)) != 0))
      return false;
  return true;
}

/* ---- Overlays ---- */

image *image_create_overlay(const netlist *n) {
  image *im = allocate(n);
  im->is_overlay = true;
  return im;
}

void image_restart(image *overlay, image_base base, uint64_t seed) {
  release_pages(overlay);
  image_rebase(overlay, base);
  overlay->seed = seed;
}

void image_rebase(image *overlay, image_base base) {
  assert(overlay->is_overlay && (!base.values || !base.values->is_overlay));
  overlay->base = base;
}

image_base image_base_of(const image *im) {
  return im->base;
}

bool image_holds(const image *overlay, uint32_t memory_index, uint64_t address) {
  return peek_page(overlay, memory_index, address) != NULL;
}

void image_drop(image *overlay, uint32_t memory_index, uint64_t address) {
  const memory_pages *m = &overlay->memories[memory_index];
  page *p = page_of(m, address);
  if (p)
    p->held[page_offset(m, address) / 64] &= ~(UINT64_C(1) << page_offset(m, address) % 64);
}

typedef struct {
  digest sum;
  uint32_t limbs; /* of a word */
} digesting;

/* A stretch may be missing or hold zeros, so those do not count. */
static void digest_stretch(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  digesting *d = context;
  for (uint64_t i = 0; i < words * d->limbs; i++)
    if (limbs[i])
      digest_add_bytes(&d->sum, (uint64_t[]){address * d->limbs + i, limbs[i]},
                       sizeof(uint64_t[2]));
}

digest image_digest(const image *im) {
  const netlist *n = im->netlist;
  digesting d = {0};
  const uint32_t *first = image_state(im, 0), *end = image_state(im, array_count(n->states));
  digest_add_bytes(&d.sum, first, (size_t)(end - first) * sizeof *first);
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    d.limbs = limb_count(n->memories[i].width);
    digest_add_bytes(&d.sum, &i, sizeof i);
    if (n->memories[i].origin != ORIGIN_RUN)
      image_visit(im, i, digest_stretch, &d);
  }
  return d.sum;
}
