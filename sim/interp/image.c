/* Images: states in one array of limbs, and memories in sorted pages that copies share. */
#include "sim/interp/image.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_LIMBS = 1024 };

typedef struct {
  atomic_uint owners; /* changed by any thread; only a sole owner writes the limbs */
  uint32_t limbs[];
} page;

typedef struct {
  uint64_t address; /* of the page's first word */
  page *page;
} page_entry;

struct image {
  const netlist *netlist;
  uint32_t state_count, memory_count;
  size_t *offsets; /* of each state in `limbs`, and then their total */
  uint32_t *limbs;
  page_entry **pages; /* for each memory, an stb_ds array in rising order */
};

static uint64_t page_words(const memory *m) {
  uint64_t words = (PAGE_LIMBS + limb_count(m->width) - 1) / limb_count(m->width);
  return words < m->depth ? words : m->depth;
}

static size_t page_bytes(const memory *m) {
  return page_words(m) * limb_count(m->width) * sizeof(uint32_t);
}

static page *page_create(const memory *m) {
  page *p = memory_checked(calloc(1, sizeof *p + page_bytes(m)));
  atomic_init(&p->owners, 1);
  return p;
}

static void page_release(page *p) {
  if (atomic_fetch_sub_explicit(&p->owners, 1, memory_order_acq_rel) == 1)
    free(p);
}

/* The position of the first page at or above `address`. */
static size_t page_position(const page_entry *pages, uint64_t address) {
  size_t low = 0;
  for (size_t high = arrlenu(pages); low < high;) {
    size_t middle = (low + high) / 2;
    if (pages[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static image *allocate(const netlist *n) {
  uint32_t states = array_count(n->states);
  uint32_t memories = array_count(n->memories);
  size_t limbs = 0;
  array_each (s, n->states)
    limbs += limb_count(s->width);
  image *im =
      memory_checked(calloc(1, sizeof *im + (states + 1) * sizeof *im->offsets +
                                   memories * sizeof(page_entry *) + limbs * sizeof *im->limbs));
  im->netlist = n;
  im->offsets = (size_t *)(im + 1);
  im->pages = (page_entry **)(im->offsets + states + 1);
  im->limbs = (uint32_t *)(im->pages + memories);
  for (uint32_t i = 0; i < states; i++)
    im->offsets[i + 1] = im->offsets[i] + limb_count(n->states[i].width);
  im->state_count = states;
  im->memory_count = memories;
  return im;
}

static void release_pages(image *im) {
  for (uint32_t i = 0; i < im->memory_count; i++) {
    array_each (entry, im->pages[i])
      page_release(entry->page);
    arrfree(im->pages[i]);
  }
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

void image_assign(image *im, const image *source) {
  assert(im != source && im->state_count == source->state_count &&
         im->memory_count == source->memory_count);
  memcpy(im->limbs, source->limbs, im->offsets[im->state_count] * sizeof *im->limbs);
  release_pages(im);
  for (uint32_t i = 0; i < im->memory_count; i++) {
    array_each (entry, source->pages[i]) {
      atomic_fetch_add_explicit(&entry->page->owners, 1, memory_order_relaxed);
      arrput(im->pages[i], *entry);
    }
  }
}

void image_destroy(image *im) {
  if (im)
    release_pages(im);
  free(im);
}

uint32_t *image_state(const image *im, uint32_t state_index) {
  assert(state_index < im->state_count);
  return im->limbs + im->offsets[state_index];
}

const uint32_t *image_peek(const image *im, uint32_t memory_index, uint64_t address) {
  const memory *m = &im->netlist->memories[memory_index];
  const page_entry *pages = im->pages[memory_index];
  uint64_t offset = address % page_words(m);
  size_t at = page_position(pages, address - offset);
  if (at == arrlenu(pages) || pages[at].address != address - offset)
    return NULL;
  return pages[at].page->limbs + offset * limb_count(m->width);
}

uint32_t *image_word(image *im, uint32_t memory_index, uint64_t address) {
  const memory *m = &im->netlist->memories[memory_index];
  assert(address < m->depth);
  page_entry **pages = &im->pages[memory_index];
  uint64_t offset = address % page_words(m);
  size_t at = page_position(*pages, address - offset);
  if (at == arrlenu(*pages) || (*pages)[at].address != address - offset) {
    page_entry fresh = {address - offset, page_create(m)};
    arrins(*pages, at, fresh);
  }
  page_entry *entry = &(*pages)[at];
  if (atomic_load_explicit(&entry->page->owners, memory_order_acquire) > 1) {
    page *own = page_create(m);
    memcpy(own->limbs, entry->page->limbs, page_bytes(m));
    page_release(entry->page);
    entry->page = own;
  }
  return entry->page->limbs + offset * limb_count(m->width);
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

void image_visit(const image *im, uint32_t memory_index, image_visitor *visit, void *context) {
  const memory *m = &im->netlist->memories[memory_index];
  array_each (entry, im->pages[memory_index]) {
    uint64_t left = m->depth - entry->address;
    visit(entry->address, left < page_words(m) ? left : page_words(m), entry->page->limbs, context);
  }
}
