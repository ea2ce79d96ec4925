/* How a word task reads memory on the GPU. Its time is that of waiting for loads, so it runs
 * without branches: the loads of all its words and parts then travel together. Lanes that do not
 * need the task only have their loads switched off. */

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
  unsigned long long number = at.address >> (PAGE_BYTES_LOG - size);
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
  unsigned byte = page_byte(at);
  word found =
      load_word(seen.page, (unsigned *)end + (seen.page - 1ULL) * (PAGE_BYTES / 4) + byte / 4);
  return found >> byte % 4 * 8 & ~0U >> (32 - (8U << size));
}

/* A task that writes runs the slow way, since the compiler may move load_word past a store. */
#define READ_AT(p, from) ((p).missed ? load_word((p).enabled, from) : *(from))
#define READ(p, first, address) READ_AT(p, &ROW(p, first, address))
#define READ_SHARED(p, first, address) READ_AT(p, (p).window->shared + (first) + (address))
#define READ_BUFFER(p, name, row) READ_AT(p, &BUFFER(p, name, row))
#define READ_PAGED(p, ...)                                                                         \
  ((p).missed ? try_paged(p, __VA_ARGS__) : read_paged((p).window, (p).lane, __VA_ARGS__))
