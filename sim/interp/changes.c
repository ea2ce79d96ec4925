#include "sim/interp/changes.h"

#include "sim/netlist/mix.h"

/* States are compared so many at a time. That is faster than one by one, and keeps extents long
 * where most states differ. */
enum { STATE_RUN = 8, LONG_STATE_RUN = 256 };

size_t changes_limbs(const image *like, const image_extent *e) {
  if (e->memory != CHANGE_STATES)
    return e->words * limb_count(image_netlist(like)->memories[e->memory].width);
  return image_state(like, e->address + e->words) - image_state(like, e->address);
}

static void add(image_changes *c, const image *like, image_extent e, const uint32_t *limbs) {
  size_t count = changes_limbs(like, &e);
  memcpy(arraddnptr(c->limbs, count), limbs, count * sizeof *limbs);
  image_extent *last = arrlenu(c->extents) ? &arrlast(c->extents) : NULL;
  if (last && last->memory == e.memory && last->address + last->words == e.address)
    last->words += e.words;
  else
    arrput(c->extents, e);
}

static void find_states(image_changes *c, const image *overlay, uint32_t from, uint32_t to,
                        uint32_t run) {
  for (; from < to; from += run) {
    image_extent e = {CHANGE_STATES, from, to - from < run ? to - from : run};
    const uint32_t *limbs = image_state(overlay, from);
    if (memcmp(limbs, image_state(image_below(overlay), from),
               changes_limbs(overlay, &e) * sizeof *limbs) == 0)
      continue;
    if (run == STATE_RUN)
      add(c, overlay, e, limbs);
    else
      find_states(c, overlay, from, from + e.words, STATE_RUN);
  }
}

typedef struct {
  image_changes *changes;
  image *image;
  uint32_t memory;
  uint64_t seed;
} visit;

static bool is_zero(const uint32_t *limbs, size_t count) {
  return !limbs || (!*limbs && memcmp(limbs, limbs + 1, (count - 1) * sizeof *limbs) == 0);
}

/* A stretch lies in one page, as it does in the base. */
static void add_stretch(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  const visit *v = context;
  image_extent e = {v->memory, address, words};
  image_base base = image_base_of(v->image);
  size_t count = changes_limbs(v->image, &e);
  const uint32_t *before = image_peek(base.values, v->memory, address);
  bool is_same = before ? memcmp(limbs, before, count * sizeof *limbs) == 0 : is_zero(limbs, count);
  if (!is_same || (base.drawn && !is_zero(image_peek(base.drawn, v->memory, address), count)))
    add(v->changes, v->image, e, limbs);
}

void changes_find(image_changes *c, const image *overlay) {
  const netlist *n = image_netlist(overlay);
  array_clear(c->extents);
  array_clear(c->limbs);
  find_states(c, overlay, 0, array_count(n->states), LONG_STATE_RUN);
  for (visit v = {c, .image = (image *)overlay}; v.memory < array_count(n->memories); v.memory++)
    image_visit(overlay, v.memory, add_stretch, &v);
}

void changes_free(image_changes *c) {
  arrfree(c->extents);
  arrfree(c->limbs);
}

static void draw_stretch(uint64_t address, uint64_t words, const uint32_t *drawn, void *context) {
  const visit *v = context;
  const memory *m = &image_netlist(v->image)->memories[v->memory];
  uint32_t limbs = limb_count(m->width), site = mix_site(m->name, 0);
  for (uint64_t at = address; at < address + words; at++) {
    uint32_t *word = image_word(v->image, v->memory, at);
    for (uint32_t i = 0; i < limbs; i++)
      word[i] ^= (word[i] ^ mix_power_up(v->seed, site, at * limbs + i)) & *drawn++;
  }
}

image *changes_apply(const image_changes *c, image_base base, uint64_t seed) {
  image *im = image_copy(base.values);
  const netlist *n = image_netlist(im);
  for (visit v = {.image = im, .seed = seed}; base.drawn && v.memory < array_count(n->memories);
       v.memory++)
    image_visit(base.drawn, v.memory, draw_stretch, &v);
  const uint32_t *limbs = c ? c->limbs : NULL;
  array_each (e, c ? c->extents : NULL) {
    size_t count = changes_limbs(im, e), size = count / e->words;
    if (e->memory == CHANGE_STATES)
      memcpy(image_state(im, e->address), limbs, count * sizeof *limbs);
    for (uint64_t i = 0; e->memory != CHANGE_STATES && i < e->words; i++)
      memcpy(image_word(im, e->memory, e->address + i), limbs + i * size, size * sizeof *limbs);
    limbs += count;
  }
  return im;
}
