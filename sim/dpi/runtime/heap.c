/* A lane's heap, in a library. It is freed whole as the lane ends, and a double free fails only the
 * lane. A pointer that the C library has allocated for itself goes back to that. */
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

enum { GRAIN = 16, FINE_CLASSES = 16, CLASSES = 22, LARGEST_SMALL = 16 << 10 };
enum { FIRST_CHUNK = 1 << 10, LARGEST_CHUNK = 1 << 18 };
#define LIVE UINT64_C(0x7461726f2d6c6976)
#define FREED UINT64_C(0x7461726f2d667265)

/* From the real malloc: many small blocks, one large one, or the note of a mapping. */
typedef struct chunk {
  struct chunk *next, **link;
  void *mapping;
  size_t mapped_bytes;
} chunk;

/* Lies before each block. The C library has a size where this has its tag. */
typedef struct {
  size_t size;
  uint64_t tag; /* LIVE or FREED, with the address mixed in */
} header;

typedef struct {
  chunk *chunks;
  char *next, *end;
  size_t chunk_bytes;
  void *freed[CLASSES];
} heap;

static heap *own;

/* A large calloc gets fresh pages, and so costs only where it is used. */
static chunk *add_chunk(size_t bytes, bool is_zeroed) {
  own = own ?: REAL(calloc)(1, sizeof *own);
  chunk *c = !own        ? NULL
             : is_zeroed ? REAL(calloc)(1, sizeof *c + bytes)
                         : REAL(malloc)(sizeof *c + bytes);
  if (!c)
    return NULL;
  *c = (chunk){own->chunks, .link = &own->chunks};
  if (c->next)
    c->next->link = &c->next;
  return own->chunks = c;
}

static void remove_chunk(chunk *c) {
  *c->link = c->next;
  if (c->next)
    c->next->link = c->link;
  REAL(free)(c);
}

static void *mark(char *block, size_t size) {
  ((header *)block)[-1] = (header){size, LIVE ^ (uintptr_t)block};
  return block;
}

/* The chunk's address lies before the header. */
static void *allocate_large(size_t size, size_t alignment, bool is_zeroed) {
  size_t before = GRAIN + sizeof(header);
  chunk *c = size <= PTRDIFF_MAX / 2 && alignment <= PTRDIFF_MAX / 2
                 ? add_chunk(before + alignment + size, is_zeroed)
                 : NULL;
  if (!c) {
    errno = ENOMEM;
    return NULL;
  }
  char *block = (char *)(c + 1) + before;
  block += -(uintptr_t)block % alignment;
  *(chunk **)(block - before) = c;
  return mark(block, size | (size_t)1 << 63);
}

static bool is_large(const header *h) {
  return h->size >> 63;
}

static size_t size_of(const header *h) {
  return h->size << 1 >> 1;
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

static bool grow(size_t least) {
  size_t bytes = own && own->chunk_bytes ? own->chunk_bytes : FIRST_CHUNK;
  bytes = bytes < least ? least : bytes;
  chunk *c = add_chunk(bytes, true);
  if (!c)
    return false;
  own->next = (char *)(c + 1);
  own->end = own->next + bytes;
  own->chunk_bytes = 2 * bytes < LARGEST_CHUNK ? 2 * bytes : LARGEST_CHUNK;
  return true;
}

void *wrap_malloc(size_t size) {
  if (size > LARGEST_SMALL)
    return allocate_large(size, GRAIN, false);
  size_t class = class_of(&size), needed = sizeof(header) + size;
  char *block = own ? own->freed[class] : NULL;
  if (block) {
    own->freed[class] = *(void **)block;
    return mark(block, size);
  }
  if ((!own || (size_t)(own->end - own->next) < needed) && !grow(needed))
    return NULL;
  own->next += needed;
  return mark(own->next - size, size);
}

/* NULL if the C library has allocated it. */
static header *header_of(void *block) {
  header *h = (header *)block - 1;
  if (h->tag == (FREED ^ (uintptr_t)block))
    runtime_fail("C code has freed the same memory twice");
  return h->tag == (LIVE ^ (uintptr_t)block) ? h : NULL;
}

void wrap_free(void *block) {
  header *h = block ? header_of(block) : NULL;
  if (!h) {
    REAL(free)(block);
    return;
  }
  h->tag = FREED ^ (uintptr_t)block;
  if (is_large(h)) {
    remove_chunk(*(chunk **)((char *)h - GRAIN));
    return;
  }
  void **list = &own->freed[class_of(&h->size)];
  *(void **)block = *list;
  *list = block;
}

static size_t product(size_t count, size_t size) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

void *wrap_calloc(size_t count, size_t size) {
  size_t bytes = product(count, size);
  if (bytes > LARGEST_SMALL)
    return allocate_large(bytes, GRAIN, true);
  void *block = wrap_malloc(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

/* A block that keeps growing gets room to spare, since it cannot grow in place. */
void *wrap_realloc(void *block, size_t size) {
  const header *h = block ? header_of(block) : NULL;
  if (block && !h)
    return REAL(realloc)(block, size);
  size_t before = h ? size_of(h) : 0;
  if (h && size <= before)
    return block;
  void *larger = wrap_malloc(size < before + before / 2 ? before + before / 2 : size);
  if (larger && h) {
    memcpy(larger, block, before);
    wrap_free(block);
  }
  return larger;
}

void *wrap_reallocarray(void *block, size_t count, size_t size) {
  return wrap_realloc(block, product(count, size));
}

void *wrap_memalign(size_t alignment, size_t size) {
  return alignment <= GRAIN ? wrap_malloc(size) : allocate_large(size, alignment, false);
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
  void *mapping = REAL(mmap)(address, bytes, protection, flags, file, offset);
  chunk *note = mapping != MAP_FAILED && !(flags & MAP_FIXED) ? add_chunk(0, false) : NULL;
  if (note) {
    note->mapping = mapping;
    note->mapped_bytes = bytes;
  }
  return mapping;
}

void *wrap_mmap64(void *address, size_t bytes, int protection, int flags, int file,
                  off64_t offset) {
  return wrap_mmap(address, bytes, protection, flags, file, offset);
}

/* What is left of a mapping that is unmapped in part stays until the run ends. */
int wrap_munmap(void *address, size_t bytes) {
  for (chunk *c = own ? own->chunks : NULL, *next; c; c = next) {
    next = c->next;
    if (c->mapping && (char *)address < (char *)c->mapping + c->mapped_bytes &&
        (char *)c->mapping < (char *)address + bytes)
      remove_chunk(c);
  }
  return REAL(munmap)(address, bytes);
}

void heap_release(void) {
  for (chunk *c = own ? own->chunks : NULL, *next; c; c = next) {
    next = c->next;
    if (c->mapping)
      REAL(munmap)(c->mapping, c->mapped_bytes);
    REAL(free)(c);
  }
  REAL(free)(own);
  own = NULL;
}
