/* A chain (chain.h) is cut into a few *hops* of many levels each. A hop's table lists each path
 * through those levels as a cube: the bits that it sets, those that it leaves free, and the node
 * where it ends. So `len < 12` is one hop with the cubes 0??? and 10??, at odds of 2 to 1. */
#include <stdlib.h>

#include "sim/solve/device/chain.h"
#include "sim/solve/device/odds.h"
#include "sim/solve/device/ways.h"

enum { MOST_STATE_BITS = 12, MOST_GATES = 1 << 14 };
enum { MOST_HOPS = 8, MOST_SLOTS = 1 << 13, HOP_LEVELS = 256 };
enum { ONES, FREES, PLANE_COUNT };

typedef struct {
  odds odds;
  bit_ref at;
  uint64_t planes[PLANE_COUNT][HOP_LEVELS / 64];
} path;

/* Bits of a leaf that differ between a hop's paths, or else a column of the hop's own. */
typedef struct {
  uint32_t *values; /* stb_ds, for each path */
  uint32_t width;
  node_id leaf;
  uint32_t plane, lsb;
  node_id read;
} field;

typedef struct {
  sketch *sketch;
  const puzzle *of;
  draw_chain chain;
  uint32_t level; /* where the next hop starts */
  bit_ref *rows;  /* stb_ds: the nodes at which it may */
  node_id row;    /* which of them the lane is at */
  node_id succeeds;
  node_id (*planes)[PLANE_COUNT]; /* of each leaf, so far */
} table_maker;

/* ---- Paths ---- */

static bool plane_bit(const path *p, uint32_t plane, uint32_t offset) {
  return p->planes[plane][offset / 64] >> offset % 64 & 1;
}

static bool branches(const table_maker *m, const path *p, uint32_t at) {
  triple x = bdd_node(&m->chain.set.diagrams, p->at);
  return x.test == at && x.high && x.low;
}

static bool has_room(const table_maker *m, const path *paths, uint32_t *lengths, uint32_t at) {
  uint32_t longest = 1;
  array_each (p, paths)
    longest = max_u32(longest, lengths[p->odds.row] += branches(m, p, at));
  return arrlenu(m->rows) << bit_length(longest - 1) <= MOST_SLOTS;
}

static void extend(table_maker *m, path **paths, uint32_t at) {
  uint32_t word = (at - m->level) / 64;
  uint64_t bit = UINT64_C(1) << (at - m->level) % 64;
  for (size_t i = arrlenu(*paths); i-- > 0;) {
    path *p = &(*paths)[i];
    triple x = bdd_node(&m->chain.set.diagrams, p->at);
    if (x.test != at) {
      p->planes[FREES][word] |= bit;
      continue;
    }
    path other = *p;
    bool forks = branches(m, p, at);
    p->odds.probability *= forks ? chain_probability(&m->chain, other.at, true) : 1;
    other.odds.probability *= forks ? chain_probability(&m->chain, other.at, false) : 1;
    p->at = x.high ?: x.low;
    p->planes[ONES][word] |= x.high ? bit : 0;
    other.at = x.low;
    if (forks)
      arrput(*paths, other);
  }
}

/* Goes down for as long as the table has room. Returns the paths by rows, and the level after. */
static path *find_paths(table_maker *m, uint32_t *end) {
  path *paths = NULL, *sorted = NULL;
  uint32_t rows = array_count(m->rows), *counts = memory_checked(calloc(rows + 1, sizeof *counts));
  for (uint32_t row = 0; row < rows; row++) {
    arrput(paths, ((path){{row, 1}, .at = m->rows[row]}));
    counts[row] = 1;
  }
  uint32_t last = min_u32(array_count(m->chain.levels), m->level + HOP_LEVELS);
  for (*end = m->level; *end < last && has_room(m, paths, counts, *end); ++*end)
    extend(m, &paths, *end);
  memset(counts, 0, rows * sizeof *counts);
  array_each (p, paths)
    counts[p->odds.row]++;
  for (uint32_t row = 1; row < rows; row++)
    counts[row] += counts[row - 1];
  arrsetlen(sorted, arrlenu(paths));
  array_each (p, paths)
    sorted[--counts[p->odds.row]] = *p;
  free(counts);
  arrfree(paths);
  return sorted;
}

