#include "sim/step/coverage.h"

#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"
#include "sim/step/gather.h"

void coverage_start(harness *h, uint32_t row) {
  const cover_plan *plan = h->design.cover = h->binding->cover;
  if (!plan)
    return;
  h->covered = arena_new(&h->logic->arena, node_id, plan->kernel_rows);
  for (uint32_t i = 0; i < plan->kernel_rows; i++)
    h->covered[i] = harness_add_reported(h, "coverage", 32, row + i, 0);
  h->design.covered =
      arena_copy(&h->logic->arena, h->covered, plan->kernel_rows * sizeof *h->covered);
}

/* Takes the marks that are flagged, a row at a time. */
static void take_marks(symbolic *y, const bool *taken, node_id gate, node_id *values) {
  netlist *n = y->logic;
  const cover_plan *plan = y->cover;
  node_id(*bits)[32] = arena_alloc(&y->arena, plan->kernel_rows * sizeof *bits);
  array_each (mark, plan->marks) {
    node_id hit = taken[mark - plan->marks] ? symbolic_value(y, mark->enable) : NO_NODE;
    node_id *row = &values[mark->bit / 32];
    node_id *bit = &bits[mark->bit / 32][mark->bit % 32];
    if (!hit || netlist_is_zero(n, hit))
      continue;
    if (cover_counts(plan, mark->bit))
      *row = netlist_add_binary(n, OP_ADD, *row,
                                netlist_add_resize(n, netlist_add_and(n, hit, gate), 32, false));
    else
      *bit = *bit ? netlist_add_or(n, *bit, hit) : hit;
  }
  for (uint32_t row = plan->counters; row < plan->kernel_rows; row++)
    values[row] = netlist_add_or(
        n, values[row],
        netlist_add_mux(n, gate, gather_bits(n, bits[row]), netlist_add_const(n, 32, 0)));
}

void coverage_apply(symbolic *y, region r, node_id gate) {
  if (!y->cover || r == REGION_SETTLE)
    return;
  bool *taken = arena_new(&y->arena, bool, array_count(y->cover->marks));
  array_each (mark, y->cover->marks)
    taken[mark - y->cover->marks] = mark->region == r;
  take_marks(y, taken, netlist_add_and(y->logic, gate, y->acting), y->covered);
}

static void take_word(symbolic *y, const cover_word *word, node_id *values) {
  netlist *n = y->logic;
  node_id sample = netlist_add_const(n, 32, 0);
  uint32_t at = 0;
  array_each (piece, word->pieces) {
    node_id part = netlist_add_slice(n, symbolic_value(y, piece->value), piece->lsb, piece->width);
    node_id wide = netlist_add_resize(n, part, 32, piece->width == 1);
    wide = piece->width == 1 ? netlist_add_and(n, wide, netlist_add_const(n, 32, 1U << at))
                             : netlist_add_binary(n, OP_SHL, wide, netlist_add_const(n, 32, at));
    sample = netlist_add_or(n, sample, wide);
    at += piece->width;
  }
  node_id *rows = &values[word->row];
  rows[0] = netlist_add_or(n, rows[0], netlist_add_and(n, rows[1], netlist_add_not(n, sample)));
  rows[1] = sample;
}

/* A word that is one register costs nothing to sample, and its last sample is the register. */
static bool is_deferred(const harness *h, const cover_word *word) {
  bool deferred = h->varying && (array_count(word->pieces) > 1 ||
                                 h->design.design->nodes[word->pieces->value].op != OP_STATE);
  array_each (piece, word->pieces)
    deferred = deferred && !h->varying[piece->value];
  return deferred;
}

static void sample(harness *h, node_id enable, bool deferred) {
  symbolic *y = &h->design;
  const cover_plan *plan = y->cover;
  node_id *values = arena_copy(&y->arena, y->covered, plan->kernel_rows * sizeof *y->covered);
  bool *taken = arena_new(&y->arena, bool, array_count(plan->marks));
  array_each (mark, plan->marks) {
    bool waits = h->varying && !h->varying[mark->enable] && !cover_counts(plan, mark->bit);
    taken[mark - plan->marks] = mark->region == REGION_SETTLE && waits == deferred;
  }
  take_marks(y, taken, netlist_add_const(h->logic, 1, 1), values);
  array_each (word, plan->words)
    if (is_deferred(h, word) == deferred)
      take_word(y, word, values);
  for (uint32_t i = 0; i < plan->kernel_rows; i++)
    y->covered[i] = netlist_add_mux(h->logic, enable, values[i], y->covered[i]);
}

void coverage_sample(harness *h, node_id enable) {
  if (h->design.cover)
    sample(h, enable, false);
}

void coverage_defer(harness *h) {
  symbolic *y = &h->design;
  if (!y->cover)
    return;
  bool *states = arena_new(&y->arena, bool, array_count(y->design->states));
  bool *memories = arena_new(&y->arena, bool, array_count(h->logic->memories));
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    states[i] = y->states[i] != netlist_add_leaf(h->logic, OP_STATE, i);
  array_each (w, h->logic->writes)
    memories[w->memory] = true;
  h->varying = cover_find_varying(&y->arena, y->design, h->binding, states, memories);
}

/* The host may end a lane at a mark, and the next cycle differs from this if a reset ends. */
static node_id needs_sample(harness *h, node_id stops) {
  netlist *n = h->logic;
  node_id needed = h->marked ? netlist_add_or(n, stops, h->marked) : stops;
  for (uint32_t i = 0; i < array_count(h->design.design->inputs); i++) {
    const drive *d = &h->binding->drives[i];
    if (d->kind == DRIVE_RESET && d->cycles)
      needed = netlist_add_or(
          n, needed, netlist_add_eq(n, h->cycles, netlist_add_const(n, 64, d->cycles - 1)));
  }
  node_id hint = step_add_state(h->step, "samples all coverage", 1, netlist_add_const(n, 1, 0),
                                (role){ROLE_OWN, .observed = true, .rare = true});
  harness_set_next(h, hint, needed);
  return netlist_add_and(n, needed, h->design.acting);
}

void coverage_end_path(harness *h, node_id stops) {
  symbolic *y = &h->design;
  if (!y->cover)
    return;
  if (h->varying)
    sample(h, needs_sample(h, stops), true);
  for (uint32_t i = 0; i < y->cover->kernel_rows; i++)
    harness_set_next(h, h->covered[i], y->covered[i]);
  memcpy(y->covered, h->covered, y->cover->kernel_rows * sizeof *y->covered); /* for a shortcut */
}
