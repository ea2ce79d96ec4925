/* A lane's heap, in a library. It lies at a random address, far from any other mapping, so that an
 * overrun or a wild index crashes this lane or stays inside its heap. It is unmapped as the lane
 * ends. A harness's starts in a place that the host gives. A pointer that the C library has
 * allocated for itself goes back to that. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime.h"

WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(reallocarray);
WRAPPED(free);
WRAPPED(memalign);
WRAPPED(aligned_alloc);
WRAPPED(posix_memalign);
WRAPPED(strdup);
WRAPPED(strndup);
WRAPPED(getline);
WRAPPED(getdelim);
WRAPPED(__getdelim); /* NOLINT(*-reserved-identifier, cert-dcl*) */
WRAPPED(mmap);
WRAPPED(mmap64);
WRAPPED(munmap);

enum {
  GRAIN = 16,
  FINE_CLASSES = 16,
  LARGEST_LOG2 = 40,
  CLASSES = FINE_CLASSES + LARGEST_LOG2 - 8
};
enum { PAGE = 1 << 16 }; /* a multiple of any machine's */
/* Heaps start at different places in a page, or their first blocks would compete for a few sets of
 * the cache. */
enum { COLOURS = 61, LINE_BYTES = 64 };
enum { LARGEST_KEPT = 1 << 18, FIRST_RESERVE = 1 << 17, LARGEST_RESERVE = 1 << 26 };
/* A place has larger blocks, such as the buffers of streams, at its far end. The small ones, which
 * a harness uses in each cycle, then take few pages. */
enum { LARGEST_NEAR = 2048 };
#define LIVE UINT64_C(0x7461726f2d6c6976)
#define FREED UINT64_C(0x7461726f2d667265)
#define INNER UINT64_C(0x7461726f2d696e6e)

/* Lies before each block. */
typedef struct {
  size_t size;  /* of an aligned block, which is INNER: how far it lies inside another */
  uint64_t tag; /* with the address mixed in */
} header;

typedef struct mapping {
  struct mapping *next;
  char *start, *end;
} mapping;

/* This and its mappings are from the real malloc, where the lane's writes do not reach. */
typedef struct {
  mapping *extents; /* hold the blocks, the latest first. There is one, unless it could not grow */
  mapping *users;   /* from the code's own mmap */
  char *next, *end; /* of what no block has had */
  char *freed[CLASSES];
} heap;

static heap *own;
static char *place; /* has the blocks until there is an extent; may be NULL */

/* library.ld puts this some way after the variables. */
__attribute__((used, section(".fence"))) static const char fence;

static bool has_heap(void) {
  if (!own && (own = REAL(calloc)(1, sizeof *own)) && place)
    *own = (heap){.next = place, place + CODE_HEAP_PLACE_BYTES};
  return own;
}

static bool note_mapping(mapping **list, char *start, size_t bytes) {
  mapping *added = REAL(malloc)(sizeof *added);
  if (!added)
    return false;
  *added = (mapping){*list, start, start + bytes};
  *list = added;
  return true;
}

static bool is_in_heap(const void *block) {
  if (place && (uintptr_t)block - (uintptr_t)place - 1 < CODE_HEAP_PLACE_BYTES - 1)
    return true;
  const mapping *m = own ? own->extents : NULL;
  while (m && ((const char *)block <= m->start || (const char *)block >= m->end))
    m = m->next;
  return m;
}

void heap_place(char *start) {
  place = start;
}

/* The kernel joins a mapping to the one before it, so a lane takes one of the process's count. No
 * two lanes that are running have the same `own`. */
