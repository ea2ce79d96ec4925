/* How a word task reaches memory on the GPU. Its time is that of waiting for loads. So one that
 * reads runs without branches: the loads of all its words and parts then travel together. Lanes
 * that do not need the task only have their loads switched off. */

INLINE word load_word(bool enabled, const unsigned *from) {
  word found = 0;
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u32 %0, [%1]; }"
      : "+r"(found)
      : "l"(from), "r"((unsigned)enabled));
  return found;
}

template <typename T> INLINE T load_16_bytes(bool enabled, const void *from) {
  static_assert(sizeof(T) == 16, "");
  unsigned long long halves[2] = {};
  asm("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p ld.global.v2.u64 {%0, %1}, [%2]; }"
      : "+l"(halves[0]), "+l"(halves[1])
      : "l"(from), "r"((unsigned)enabled));
  T found;
  memcpy(&found, halves, sizeof found);
  return found;
}

/* The start of a page_pool. */
struct pool_links {
  page_pool *image, *moved;
};

INLINE page_entry load_entry(bool enabled, page_pool *pool, unsigned entries, unsigned probe) {
  return load_16_bytes<page_entry>(enabled, page_table(pool) + (probe & (entries - 1)));
}

/* As page_read, but it looks only at the first entry of the lane's table and at the first two of
 * the image's. If that does not settle it, it sets `*p.missed`. */
INLINE word try_paged(place p, unsigned memory, unsigned size, word low, word high) {
  page_word at = {memory, size, (unsigned long long)high << 32 | low};
  unsigned long long number = page_number(at);
  unsigned probe = page_probe(number, memory);
  auto differs = [&](page_entry e) { return (e.number != number) | (e.memory != memory); };
  page_pool *pool = kernel_pool(p.window, p.lane);
  pool_links first = load_16_bytes<pool_links>(p.enabled, pool);
  unsigned entries = load_word(p.enabled, &pool->entries);
  pool = first.moved ? first.moved : pool;
  entries = first.moved ? load_word(first.moved, &pool->entries) : entries;
  page_entry own = load_entry(p.enabled, pool, entries, probe);
  unsigned image_entries = load_word(first.image, &first.image->entries);
  page_entry shared = load_entry(first.image, first.image, image_entries, probe);
  page_entry next = load_entry(first.image, first.image, image_entries, probe + 1);
  shared = (shared.page != 0) & differs(shared) ? next : shared;
  page_entry seen = own.page ? own : shared;
  *p.missed |= (seen.page != 0) & differs(seen);
  page_entry *end = own.page ? page_table(pool) + entries : page_table(first.image) + image_entries;
  return page_extract(load_word(seen.page, page_after_table(end, seen.page) + page_byte(at) / 4),
                      at);
}

/* A task that writes looks up its first page once. A store of a bus is often a write for each byte,
 * and all of them then find that page. */
struct own_page {
  unsigned long long number;
  unsigned memory;
  unsigned *data; /* null if the lane has no copy yet */
};

INLINE own_page find_own_page(place p, unsigned memory, unsigned size, word low, word high) {
  page_word at = {memory, size, (unsigned long long)high << 32 | low};
  page_pool *pool = kernel_current_pool(p.window, p.lane);
  unsigned page = page_find(pool, at)->page;
  return {page_number(at), memory, page ? page_data(pool, page) : 0};
}

INLINE void write_near(place p, own_page near, unsigned memory, unsigned size, word low, word high,
                       word data, word mask) {
  page_word at = {memory, size, (unsigned long long)high << 32 | low};
  if (near.data && near.number == page_number(at) && near.memory == memory)
    page_store(near.data, at, data, mask);
  else
    write_paged(p.window, p.lane, memory, size, low, high, data, mask);
}

#define FIND_PAGE(p, ...) own_page near = find_own_page(p, __VA_ARGS__)
#define WRITE_PAGED(p, enable, ...) write_near(p, near, __VA_ARGS__)

/* A task that writes runs the slow way, since the compiler may move load_word past a store. */
#define READ_AT(p, from) ((p).missed ? load_word((p).enabled, from) : *(from))
#define READ(p, first, address) READ_AT(p, &ROW(p, first, address))
#define READ_SHARED(p, first, address) READ_AT(p, (p).window->shared + (first) + (address))
#define READ_BUFFER(p, name, row) READ_AT(p, &BUFFER(p, name, row))
#define READ_PAGED(p, ...)                                                                         \
  ((p).missed ? try_paged(p, __VA_ARGS__) : read_paged((p).window, (p).lane, __VA_ARGS__))
