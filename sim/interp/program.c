#include "sim/interp/program.h"

#include <ctype.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "sim/interp/readmem.h"

typedef struct {
  const program *all, *program;
  const netlist *netlist;
  const memory *memory;
  image *image;
  image_extent **placed;
  taro_error *error;
  program_span **spans; /* may be NULL */
} loader;

#define reject(l, format, ...)                                                                     \
  error_set((l)->error, TARO_BAD_INPUT, "%s: " format, (l)->program->path, ##__VA_ARGS__)

/* How many of the memory's bytes lie at or after the address; 0 if it is outside. */
static uint64_t room_at(const netlist *n, const program *p, uint64_t address) {
  const memory *m = &n->memories[p->memory];
  uint64_t bytes;
  if (__builtin_mul_overflow(m->depth, m->width / 8, &bytes))
    bytes = UINT64_MAX;
  return address >= p->base && address - p->base < bytes ? bytes - (address - p->base) : 0;
}

static void note_span(const loader *l, uint64_t offset, uint64_t count) {
  if (l->spans && count)
    arrput(*l->spans, ((program_span){l->program->memory, offset, count, .in_bytes = true}));
}

/* With NULL bytes it writes zeros. */
static void store(const loader *l, uint64_t offset, const char *bytes, uint64_t count) {
  uint32_t word_bytes = l->memory->width / 8;
  for (uint64_t i = 0; i < count; i++) {
    uint64_t address = (offset + i) / word_bytes;
    uint32_t at = (uint32_t)((offset + i) % word_bytes);
    uint32_t *limb = image_word(l->image, l->program->memory, address) + at / 4;
    image_extend(bytes ? l->placed : NULL, l->program->memory, address);
    uint32_t byte = bytes ? (uint8_t)bytes[i] : 0;
    *limb = (*limb & ~(0xffU << at % 4 * 8)) | byte << at % 4 * 8;
  }
}

typedef struct {
  const loader *loader;
  uint64_t offset, count;
} gap;

static void clear_stretch(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  (void)limbs;
  const gap *g = context;
  uint64_t word_bytes = g->loader->memory->width / 8;
  __uint128_t from = (__uint128_t)address * word_bytes, to = from + (__uint128_t)words * word_bytes;
  from = from > g->offset ? from : g->offset;
  to = to < g->offset + g->count ? to : g->offset + g->count;
  if (from < to)
    store(g->loader, (uint64_t)from, NULL, (uint64_t)(to - from));
}

/* Zeroes only the pages that exist, so gigabytes of .bss take neither time nor memory. */
static void clear(const loader *l, uint64_t offset, uint64_t count) {
  image_visit(l->image, l->program->memory, clear_stretch, &(gap){l, offset, count});
  if (image_below(l->image))
    image_visit(image_below(l->image), l->program->memory, clear_stretch, &(gap){l, offset, count});
}

static bool load_binary(const loader *l) {
  const program *p = l->program;
  uint64_t room = room_at(l->netlist, p, p->base);
  if (p->size > room)
    return reject(l, "it has %zu bytes, but %s holds %" PRIu64, p->size, l->memory->name, room);
  note_span(l, 0, p->size);
  store(l, 0, p->bytes, p->size);
  return true;
}

/* How many of these bytes, from the first, have a place in some memory that takes the file. */
static uint64_t count_placed(const loader *l, uint64_t address, uint64_t size) {
  uint64_t placed = 0;
  for (uint64_t room = 1; room && placed < size; placed += MIN(room, size - placed)) {
    room = 0;
    array_each (p, l->all)
      if (!room && strcmp(p->path, l->program->path) == 0)
        room = room_at(l->netlist, p, address + placed);
  }
  return placed;
}

static bool place(const loader *l, uint64_t address, const char *bytes, uint64_t size) {
  const program *p = l->program;
  uint64_t placed = count_placed(l, address, size);
  if (placed < size && (bytes || placed))
    return reject(l,
                  "the segment from 0x%" PRIx64 " to 0x%" PRIx64
                  " does not fit %s, which holds 0x%" PRIx64 " to 0x%" PRIx64 "%s",
                  address, address + size - 1, l->memory->name, p->base,
                  p->base + room_at(l->netlist, p, p->base) - 1,
                  placed || p->base ? "" : "; give the memory's address as its base");
  uint64_t skipped = address < p->base ? MIN(p->base - address, size) : 0;
  uint64_t count = MIN(size - skipped, room_at(l->netlist, p, address + skipped));
  note_span(l, address + skipped - p->base, count);
  if (bytes)
    store(l, address + skipped - p->base, bytes + skipped, count);
  else
    clear(l, address + skipped - p->base, count);
  return true;
}

/* Linkers put the file's own headers at the start of a segment, below the program. */
static uint64_t first_content(Elf *elf) {
  uint64_t first = UINT64_MAX;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
        header.sh_type != SHT_NOBITS && header.sh_size)
      first = MIN(first, header.sh_offset);
  return first == UINT64_MAX ? 0 : first;
}

