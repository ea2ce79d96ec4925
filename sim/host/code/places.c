#include "sim/host/code/places.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sim/base/array.h"
#include "sim/dpi/runtime/abi.h"
#include "sim/host/code/stack.h"

enum { GAP_BYTES = 1 << 20 };

/* Each place has its middle in another line of a page, and in another line of a page table. Else
 * they would all compete for a few sets of the cache. */
enum { PAGE_STEP = 28 << 10, FIRST_LINE = 24, LINES = 23, LINE_BYTES = 64 };

enum { PLACE_BYTES = STACK_BYTES + CODE_HEAP_PLACE_BYTES + GAP_BYTES + PAGE_STEP };

static size_t row_bytes(const code_places *places) {
  return (size_t)places->row_length * PLACE_BYTES + GAP_BYTES;
}

/* A huge page would give each harness megabytes. */
static char *map_row(const code_places *places, uint32_t row) {
  char *start = mmap(code_far_address((uintptr_t)places + row), row_bytes(places), PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  madvise(start, row_bytes(places), MADV_NOHUGEPAGE);
  return start;
}

char *places_take(code_places *places, uint32_t index) {
  size_t row = index / places->row_length, column = index % places->row_length;
  while (arrlenu(places->rows) <= row)
    arrput(places->rows, ((place_row){0}));
  place_row *r = &places->rows[row];
  if (!(r->start = r->start ?: map_row(places, (uint32_t)row)))
    return NULL;
  char *stack = r->start + column * PLACE_BYTES + GAP_BYTES +
                (FIRST_LINE + (size_t)index % LINES) * LINE_BYTES;
  char *start = stack - (uintptr_t)stack % (size_t)sysconf(_SC_PAGESIZE);
  size_t bytes = (size_t)(stack - start) + STACK_BYTES + CODE_HEAP_PLACE_BYTES;
  if (r->used >> column & 1 ? madvise(start, bytes, MADV_DONTNEED)
                            : mprotect(start, bytes, PROT_READ | PROT_WRITE))
    return NULL;
  r->used |= 1U << column;
  return stack + STACK_BYTES;
}

void places_free(code_places *places) {
  array_each (row, places->rows)
    if (row->start)
      munmap(row->start, row_bytes(places));
  arrfree(places->rows);
}
