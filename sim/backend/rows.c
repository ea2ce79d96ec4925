#include "sim/backend/rows.h"

#include <string.h>

#include "sim/netlist/known.h"
#include "sim/netlist/mix.h"

/* One limb of a design's memory, on its way to consecutive words. */
typedef struct {
  uint32_t *words;
  uint32_t limb, limbs, lsb;
} limb_copy;

static void copy_stretch(uint64_t address, uint64_t count, const uint32_t *limbs, void *context) {
  const limb_copy *copy = context;
  for (uint64_t i = 0; i < count; i++)
    copy->words[address + i] |= limbs[i * copy->limbs + copy->limb] << copy->lsb;
}

static void copy_memories(const lane_layout *p, const netlist *design, const image *from,
                          bool shared, uint32_t *words) {
  for (uint32_t i = 0; i < array_count(p->memories); i++) {
    role r = p->memories[i].role;
    if (r.kind != ROLE_DESIGN || r.paged || p->memories[i].place.shared != shared)
      continue;
    limb_copy copy = {words + p->memories[i].place.first, r.limb,
                      limb_count(design->memories[r.index].width), r.lsb};
    image_visit(from, r.index, copy_stretch, &copy);
  }
}

void rows_from_start(const lane_layout *p, const netlist *design, const lane_start *start,
                     uint32_t *rows) {
  const image *from = start->base.values;
  if (start->copy) {
    memcpy(rows, start->copy->rows, p->rows * sizeof *rows);
    return;
  }
  memset(rows, 0, p->rows * sizeof *rows);
  for (uint32_t i = 0; i < array_count(p->states); i++) {
    role r = p->states[i].role;
    if (p->states[i].has_initial)
      rows[p->states[i].row] = p->states[i].initial;
    else if (r.kind == ROLE_DESIGN)
      rows[p->states[i].row] = image_state(from, r.index)[r.limb] & low_mask(p->states[i].width);
  }
  copy_memories(p, design, from, false, rows);
}

void rows_shared_from_image(const lane_layout *p, const netlist *design, const image *from,
                            uint32_t *words) {
  memset(words, 0, p->shared_words * sizeof *words);
  copy_memories(p, design, from, true, words);
}

typedef struct {
  kernel_draw *draws; /* from address 0; NULL if the memory is paged or packed */
  uint32_t limb, limbs, site;
  bool any;
} draw_copy;

static void copy_draws(uint64_t address, uint64_t count, const uint32_t *masks, void *context) {
  draw_copy *copy = context;
  for (uint64_t i = 0; i < count; i++) {
    kernel_draw draw = {masks[i * copy->limbs + copy->limb], copy->site,
                        (uint32_t)(address + i) * copy->limbs + copy->limb};
    copy->any |= draw.mask != 0;
    if (copy->draws)
      copy->draws[address + i] = draw;
  }
}

bool rows_find_draws(const lane_layout *p, const netlist *design, const image *drawn,
                     kernel_draw *draws) {
  memset(draws, 0, p->rows * sizeof *draws);
  for (uint32_t i = 0; i < array_count(p->memories); i++) {
    role r = p->memories[i].role;
    if (r.kind != ROLE_DESIGN || (!r.paged && p->memories[i].place.shared))
      continue;
    const memory *m = &design->memories[r.index];
    bool has_rows = !r.paged && !r.packed_in;
    draw_copy copy = {!has_rows ? NULL : draws + p->memories[i].place.first, r.limb,
                      limb_count(m->width), mix_site(m->name, 0), false};
    image_visit(drawn, r.index, copy_draws, &copy);
    if (!has_rows && copy.any)
      return false;
  }
  return true;
}