/* ---- Fields ---- */

static void set_bits(table_maker *m, node_id leaf, uint32_t plane, uint32_t lsb, node_id bits) {
  netlist *n = m->sketch->logic;
  node_id *whole = &m->planes[leaf][plane];
  node_id wide = netlist_add_resize(n, bits, netlist_width(n, *whole), false);
  *whole =
      netlist_add_or(n, *whole, netlist_add_binary(n, OP_SHL, wide, netlist_add_const(n, 32, lsb)));
}

/* Where there is no solution, any value will do. */
static bool varies(const path *paths, uint32_t plane, uint32_t offset, bool *value) {
  bool seen[2] = {false, false};
  array_each (p, paths)
    seen[plane_bit(p, plane, offset)] |= p->at != BIT_ZERO;
  *value = seen[1];
  return seen[0] && seen[1];
}

static field *start_field(field **fields, const path *paths, field f) {
  memset(arraddnptr(f.values, arrlenu(paths)), 0, arrlenu(paths) * sizeof *f.values);
  arrput(*fields, f);
  return &arrlast(*fields);
}

/* A field takes in short gaps, which is cheaper than two fields. */
static void add_bit(field **fields, const path *paths, level l, uint32_t plane, uint32_t offset) {
  enum { LONGEST_GAP = 4 };
  field *f = *fields ? &arrlast(*fields) : NULL;
  if (!f || f->leaf != l.leaf || f->plane != plane || l.bit - f->lsb >= 32 ||
      l.bit > f->lsb + f->width + LONGEST_GAP)
    f = start_field(fields, paths, (field){.leaf = l.leaf, plane, l.bit});
  f->width = l.bit - f->lsb + 1;
  array_each (p, paths)
    f->values[p - paths] |= (uint32_t)plane_bit(p, plane, offset) << (l.bit - f->lsb);
}

static field *find_fields(table_maker *m, const path *paths, uint32_t end) {
  uint64_t *order = NULL; /* the input, and then the offset of its level */
  for (uint32_t at = m->level; at < end; at++) {
    level l = m->chain.levels[at];
    if (l.leaf && m->planes[l.leaf][ONES])
      arrput(order,
             (uint64_t)circuit_bits(m->chain.set.circuit, l.leaf)[l.bit] << 32 | (at - m->level));
  }
  if (order)
    qsort(order, arrlenu(order), sizeof *order, array_compare_64);
  field *fields = NULL;
  for (uint32_t plane = 0; plane < PLANE_COUNT; plane++)
    array_each (entry, order) {
      uint32_t offset = (uint32_t)*entry;
      level l = m->chain.levels[m->level + offset];
      bool value = false;
      if (varies(paths, plane, offset, &value))
        add_bit(&fields, paths, l, plane, offset);
      else if (value)
        set_bits(m, l.leaf, plane, l.bit, netlist_add_const(m->sketch->logic, 1, 1));
    }
  arrfree(order);
  return fields;
}

/* Each word takes every field that is left and still fits. */
static void read_fields(sketch *s, field *fields, const uint32_t *outcomes, node_id address) {
  array_each (first, fields) {
    if (first->read)
      continue;
    uint32_t used = 0, *words = NULL;
    field **members = NULL;
    memset(arraddnptr(words, arrlenu(outcomes)), 0, arrlenu(outcomes) * sizeof *words);
    array_each (f, fields) {
      if (f->read || used + f->width > 32)
        continue;
      array_each (outcome, outcomes)
        words[outcome - outcomes] |= f->values[*outcome] << used;
      used += f->width;
      arrput(members, f);
    }
    node_id word = sketch_look_up(s, words, used, address);
    while (arrlenu(members)) {
      field *f = arrpop(members);
      f->read = netlist_add_slice(s->logic, word, used -= f->width, f->width);
    }
    arrfree(members);
  }
}

