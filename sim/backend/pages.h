/* Paged memories, for the host and for both targets.
 *
 * Each lane has a pool of its own, so lanes share no lock. A page enters it when the lane first
 * changes it. Until then the lane reads the pool of the image that it started from, and zeros where
 * that has no page either. */
#ifndef TARO_BACKEND_PAGES_H
#define TARO_BACKEND_PAGES_H

#ifndef PAGE_FUNCTION
#define PAGE_FUNCTION static inline
#endif

enum { PAGE_BYTES_LOG = 10, PAGE_BYTES = 1 << PAGE_BYTES_LOG };

typedef struct {
  unsigned long long number;
  unsigned memory;
  unsigned page; /* counted from 1; 0 in an empty entry */
} page_entry;

/* It is followed by `entries` entries, an open-addressed table, and then by `capacity` pages. */
typedef struct page_pool {
  struct page_pool *image; /* never written; may be null */
  struct page_pool *moved; /* the larger pool that has taken its place, or null */
  unsigned entries;        /* a power of two, above the capacity */
  unsigned capacity, used;
  unsigned reserve; /* the most pages that one step can take */
} page_pool;

/* A word of a memory. It takes 1 << size bytes. */
typedef struct {
  unsigned memory, size;
  unsigned long long address;
} page_word;

PAGE_FUNCTION page_entry *page_table(page_pool *pool) {
  return (page_entry *)(pool + 1);
}

PAGE_FUNCTION unsigned *page_after_table(page_entry *end, unsigned page) {
  return (unsigned *)end + (page - 1ULL) * (PAGE_BYTES / 4);
}

PAGE_FUNCTION unsigned *page_data(page_pool *pool, unsigned page) {
  return page_after_table(page_table(pool) + pool->entries, page);
}

PAGE_FUNCTION unsigned long long page_number(page_word at) {
  return at.address >> (PAGE_BYTES_LOG - at.size);
}

/* Where the search for a page starts. */
PAGE_FUNCTION unsigned page_probe(unsigned long long number, unsigned memory_index) {
  return (unsigned)((number ^ (unsigned long long)memory_index << 24) * 0x9e3779b97f4a7c15ULL >>
                    36);
}

/* The entry of the word's page, or the empty one where it belongs. */
PAGE_FUNCTION page_entry *page_find(page_pool *pool, page_word at) {
  unsigned long long number = page_number(at);
  for (unsigned probe = page_probe(number, at.memory);; probe++) {
    page_entry *entry = &page_table(pool)[probe & (pool->entries - 1)];
    if (!entry->page || (entry->number == number && entry->memory == at.memory))
      return entry;
  }
}

/* The page that the lane sees, or null for one of zeros. */
PAGE_FUNCTION const unsigned *page_seen(page_pool *pool, page_word at) {
  for (; pool; pool = pool->image) {
    unsigned page = page_find(pool, at)->page;
    if (page)
      return page_data(pool, page);
  }
  return 0;
}

PAGE_FUNCTION unsigned page_byte(page_word at) {
  return (unsigned)(at.address << at.size) % PAGE_BYTES;
}

PAGE_FUNCTION unsigned page_mask(page_word at) {
  return ~0U >> (32 - (8U << at.size));
}

/* The word, from the 32 bits of its page that hold it. */
PAGE_FUNCTION unsigned page_extract(unsigned held, page_word at) {
  return held >> page_byte(at) % 4 * 8 & page_mask(at);
}

PAGE_FUNCTION unsigned page_read(page_pool *pool, page_word at) {
  const unsigned *page = page_seen(pool, at);
  return page ? page_extract(page[page_byte(at) / 4], at) : 0;
}

/* A whole byte or word is stored without a load, which a GPU would wait for. */
PAGE_FUNCTION void page_store(unsigned *page, page_word at, unsigned data, unsigned mask) {
  unsigned byte = page_byte(at), *held = &page[byte / 4];
  mask &= page_mask(at);
  if (mask == 0xff && at.size == 0)
    ((unsigned char *)page)[byte] = (unsigned char)data;
  else if (mask == ~0U)
    *held = data;
  else
    *held ^= (*held ^ data << byte % 4 * 8) & mask << byte % 4 * 8;
}

