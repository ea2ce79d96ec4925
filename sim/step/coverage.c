#include "sim/step/coverage.h"

#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"
#include "sim/step/gather.h"

void coverage_start(lane_shell *sh, uint32_t row) {
  const cover_plan *plan = sh->design.cover = sh->binding->cover;
  if (!plan)
    return;
  array_each (table, plan->tables) {
    role *r = &sh->step->memory_roles[table->memory];
    r->observed = r->covers = true;
  }
  sh->covered = arena_new(&sh->logic->arena, node_id, plan->kernel_rows);
  for (uint32_t i = 0; i < plan->kernel_rows; i++) {
    sh->covered[i] = shell_add_reported(sh, "coverage", 32, row + i, 0);
    arrlast(sh->step->state_roles).covers = true;
  }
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

/* The word's present value, or with `at_start` the one that a word of registers had at the start of
 * the step. */
static node_id value_of_word(symbolic *y, const cover_word *word, bool at_start) {
  netlist *n = y->logic;
  node_id sample = netlist_add_const(n, 32, 0);
  uint32_t at = 0;
  array_each (field, word->fields) {
    node_id whole = at_start ? netlist_add_leaf(n, OP_STATE, y->design->nodes[field->value].index)
                             : symbolic_value(y, field->value);
    node_id part = netlist_add_slice(n, whole, field->lsb, field->width);
    node_id wide = netlist_add_resize(n, part, 32, field->width == 1);
    wide = field->width == 1 ? netlist_add_and(n, wide, netlist_add_const(n, 32, 1U << at))
                             : netlist_add_binary(n, OP_SHL, wide, netlist_add_const(n, 32, at));
    sample = netlist_add_or(n, sample, wide);
    at += field->width;
  }
  return sample;
}

static node_id add_falls(netlist *n, node_id fallen, node_id enable, node_id before, node_id now) {
  if (before == now)
    return fallen;
  node_id falls = netlist_add_and(n, before, netlist_add_not(n, now));
  return netlist_add_or(n, fallen, netlist_add_mux(n, enable, falls, netlist_add_const(n, 32, 0)));
}

static void take_word(symbolic *y, const cover_word *word, node_id enable) {
  node_id *rows = &y->covered[word->row];
  node_id now = value_of_word(y, word, false);
  now = netlist_add_mux(y->logic, enable, now, rows[1]);
  rows[0] = add_falls(y->logic, rows[0], netlist_add_const(y->logic, 1, 1), rows[1], now);
  rows[1] = now;
}

/* Whether the word's registers still hold its last sample when a cycle starts. The host may have
 * written those that it observes. */
static bool is_own_sample(const lane_shell *sh, const cover_word *word) {
  bool is_own = word->has_registers;
  array_each (field, word->fields)
    is_own =
        is_own && !sh->step->state_roles[sh->design.design->nodes[field->value].index].observed;
  return is_own;
}

static bool is_steady_word(const bool *varying, const cover_word *word) {
  bool steady = varying != NULL;
  array_each (field, word->fields)
    steady = steady && !varying[field->value];
  return steady;
}

/* Takes either the steady marks or the others. A counter must see every time step. */
static void take_settled_marks(symbolic *y, const bool *varying, bool steady, node_id enable) {
  const cover_plan *plan = y->cover;
  bool *taken = arena_new(&y->arena, bool, array_count(plan->marks));
  array_each (mark, plan->marks) {
    bool is_steady = varying && !varying[mark->enable] && !cover_counts(plan, mark->bit);
    taken[mark - plan->marks] = mark->region == REGION_SETTLE && is_steady == steady;
  }
  take_marks(y, taken, enable, y->covered);
}

void coverage_sample(lane_shell *sh, node_id enable) {
  symbolic *y = &sh->design;
  if (!y->cover)
    return;
  take_settled_marks(y, NULL, false, enable);
  array_each (word, y->cover->words)
    take_word(y, word, enable);
}

node_id *coverage_sample_low(lane_shell *sh) {
  symbolic *y = &sh->design;
  netlist *n = sh->logic;
  node_id always = netlist_add_const(n, 1, 1);
  node_id *samples = arena_new(&y->arena, node_id, array_count(y->cover->words));
  take_settled_marks(y, NULL, false, always);
  array_each (word, y->cover->words) {
    node_id now = samples[word - y->cover->words] = value_of_word(y, word, false);
    if (is_own_sample(sh, word))
      y->covered[word->row] = add_falls(n, y->covered[word->row], netlist_add_any(n, sh->cycles),
                                        value_of_word(y, word, true), now);
    else
      take_word(y, word, always);
  }
  return samples;
}

void coverage_sample_high(lane_shell *sh, const bool *varying, const node_id *when_low) {
  symbolic *y = &sh->design;
  take_settled_marks(y, varying, false, y->acting);
  array_each (word, y->cover->words)
    if (is_own_sample(sh, word))
      y->covered[word->row] =
          add_falls(sh->logic, y->covered[word->row], y->acting, when_low[word - y->cover->words],
                    value_of_word(y, word, false));
    else if (!is_steady_word(varying, word))
      take_word(y, word, y->acting);
}

void coverage_catch_up(lane_shell *sh, const bool *varying, node_id has_risen) {
  symbolic *y = &sh->design;
  take_settled_marks(y, varying, true, has_risen);
  array_each (word, y->cover->words)
    if (is_own_sample(sh, word))
      y->covered[word->row + 1] = value_of_word(y, word, false);
    else if (is_steady_word(varying, word))
      take_word(y, word, has_risen);
}

void coverage_find_registers(const lane_shell *sh, bool *states) {
  const symbolic *y = &sh->design;
  array_each (word, y->cover->words)
    array_each (field, word->fields)
      if (is_own_sample(sh, word))
        states[y->design->nodes[field->value].index] = true;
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