/* ---- Hops ---- */

/* Replaces the nodes by their indexes among the distinct ones, which it returns. */
static bit_ref *number_rows(uint32_t *nodes) {
  struct {
    bit_ref key;
  } *seen = NULL;
  bit_ref *rows = NULL;
  array_each (at, nodes) {
    if (hmgeti(seen, *at) < 0) {
      hmputs(seen, (typeof(*seen)){*at});
      arrput(rows, *at);
    }
    *at = (uint32_t)hmgeti(seen, *at);
  }
  hmfree(seen);
  return rows;
}

static uint32_t row_bits(const bit_ref *rows) {
  return max_u32(bit_length(arrlenu(rows) - 1), 1);
}

/* The first hop says whether there is a solution. Later ones need no row for having none. */
static void take_hop(table_maker *m, const path *paths, uint32_t end) {
  netlist *n = m->sketch->logic;
  field *fields = find_fields(m, paths, end);
  uint32_t *ends = start_field(&fields, paths, (field){0})->values;
  uint32_t *are_solved = start_field(&fields, paths, (field){.width = 1})->values;
  odds *list = NULL;
  bit_ref some_end = BIT_ONE;
  bool may_fail = false;
  array_each (p, paths) {
    arrput(list, p->odds);
    some_end = p->at ?: some_end;
    may_fail |= !(are_solved[p - paths] = p->at != BIT_ZERO);
  }
  array_each (p, paths)
    ends[p - paths] = p->at ?: some_end;
  arrfree(m->rows);
  m->rows = number_rows(ends);
  field *next = &arrlast(fields) - 1;
  next[0].width = row_bits(m->rows);
  next[0].read = arrlenu(m->rows) > 1 ? NO_NODE : netlist_add_const(n, 1, 0);
  next[1].read = may_fail ? NO_NODE : netlist_add_const(n, 1, 1);
  uint32_t *outcomes = NULL;
  node_id address = odds_pick(m->sketch, list, m->row, &outcomes);
  read_fields(m->sketch, fields, outcomes, address);
  m->row = next[0].read;
  m->succeeds = netlist_add_and(n, m->succeeds, next[1].read);
  m->level = end;
  array_each (f, fields) {
    if (f->leaf)
      set_bits(m, f->leaf, f->plane, f->lsb, f->read);
    arrfree(f->values);
  }
  arrfree(fields);
  arrfree(outcomes);
  arrfree(list);
}

/* The state is the first hop's row, if that leaves room for all levels and most rows differ. Else
 * a table gives the row. */
static void start(table_maker *m) {
  enum { SMALL_TABLE = 512 };
  netlist *n = m->sketch->logic;
  uint32_t bits = 0, end = 0, *numbers = NULL;
  m->row = netlist_add_const(n, 1, 0);
  for (node_id leaf = 1; leaf <= m->of->given_count; leaf++) {
    m->row = bits ? netlist_add_concat(n, m->of->origins[leaf], m->row) : m->of->origins[leaf];
    bits = netlist_width(n, m->row);
  }
  for (uint32_t value = 0; value < 1U << bits; value++) {
    arrput(m->rows, chain_start(&m->chain, value));
    arrput(numbers, arrlast(m->rows));
  }
  while (m->level < array_count(m->chain.levels) && !m->chain.groups[m->level])
    m->level++;
  bit_ref *distinct = number_rows(numbers);
  path *paths = find_paths(m, &end);
  bool is_direct = arrlenu(distinct) == arrlenu(numbers) ||
                   (end == array_count(m->chain.levels) &&
                    (arrlenu(paths) <= SMALL_TABLE || 2 * arrlenu(distinct) >= arrlenu(numbers)));
  arrfree(paths);
  if (is_direct) {
    arrfree(distinct);
    arrfree(numbers);
    return;
  }
  arrfree(m->rows);
  m->rows = distinct;
  m->row = sketch_look_up(m->sketch, numbers, row_bits(distinct), m->row);
}

