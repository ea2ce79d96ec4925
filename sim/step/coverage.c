#include "sim/step/coverage.h"

#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"

/* The rows, and then the last sample of each word. */
static uint32_t state_count(const cover_plan *plan) {
  return plan->kernel_rows + array_count(plan->words);
}

void coverage_start(harness *h, uint32_t row) {
  const cover_plan *plan = h->design.cover = h->binding->cover;
  if (!plan)
    return;
  h->covered = arena_new(&h->logic->arena, node_id, state_count(plan));
  for (uint32_t i = 0; i < state_count(plan); i++)
    h->covered[i] = i < plan->kernel_rows ? harness_add_reported(h, "coverage", 32, row + i, 0)
                                          : harness_add_state(h, "toggles' last sample", 32, 0);
  h->design.covered =
      arena_copy(&h->logic->arena, h->covered, state_count(plan) * sizeof *h->covered);
}

static void take_mark(symbolic *y, const cover_mark *mark, node_id gate, node_id *values) {
  netlist *n = y->logic;
  node_id hit = netlist_add_and(n, symbolic_value(y, mark->enable), gate);
  node_id *row = &values[mark->bit / 32];
  if (cover_counts(y->cover, mark->bit))
    *row = netlist_add_binary(n, OP_ADD, *row, netlist_add_resize(n, hit, 32, false));
  else
    *row = netlist_add_or(n, *row,
                          netlist_add_and(n, netlist_add_resize(n, hit, 32, true),
                                          netlist_add_const(n, 32, 1U << mark->bit % 32)));
}

void coverage_apply(symbolic *y, region r, node_id gate) {
  array_each (mark, y->cover && r != REGION_SETTLE ? y->cover->marks : NULL)
    if (mark->region == r)
      take_mark(y, mark, netlist_add_and(y->logic, gate, y->acting), y->covered);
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
  node_id *before = &values[y->cover->kernel_rows + (word - y->cover->words)];
  node_id *rows = &values[word->row];
  rows[0] = netlist_add_or(n, rows[0], netlist_add_and(n, sample, netlist_add_not(n, *before)));
  rows[1] = netlist_add_or(n, rows[1], netlist_add_and(n, *before, netlist_add_not(n, sample)));
  *before = sample;
}

/* A word that is one register costs nothing to sample, and its last sample is the register. */
static bool is_deferred(const harness *h, const cover_word *word) {
  bool deferred = h->restless && (array_count(word->pieces) > 1 ||
                                  h->design.design->nodes[word->pieces->value].op != OP_STATE);
  array_each (piece, word->pieces)
    deferred = deferred && !h->restless[piece->value];
  return deferred;
}

static void sample(harness *h, node_id enable, bool deferred) {
  symbolic *y = &h->design;
  const cover_plan *plan = y->cover;
  node_id *values = arena_copy(&y->arena, y->covered, state_count(plan) * sizeof *y->covered);
  array_each (mark, plan->marks) {
    bool waits = h->restless && !h->restless[mark->enable] && !cover_counts(plan, mark->bit);
    if (mark->region == REGION_SETTLE && waits == deferred)
      take_mark(y, mark, netlist_add_const(h->logic, 1, 1), values);
  }
  array_each (word, plan->words)
    if (is_deferred(h, word) == deferred)
      take_word(y, word, values);
  for (uint32_t i = 0; i < state_count(plan); i++)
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
  h->restless = cover_find_restless(&y->arena, y->design, h->binding, states, memories);
}

/* The host may end a lane at a mark, and the next cycle differs from this if a reset ends. */
static node_id needs_sample(const harness *h, node_id stops) {
  netlist *n = h->logic;
  node_id needed = h->marked ? netlist_add_or(n, stops, h->marked) : stops;
  for (uint32_t i = 0; i < array_count(h->design.design->inputs); i++) {
    const drive *d = &h->binding->drives[i];
    if (d->kind == DRIVE_RESET && d->cycles)
      needed = netlist_add_or(
          n, needed, netlist_add_eq(n, h->cycles, netlist_add_const(n, 64, d->cycles - 1)));
  }
  return netlist_add_and(n, needed, h->design.acting);
}

void coverage_end_path(harness *h, node_id stops) {
  symbolic *y = &h->design;
  if (!y->cover)
    return;
  if (h->restless)
    sample(h, needs_sample(h, stops), true);
  for (uint32_t i = 0; i < state_count(y->cover); i++)
    harness_set_next(h, h->covered[i], y->covered[i]);
  memcpy(y->covered, h->covered, state_count(y->cover) * sizeof *y->covered); /* for a shortcut */
}