static bool load_segment(const loader *l, const GElf_Phdr *s, uint64_t first) {
  if (s->p_offset > l->program->size || s->p_filesz > l->program->size - s->p_offset)
    return reject(l, "the file is cut short");
  uint64_t skipped = s->p_offset < first ? MIN(first - s->p_offset, s->p_filesz) : 0;
  /* If the segment runs at another address than it is loaded at, the program clears its own .bss.
   */
  uint64_t zeros =
      s->p_paddr == s->p_vaddr && s->p_memsz > s->p_filesz ? s->p_memsz - s->p_filesz : 0;
  return place(l, s->p_paddr + skipped, l->program->bytes + s->p_offset + skipped,
               s->p_filesz - skipped) &&
         place(l, s->p_paddr + s->p_filesz, NULL, zeros);
}

static bool load_segments(const loader *l, Elf *elf) {
  GElf_Ehdr header;
  if (!gelf_getehdr(elf, &header))
    return reject(l, "this ELF file is damaged or cut short");
  if (header.e_ident[EI_DATA] != ELFDATA2LSB)
    return reject(l, "only little-endian ELF files can be loaded");
  bool any = false;
  uint64_t first = first_content(elf);
  for (int i = 0; i < header.e_phnum; i++) {
    GElf_Phdr segment;
    if (!gelf_getphdr(elf, i, &segment))
      return reject(l, "this ELF file is damaged or cut short");
    if (segment.p_type == PT_LOAD && !load_segment(l, &segment, first))
      return false;
    any |= segment.p_type == PT_LOAD && segment.p_filesz > 0;
  }
  return any || reject(l, "it has no segment to load: link it first");
}

static bool load_elf(const loader *l) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)l->program->bytes, l->program->size);
  bool ok = load_segments(l, elf);
  elf_end(elf);
  return ok;
}

/* Its addresses count words: from the base if there is one, and else as the source does. */
static bool load_hex(const loader *l) {
  const program *p = l->program;
  memory shifted = *l->memory;
  shifted.base = p->base ? (int64_t)(p->base / ((shifted.width + 7) / 8)) : shifted.base;
  readmem_source source = {.name = p->path, .text = p->bytes, .size = p->size, .placed = l->placed};
  bool ok = readmem_fill(l->image, &shifted, p->memory, &source, l->error);
  array_each (e, l->spans ? *l->placed : NULL)
    arrput(*l->spans, ((program_span){e->memory, e->address, e->words, .in_bytes = false}));
  return ok && (*l->placed || reject(l, "the file holds no words"));
}

static bool is_elf(const program *p) {
  return p->size >= SELFMAG && memcmp(p->bytes, ELFMAG, SELFMAG) == 0;
}

static bool ends_in(const char *path, const char *suffix) {
  return strcasecmp(strrchr(path, '.') ?: "", suffix) == 0;
}

