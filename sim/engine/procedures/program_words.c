#include "sim/engine/procedures/program_words.h"

#include <string.h>

/* So many zeros in a row are padding, where a testbench may well put an argument or more data. */
enum { PADDING_WORDS = 16 };

/* A NULL word is zero. */
static bool are_equal(const uint32_t *a, const uint32_t *b, uint32_t limbs) {
  for (uint32_t i = 0; i < limbs; i++)
    if ((a ? a[i] : 0) != (b ? b[i] : 0))
      return false;
  return true;
}

static void add_word(program_words *words, given_as kind, bool is_padding, uint32_t memory_index,
                     uint64_t address, const image *im) {
  const uint32_t *known = image_peek(words->kinds, memory_index, address);
  given_as earlier = known ? *known : GIVEN_NOT;
  bool replaces = kind == GIVEN_TO_LOAD ? earlier == kind : earlier <= kind;
  if (earlier == GIVEN_NOT ? is_padding : !replaces)
    return;
  *image_word(words->kinds, memory_index, address) = is_padding ? GIVEN_NOT : kind;
  memcpy(image_word(words->values, memory_index, address), image_peek(im, memory_index, address),
         limb_count(words->netlist->memories[memory_index].width) * sizeof(uint32_t));
}

/* A file's first word is never padding, so even one of only zeros has a word to lose. */
static void add_extent(program_words *words, given_as kind, const image_extent *e, bool is_first,
                       const image *im) {
  uint32_t limbs = limb_count(words->netlist->memories[e->memory].width);
  for (uint64_t i = 0; i < e->words;) {
    uint64_t zeros = 0;
    while (i + zeros < e->words &&
           are_equal(image_peek(im, e->memory, e->address + i + zeros), NULL, limbs))
      zeros++;
    for (uint64_t end = i + (zeros ?: 1); i < end; i++)
      add_word(words, kind, zeros >= PADDING_WORDS && (i > 0 || !is_first), e->memory,
               e->address + i, im);
  }
}

void program_words_continue(program_words *words, const program_words *shared) {
  *words = (program_words){words->netlist, shared->kinds, shared->values, .shared = shared};
}

static bool is_borrowed(const program_words *words) {
  return words->shared && words->kinds == words->shared->kinds;
}

static image *create_over(const netlist *n, const image *below) {
  image *im = below ? image_create_overlay(n) : image_create(n);
  if (below)
    image_rebase(im, (image_base){below, NULL});
  return im;
}

static void make_own(program_words *words) {
  if (words->kinds && !is_borrowed(words))
    return;
  words->kinds = create_over(words->netlist, words->kinds);
  words->values = create_over(words->netlist, words->values);
}

void program_words_add(program_words *words, given_as kind, const image_extent *placed,
                       const image *im) {
  make_own(words);
  array_each (e, placed)
    add_extent(words, kind, e, e == placed, im);
}

void program_words_release(program_words *words, uint32_t memory_index, uint64_t address) {
  if (address >= words->netlist->memories[memory_index].depth ||
      program_words_kind(words, memory_index, address) == GIVEN_NOT)
    return;
  make_own(words);
  *image_word(words->kinds, memory_index, address) = GIVEN_NOT;
}

static void note_any(uint64_t address, uint64_t count, const uint32_t *limbs, void *any) {
  (void)address, (void)count, (void)limbs;
  *(bool *)any = true;
}

given_as program_words_kind(const program_words *words, uint32_t memory_index, uint64_t address) {
  const uint32_t *kind = words->kinds ? image_peek(words->kinds, memory_index, address) : NULL;
  return kind ? *kind : GIVEN_NOT;
}

bool program_words_lie_in(const program_words *words, uint32_t memory_index) {
  bool any = false;
  if (words->kinds)
    image_visit(words->kinds, memory_index, note_any, &any);
  return any || (words->shared && program_words_lie_in(words->shared, memory_index));
}

typedef struct {
  const program_words *words;
  const image *image;
  image_extent at; /* has a word once one is lost: the lowest so far */
} search;

static void search_stretch(uint64_t address, uint64_t count, const uint32_t *unused,
                           void *context) {
  (void)unused;
  search *s = context;
  uint32_t index = s->at.memory, limbs = limb_count(s->words->netlist->memories[index].width);
  for (uint64_t at = address; at - address < count && !(s->at.words && at >= s->at.address); at++)
    if (program_words_kind(s->words, index, at) != GIVEN_NOT &&
        !are_equal(image_peek(s->words->values, index, at), image_peek(s->image, index, at), limbs))
      s->at = (image_extent){index, at, 1};
}

bool program_words_find_lost(const program_words *words, const image *im, image_extent *lost) {
  const program_words *shared = words->shared && words->shared->kinds ? words->shared : NULL;
  bool trusts_base = shared && !shared->base_has_lost && image_below(im);
  search s = {words, .image = im};
  for (uint32_t i = 0; words->kinds && !s.at.words && i < array_count(words->netlist->memories);
       i++) {
    s.at.memory = i;
    if (!is_borrowed(words))
      image_visit(words->kinds, i, search_stretch, &s);
    if (shared)
      image_visit(trusts_base ? im : shared->kinds, i, search_stretch, &s);
  }
  *lost = s.at;
  return lost->words > 0;
}

void program_words_share(program_words *words, const image *base) {
  words->base_has_lost = program_words_find_lost(words, base, &(image_extent){0});
}

void program_words_free(program_words *words) {
  if (is_borrowed(words))
    return;
  image_destroy(words->kinds);
  image_destroy(words->values);
}