/* Returns 0, having changed nothing, if the pool is full. */
PAGE_FUNCTION int page_write(page_pool *pool, page_word at, unsigned data, unsigned mask) {
  page_entry *entry = page_find(pool, at);
  if (!entry->page) {
    if (!((page_read(pool->image, at) ^ data) & mask & page_mask(at)))
      return 1;
    if (pool->used == pool->capacity)
      return 0;
    const unsigned *before = page_seen(pool->image, at);
    entry->number = page_number(at);
    entry->memory = at.memory;
    entry->page = ++pool->used;
    unsigned *page = page_data(pool, entry->page);
    for (unsigned i = 0; i < PAGE_BYTES / 4; i++)
      page[i] = before ? before[i] : 0;
  }
  page_store(page_data(pool, entry->page), at, data, mask);
  return 1;
}

/* Whether it has room for another step. */
PAGE_FUNCTION int page_has_room(const page_pool *pool) {
  return pool->capacity - pool->used >= pool->reserve;
}

/* Empties a pool. Several threads may share the work, each taking every `parts`th entry. */
PAGE_FUNCTION void page_start(page_pool *pool, page_pool empty, unsigned part, unsigned parts) {
  if (part == 0)
    *pool = empty;
  for (unsigned i = part; i < empty.entries; i += parts)
    page_table(pool)[i].page = 0;
}

/* Digests of words are added up, so their order is of no account, nor whether zeros are held. */
PAGE_FUNCTION unsigned long long page_digest_word(unsigned long long place, unsigned value) {
  if (!value)
    return 0;
  unsigned long long x = (place + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 30 ^ value) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
  return x ^ x >> 31;
}

/* What the pool adds to the digest of its image. Several threads may share the work. */
PAGE_FUNCTION unsigned long long page_digest(page_pool *pool, unsigned part, unsigned parts) {
  unsigned long long sum = 0;
  for (unsigned i = part; i < pool->entries; i += parts) {
    page_entry entry = page_table(pool)[i];
    if (!entry.page)
      continue;
    page_word at = {entry.memory, 0, entry.number << PAGE_BYTES_LOG};
    const unsigned *own = page_data(pool, entry.page), *below = page_seen(pool->image, at);
    unsigned long long place = at.address + (entry.memory + 1ULL) * 0xd1b54a32d192ed03ULL;
    for (unsigned k = 0; k < PAGE_BYTES / 4; k++) {
      unsigned before = below ? below[k] : 0;
      if (own[k] != before)
        sum += page_digest_word(place + k, own[k]) - page_digest_word(place + k, before);
    }
  }
  return sum;
}

/* Takes an entry if it is empty. On the GPU, other threads may want the same one. */
PAGE_FUNCTION int page_claim(page_entry *entry, unsigned page) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&entry->page, 0U, page) == 0;
#else
  return !entry->page && (entry->page = page) != 0;
#endif
}

/* Copies a pool's pages into a larger one that page_start has emptied. Several threads may share
 * the work. */
PAGE_FUNCTION void page_move(page_pool *to, page_pool *from, unsigned part, unsigned parts) {
  for (unsigned i = part; i < from->entries; i += parts) {
    page_entry entry = page_table(from)[i];
    if (!entry.page)
      continue;
    unsigned probe = page_probe(entry.number, entry.memory);
    while (!page_claim(&page_table(to)[probe & (to->entries - 1)], entry.page))
      probe++;
    page_table(to)[probe & (to->entries - 1)] = entry;
  }
  unsigned long long *__restrict__ copy = (unsigned long long *)page_data(to, 1);
  const unsigned long long *__restrict__ pages = (unsigned long long *)page_data(from, 1);
  for (unsigned long long i = part, end = from->used * (PAGE_BYTES / 8ULL); i < end; i += parts)
    copy[i] = pages[i];
}

#endif