static bool has_hex_suffix(const char *path) {
  return ends_in(path, ".hex") || ends_in(path, ".mem") || ends_in(path, ".vmem");
}

bool program_has_suffix(const char *path) {
  return has_hex_suffix(path) || ends_in(path, ".elf") || ends_in(path, ".bin");
}

bool program_is_hex(const program *p) {
  if (is_elf(p) || ends_in(p->path, ".bin"))
    return false;
  if (has_hex_suffix(p->path))
    return true;
  for (size_t i = 0; i < p->size; i++)
    if (iscntrl((unsigned char)p->bytes[i]) && !isspace((unsigned char)p->bytes[i]))
      return false;
  return true;
}

static bool load(const loader *l) {
  const program *p = l->program;
  if (p->size == 0)
    return reject(l, "the file is empty");
  if (!is_elf(p) && ends_in(p->path, ".elf"))
    return reject(l, "this is not an ELF file");
  if (program_is_hex(p))
    return load_hex(l);
  if (l->memory->width % 8)
    return reject(l, "a word of %s has %u bits, which are not whole bytes: load hex instead",
                  l->memory->name, l->memory->width);
  return is_elf(p) ? load_elf(l) : load_binary(l);
}

/* Returns whether any of the words had no mark. */
static bool mark(image *marks, const image_extent *extents) {
  bool any = false;
  array_each (e, extents)
    for (uint64_t i = 0; i < e->words; i++) {
      uint32_t *word = image_word(marks, e->memory, e->address + i);
      any |= !*word;
      *word = 1;
    }
  return any;
}

/* For each program, whether it has a word that no later one of its origin overwrites. */
static bool *find_survivors(arena *a, const program *programs, const netlist *n,
                            image_extent *const *extents) {
  uint32_t count = array_count(programs);
  bool *survives = arena_new(a, bool, count);
  for (program_origin origin = PROGRAM_OF_TEST; origin <= PROGRAM_OF_IMPORT; origin++) {
    image *marks = image_create(n);
    for (uint32_t i = count; i-- > 0;)
      if (programs[i].origin == origin)
        survives[i] = mark(marks, extents[i]);
    image_destroy(marks);
  }
  return survives;
}

static bool have_same_bytes(const program *a, const program *b) {
  return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static bool check_survivors(const program *programs, const netlist *n, image_extent *const *extents,
                            taro_error *error) {
  arena scratch = {0};
  const bool *survives = find_survivors(&scratch, programs, n, extents);
  bool ok = true;
  array_each (p, programs) {
    bool is_kept = !extents[p - programs];
    array_each (part, programs)
      is_kept |= survives[part - programs] && have_same_bytes(part, p);
    ok = ok &&
         (is_kept || error_set(error, TARO_BAD_INPUT,
                               "%s would never be read: a later load into %s overwrites all of it",
                               p->path, n->memories[p->memory].name));
  }
  arena_free(&scratch);
  return ok;
}

bool programs_load(const program *programs, const netlist *n, image *im, image_extent **placed,
                   taro_error *error) {
  uint32_t count = array_count(programs);
  image_extent *extents[count + 1];
  memset((void *)extents, 0, sizeof extents);
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++) {
    const program *p = &programs[i];
    ok = load(&(loader){programs, p, n, &n->memories[p->memory], im, &extents[i], error, NULL});
  }
  ok = ok && (count < 2 || check_survivors(programs, n, extents, error));
  for (uint32_t i = 0; i < count; i++) {
    array_each (e, placed ? extents[i] : NULL)
      arrput(*placed, *e);
    arrfree(extents[i]);
  }
  return ok;
}

program_span *programs_measure(const program *programs, const netlist *n) {
  program_span *spans = NULL;
  image *im = image_create(n);
  array_each (p, programs) {
    image_extent *placed = NULL;
    load(&(loader){programs, p, n, &n->memories[p->memory], im, &placed, &(taro_error){0}, &spans});
    arrfree(placed);
  }
  image_destroy(im);
  return spans;
}
