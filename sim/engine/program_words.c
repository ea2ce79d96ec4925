#include "sim/engine/program_words.h"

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

void program_words_add(program_words *words, given_as kind, const image_extent *placed,
                       const image *im) {
  if (!words->kinds) {
    words->kinds = image_create(words->netlist);
    words->values = image_create(words->netlist);
  }
  array_each (e, placed)
    add_extent(words, kind, e, e == placed, im);
}

void program_words_release(program_words *words, uint32_t memory_index, uint64_t address) {
  if (words->kinds && address < words->netlist->memories[memory_index].depth &&
      image_peek(words->kinds, memory_index, address))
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
  return any;
}

typedef struct {
  const program_words *words;
  const image *image;
  image_extent at; /* has a word once one is lost */
} search;

static void search_stretch(uint64_t address, uint64_t count, const uint32_t *kinds, void *context) {
  search *s = context;
  uint32_t limbs = limb_count(s->words->netlist->memories[s->at.memory].width);
  for (uint64_t i = 0; i < count && !s->at.words; i++) {
    s->at.address = address + i;
    s->at.words = kinds[i * limbs] != GIVEN_NOT &&
                  !are_equal(image_peek(s->words->values, s->at.memory, address + i),
                             image_peek(s->image, s->at.memory, address + i), limbs);
  }
}

bool program_words_find_lost(const program_words *words, const image *im, image_extent *lost) {
  search s = {words, .image = im};
  for (uint32_t i = 0; words->kinds && !s.at.words && i < array_count(words->netlist->memories);
       i++) {
    s.at.memory = i;
    image_visit(words->kinds, i, search_stretch, &s);
  }
  *lost = s.at;
  return lost->words > 0;
}

void program_words_free(program_words *words) {
  image_destroy(words->kinds);
  image_destroy(words->values);
}