static bool take_hops(table_maker *m) {
  start(m);
  for (int hop = 0; hop < MOST_HOPS; hop++) {
    uint32_t end = 0;
    path *paths = find_paths(m, &end);
    take_hop(m, paths, end);
    arrfree(paths);
    if (end == array_count(m->chain.levels))
      return true;
  }
  return false;
}

/* ---- The whole ---- */

/* A bit that has no level is free. */
static void start_planes(table_maker *m, node_id leaf) {
  netlist *n = m->sketch->logic;
  uint32_t width = netlist_width(&m->of->logic, leaf);
  uint32_t *limbs = memory_checked(calloc(limb_count(width), sizeof *limbs));
  array_each (l, m->chain.levels)
    if (l->leaf == leaf)
      limbs[l->bit / 32] |= 1U << l->bit % 32;
  m->planes[leaf][ONES] = netlist_add_const(n, width, 0);
  m->planes[leaf][FREES] = netlist_add_not(n, netlist_add_limbs(n, width, limbs));
  free(limbs);
}

static node_id finish_value(table_maker *m, node_id leaf) {
  netlist *n = m->sketch->logic;
  node_id frees = m->planes[leaf][FREES];
  node_id random = netlist_add_resize(n, sketch_toss(m->sketch, sketch_used_bits(m->sketch, frees)),
                                      netlist_width(n, frees), false);
  return netlist_add_or(n, m->planes[leaf][ONES], netlist_add_and(n, random, frees));
}

/* The variables are the puzzle's first, and any that it has added come after them. */
static attempt make_tables(table_maker *m, uint32_t count) {
  node_id first = m->of->given_count + 1, *values = NULL;
  m->planes = memory_checked(calloc(m->of->leaf_count + 1, sizeof *m->planes));
  m->succeeds = netlist_add_const(m->sketch->logic, 1, m->chain.set.all != BIT_ZERO);
  for (node_id leaf = first; leaf < first + count; leaf++)
    start_planes(m, leaf);
  bool fits = take_hops(m);
  for (node_id leaf = first; fits && leaf < first + count; leaf++)
    arrput(values, finish_value(m, leaf));
  arrfree(m->rows);
  free(m->planes);
  return fits ? (attempt){m->succeeds, terms_keep(m->sketch->terms, values), true} : (attempt){0};
}

attempt draw_by_tables(sketch *s, const rule *rules, const node_id *variables, int64_t steps) {
  puzzle z = puzzle_make(s->terms, rules, true);
  digest key = puzzle_digest(&z);
  key.low64 += (uint64_t)steps;
  uint64_t state_bits = 0;
  for (node_id leaf = 1; leaf <= z.given_count; leaf++)
    state_bits += netlist_width(&z.logic, leaf);
  attempt a = {0};
  if (state_bits > MOST_STATE_BITS || hmgeti(s->too_large, key) >= 0)
    return a;
  circuit gates;
  int styles = !circuit_build(&gates, &z, MOST_GATES) ? 0
               : z.leaf_count - z.given_count > 1     ? LEVELS_STYLE_COUNT
                                                      : 1;
  for (int style = 0; style < styles && !a.succeeds; style++) {
    table_maker m = {s, .of = &z};
    int64_t effort = steps;
    if (chain_build(&m.chain, &z, &gates, style, &effort))
      a = make_tables(&m, array_count(variables));
    s->wasted_steps_left -= a.succeeds ? 0 : steps - effort;
    chain_destroy(&m.chain);
  }
  circuit_destroy(&gates);
  if (!a.succeeds)
    hmputs(s->too_large, (typeof(*s->too_large)){key});
  return a;
}
