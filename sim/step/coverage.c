#include "sim/step/coverage.h"

#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"
#include "sim/step/gather.h"

void coverage_start(lane_shell *sh, uint32_t row) {
  const cover_plan *plan = sh->design.cover = sh->binding->cover;
  if (!plan)
    return;
  sh->covered = arena_new(&sh->logic->arena, node_id, plan->kernel_rows);
  for (uint32_t i = 0; i < plan->kernel_rows; i++)
    sh->covered[i] = shell_add_reported(sh, "coverage", 32, row + i, 0);
  sh->design.covered =
      arena_copy(&sh->logic->arena, sh->covered, plan->kernel_rows * sizeof *sh->covered);
}

/* Adds the hits of the marks that `taken` flags to `values`, a row at a time. */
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
  array_each (field, word->fields) {
    node_id part = netlist_add_slice(n, symbolic_value(y, field->value), field->lsb, field->width);
    node_id wide = netlist_add_resize(n, part, 32, field->width == 1);
    wide = field->width == 1 ? netlist_add_and(n, wide, netlist_add_const(n, 32, 1U << at))
                             : netlist_add_binary(n, OP_SHL, wide, netlist_add_const(n, 32, at));
    sample = netlist_add_or(n, sample, wide);
    at += field->width;
  }
  node_id *rows = &values[word->row];
  rows[0] = netlist_add_or(n, rows[0], netlist_add_and(n, rows[1], netlist_add_not(n, sample)));
  rows[1] = sample;
}

/* A word that is one register costs nothing to sample, and its last sample is the register. */
static bool is_deferred(const lane_shell *sh, const cover_word *word) {
  bool deferred = sh->varying && (array_count(word->fields) > 1 ||
                                  sh->design.design->nodes[word->fields->value].op != OP_STATE);
  array_each (field, word->fields)
    deferred = deferred && !sh->varying[field->value];
  return deferred;
}

static void sample(lane_shell *sh, node_id enable, bool deferred) {
  symbolic *y = &sh->design;
  const cover_plan *plan = y->cover;
  node_id *values = arena_copy(&y->arena, y->covered, plan->kernel_rows * sizeof *y->covered);
  bool *taken = arena_new(&y->arena, bool, array_count(plan->marks));
  array_each (mark, plan->marks) {
    bool waits = sh->varying && !sh->varying[mark->enable] && !cover_counts(plan, mark->bit);
    taken[mark - plan->marks] = mark->region == REGION_SETTLE && waits == deferred;
  }
  take_marks(y, taken, netlist_add_const(sh->logic, 1, 1), values);
  array_each (word, plan->words)
    if (is_deferred(sh, word) == deferred)
      take_word(y, word, values);
  for (uint32_t i = 0; i < plan->kernel_rows; i++)
    y->covered[i] = netlist_add_mux(sh->logic, enable, values[i], y->covered[i]);
}

void coverage_sample(lane_shell *sh, node_id enable) {
  if (sh->design.cover)
    sample(sh, enable, false);
}

void coverage_defer(lane_shell *sh) {
  symbolic *y = &sh->design;
  if (!y->cover)
    return;
  bool *states = arena_new(&y->arena, bool, array_count(y->design->states));
  bool *memories = arena_new(&y->arena, bool, array_count(sh->logic->memories));
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    states[i] = y->states[i] != netlist_add_leaf(sh->logic, OP_STATE, i);
  array_each (w, sh->logic->writes)
    memories[w->memory] = true;
  sh->varying = cover_find_varying(&y->arena, y->design, sh->binding, states, memories);
}

/* Whether the deferred values must be sampled now: the lane stops, the host may end it at a
 * RECORD_MARK, or a reset ends, so that the next cycle starts with other values. */
static node_id needs_sample(lane_shell *sh, node_id stops) {
  netlist *n = sh->logic;
  node_id needed = sh->marked ? netlist_add_or(n, stops, sh->marked) : stops;
  for (uint32_t i = 0; i < array_count(sh->design.design->inputs); i++) {
    const drive *d = &sh->binding->drives[i];
    if (d->kind == DRIVE_RESET && d->cycles)
      needed = netlist_add_or(
          n, needed, netlist_add_eq(n, sh->cycles, netlist_add_const(n, 64, d->cycles - 1)));
  }
  shell_mark_rare(sh, needed);
  return netlist_add_and(n, needed, sh->design.acting);
}

void coverage_catch_up(lane_shell *sh, node_id stops) {
  if (sh->varying)
    sample(sh, needs_sample(sh, stops), true);
}

void coverage_flush(lane_shell *sh) {
  const symbolic *y = &sh->design;
  for (uint32_t i = 0; y->cover && i < y->cover->kernel_rows; i++)
    shell_set_next(sh, sh->covered[i], y->covered[i]);
}

void coverage_restart(lane_shell *sh) {
  const symbolic *y = &sh->design;
  if (y->cover)
    memcpy(y->covered, sh->covered, y->cover->kernel_rows * sizeof *y->covered);
}