static bool grow(size_t least) {
  mapping *last = own->extents;
  size_t size = last ? (size_t)(last->end - last->start) : FIRST_RESERVE;
  size_t bytes = (least + (size < LARGEST_RESERVE ? size : LARGEST_RESERVE)) / PAGE * PAGE + PAGE;
  char *start =
      REAL(mmap)(last ? last->end : code_far_address((uintptr_t)own / GRAIN), bytes,
                 PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return false;
  if (last && start == last->end)
    last->end += bytes;
  else if (note_mapping(&own->extents, start, bytes))
    own->next = start + (uintptr_t)start / PAGE % COLOURS * LINE_BYTES;
  else
    return false;
  own->end = own->extents->end;
  return true;
}

static void *mark(char *block, size_t size, uint64_t tag) {
  ((header *)block)[-1] = (header){size, tag ^ (uintptr_t)block};
  return block;
}

static bool has_tag(const void *block, uint64_t tag) {
  return ((const header *)block)[-1].tag == (tag ^ (uintptr_t)block);
}

static size_t size_of(const void *block) {
  return ((const header *)block)[-1].size;
}

/* Rounds the size up to that of its class. */
static size_t class_of(size_t *size) {
  if (*size <= (size_t)GRAIN * FINE_CLASSES) {
    *size = ((*size ?: 1) + GRAIN - 1) / GRAIN * GRAIN;
    return *size / GRAIN - 1;
  }
  int log2 = 64 - __builtin_clzll(*size - 1);
  *size = (size_t)1 << log2;
  return FINE_CLASSES + (size_t)log2 - 9;
}

static bool is_possible(size_t size) {
  return size <= (size_t)1 << LARGEST_LOG2;
}

__attribute__((noreturn)) static void fail_damaged(void) {
  runtime_fail("C code has damaged its heap, or has freed a pointer that malloc did not give");
}

static void *refuse(void) {
  errno = ENOMEM;
  return NULL;
}

/* A block above LARGEST_KEPT is zero. */
void *heap_allocate(size_t size) {
  if (!is_possible(size) || !has_heap())
    return refuse();
  size_t class = class_of(&size), needed = sizeof(header) + size;
  char *block = own->freed[class];
  if (block) {
    if (!is_in_heap(block) || !has_tag(block, FREED))
      fail_damaged();
    own->freed[class] = *(char **)block;
    *(char **)block = NULL;
    return mark(block, size, LIVE);
  }
  if ((size_t)(own->end - own->next) < needed && !grow(needed))
    return refuse();
  if (!own->extents && size > LARGEST_NEAR)
    return mark((own->end -= needed) + sizeof(header), size, LIVE);
  own->next += needed;
  return mark(own->next - size, size, LIVE);
}

/* The builder looks for this name, to see whether the user's code allocates. */
__attribute__((noinline)) void *wrap_malloc(size_t size) {
  return heap_allocate(size);
}

/* The block that the pointer is, or that it is an aligned part of. */
static char *find_block(char *pointer) {
  char *block = pointer - (has_tag(pointer, INNER) ? size_of(pointer) : 0);
  if (is_in_heap(block) && has_tag(block, FREED))
    runtime_fail("C code has freed the same memory twice");
  if (!is_in_heap(block) || !has_tag(block, LIVE) || !is_possible(size_of(block)) ||
      !is_in_heap(block + size_of(block) - 1))
    fail_damaged();
  return block;
}

/* Whole pages go back to the system, which gives zeros for them again. */
static void clear(char *block, size_t size) {
  size_t before = -(uintptr_t)block % PAGE, pages = (size - before) / PAGE * PAGE;
  memset(block, 0, before);
  madvise(block + before, pages, MADV_DONTNEED);
  memset(block + before + pages, 0, size - before - pages);
}

void wrap_free(void *pointer) {
  if (!is_in_heap(pointer)) {
    REAL(free)(pointer);
    return;
  }
  char *block = find_block(pointer);
  size_t size = size_of(block);
  if (size > LARGEST_KEPT)
    clear(block, size);
  char **list = &own->freed[class_of(&size)];
  *(char **)block = *list;
  *list = mark(block, size, FREED);
}

static size_t product(size_t count, size_t size) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

void *wrap_calloc(size_t count, size_t size) {
  size_t bytes = product(count, size);
  ptrdiff_t unused = own ? own->end - own->next : 0;
  char *block = wrap_malloc(bytes);
  bool is_reused = block && own->end - own->next == unused;
  return is_reused && bytes <= LARGEST_KEPT ? memset(block, 0, bytes) : block;
}

void *wrap_realloc(void *pointer, size_t size) {
  if (!pointer)
    return wrap_malloc(size);
  if (!is_in_heap(pointer))
    return REAL(realloc)(pointer, size);
  const char *block = find_block(pointer);
  size_t before = (size_t)(block + size_of(block) - (char *)pointer);
  if (size <= before)
    return pointer;
  void *larger = wrap_malloc(size);
  if (larger) {
    memcpy(larger, pointer, before);
    wrap_free(pointer);
  }
  return larger;
}

void *wrap_reallocarray(void *block, size_t count, size_t size) {
  return wrap_realloc(block, product(count, size));
}

void *wrap_memalign(size_t alignment, size_t size) {
  if (alignment <= GRAIN)
    return wrap_malloc(size);
  char *block =
      is_possible(alignment) && is_possible(size) ? wrap_malloc(alignment + size) : refuse();
  size_t offset = -(uintptr_t)block % alignment;
  return offset ? mark(block + offset, offset, INNER) : block;
}

void *wrap_aligned_alloc(size_t alignment, size_t size) {
  return wrap_memalign(alignment, size);
}

int wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  return (*block = wrap_memalign(alignment, size)) ? 0 : ENOMEM;
}

char *wrap_strndup(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  char *copy = wrap_calloc(1, length + 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

char *wrap_strdup(const char *text) {
  return wrap_strndup(text, strlen(text));
}

/* The C library would give a block of ours to its own realloc. */
ssize_t wrap_getdelim(char **line, size_t *room, int delimiter, FILE *stream) {
  char *read = NULL;
  ssize_t length = REAL(getdelim)(&read, &(size_t){0}, delimiter, stream);
  bool fits = *line && *room > (size_t)length;
  char *to = length < 0 ? NULL : fits ? *line : wrap_realloc(*line, (size_t)length + 1);
  if (to) {
    *line = memcpy(to, read, (size_t)length + 1);
    *room = fits ? *room : (size_t)length + 1;
  }
  REAL(free)(read);
  return to ? length : -1;
}

ssize_t wrap___getdelim(char **line, size_t *room, int delimiter, FILE *stream) {
  return wrap_getdelim(line, room, delimiter, stream);
}

ssize_t wrap_getline(char **line, size_t *room, FILE *stream) {
  return wrap_getdelim(line, room, '\n', stream);
}

void *wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  void *start = REAL(mmap)(address, bytes, protection, flags, file, offset);
  if (start != MAP_FAILED && !(flags & MAP_FIXED) && has_heap())
    note_mapping(&own->users, start, bytes);
  return start;
}

void *wrap_mmap64(void *address, size_t bytes, int protection, int flags, int file,
                  off64_t offset) {
  return wrap_mmap(address, bytes, protection, flags, file, offset);
}

static void forget_first(mapping **list) {
  mapping *first = *list;
  *list = first->next;
  REAL(free)(first);
}

/* What is left of a mapping that is unmapped in part stays until the run ends. */
int wrap_munmap(void *address, size_t bytes) {
  for (mapping **link = own ? &own->users : NULL; link && *link;)
    if ((char *)address < (*link)->end && (*link)->start < (char *)address + bytes)
      forget_first(link);
    else
      link = &(*link)->next;
  return REAL(munmap)(address, bytes);
}

static void unmap_all(mapping **list) {
  for (; *list; forget_first(list))
    REAL(munmap)((*list)->start, (size_t)((*list)->end - (*list)->start));
}

void heap_release(void) {
  if (!own)
    return;
  unmap_all(&own->users);
  unmap_all(&own->extents);
  REAL(free)(own);
  own = NULL;
}
