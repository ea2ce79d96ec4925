#include "sim/netlist/cover.h"

#include <assert.h>

#include <stdlib.h>

typedef struct {
  uint64_t key;
  uint32_t value;
} numbered;

/* What a word holds. A step samples each kind in its own way. */
typedef enum { WORD_STEADY, WORD_VARYING, WORD_REGISTERS, WORD_KINDS } word_kind;

/* Gathering a narrower register twice would cost more than keeping its last sample. */
enum { LEAST_REGISTER_WIDTH = 8 };

typedef struct {
  const netlist *netlist;
  cover_plan *plan;
  const bool *varying;
  uint32_t next_bit;
  numbered *toggled; /* by node and bit: the bit that shows its fall */
} planner;

bool *cover_find_varying(arena *a, const netlist *n, const binding *b, const bool *states,
                         const bool *memories) {
  bool *varying = arena_new(a, bool, array_count(n->nodes));
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    drive_kind kind = x->op == OP_INPUT ? b->drives[x->index].kind : DRIVE_CONSTANT;
    varying[id] = x->op == OP_TIME ||
                  (kind != DRIVE_CONSTANT && kind != DRIVE_SEED && kind != DRIVE_RESET) ||
                  (x->op == OP_STATE && states && states[x->index]) ||
                  (x->op == OP_READ && memories && memories[x->index]) || varying[x->args[0]] ||
                  varying[x->args[1]] || varying[x->args[2]];
  }
  return varying;
}

static uint32_t *bit_of(const planner *p, uint32_t point) {
  assert(p->plan->first_bins && p->plan->bits);
  return &p->plan->bits[p->plan->first_bins[point]];
}

static uint32_t end_row(planner *p) {
  p->next_bit = 32 * limb_count(p->next_bit);
  return p->next_bit / 32;
}

static void number_bins(planner *p) {
  array_each (point, p->netlist->cover_points) {
    uint32_t bins = point->kind == COVER_TOGGLE ? 2 * netlist_width(p->netlist, point->value) : 1;
    arrput(p->plan->first_bins, array_count(p->plan->bits));
    for (uint32_t i = 0; i < bins; i++)
      arrput(p->plan->bits, NO_INDEX);
    if (point->kind == COVER_USER)
      arrlast(p->plan->bits) = 32 * p->plan->counters++;
  }
  p->next_bit = 32 * p->plan->counters;
}

static void count_statements(const statement *list, uint32_t *sites) {
  array_each (s, list)
    if (s->kind == STATEMENT_COVER)
      sites[s->target]++;
}

static void place_hits(planner *p, const uint32_t *sites) {
  numbered *alone = NULL; /* the bits of points that have one site, by its region and enable */
  array_each (hit, p->netlist->cover_hits) {
    const uint32_t *constant = netlist_constant(p->netlist, hit->enable);
    uint32_t *bit = bit_of(p, hit->point);
    uint64_t key = (uint64_t)hit->enable << 2 | hit->region;
    bool shares = *bit == NO_INDEX && sites[hit->point] == 1;
    if (constant && !*constant)
      continue;
    if (shares && hmgeti(alone, key) >= 0) {
      *bit = hmget(alone, key);
      continue;
    }
    *bit = *bit == NO_INDEX ? p->next_bit++ : *bit;
    if (shares)
      hmput(alone, key, *bit);
    arrput(p->plan->marks, ((cover_mark){hit->region, hit->enable, *bit}));
  }
  hmfree(alone);
}

/* Follows one bit back through the wiring. Returns its node and its place there, as one key. */
static uint64_t find_source(const netlist *n, node_id id, uint32_t bit) {
  for (;;) {
    const node *x = &n->nodes[id];
    uint32_t first = x->args[0] ? netlist_width(n, x->args[0]) : 0;
    if (x->op == OP_SLICE) {
      bit += x->index;
    } else if (x->op == OP_CONCAT) {
      uint32_t low = x->width - first;
      id = x->args[bit < low];
      bit -= bit < low ? 0 : low;
      continue;
    } else if (x->op == OP_ZEXT && bit >= first) {
      return 0;
    } else if (x->op == OP_ZEXT || x->op == OP_SEXT) {
      bit = bit < first ? bit : first - 1;
    } else if (x->op == OP_CONST) {
      return netlist_constant(n, id)[bit / 32] >> bit % 32 & 1; /* as a bit of NO_NODE */
    } else {
      return (uint64_t)id << 32 | bit;
    }
    id = x->args[0];
  }
}

/* Each bit that some toggle point shows, once, in stretches that lie within one limb. */
static cover_field *list_stretches(const planner *p) {
  uint64_t *keys = NULL;
  array_each (point, p->netlist->cover_points)
    for (uint32_t i = 0; point->value && i < netlist_width(p->netlist, point->value); i++)
      arrput(keys, find_source(p->netlist, point->value, i));
  if (keys)
    qsort(keys, arrlenu(keys), sizeof *keys, array_compare_64);
  cover_field *stretches = NULL;
  array_each (key, keys) {
    node_id id = (node_id)(*key >> 32);
    if (id == NO_NODE || (key > keys && key[-1] == *key))
      continue;
    if (stretches && key[-1] + 1 == *key && *key % 32)
      arrlast(stretches).width++;
    else
      arrput(stretches, ((cover_field){id, (uint32_t)*key, 1}));
  }
  arrfree(keys);
  return stretches;
}

static void add_field(planner *p, cover_word *word, cover_field field) {
  for (uint32_t i = 0; i < field.width; i++) {
    uint64_t key = (uint64_t)field.value << 32 | (field.lsb + i);
    hmput(p->toggled, key, 32 * word->row + word->width + i);
  }
  arrput(word->fields, field);
  word->width += field.width;
}

static word_kind kind_of(const planner *p, cover_field field) {
  if (p->netlist->nodes[field.value].op == OP_STATE && field.width >= LEAST_REGISTER_WIDTH)
    return WORD_REGISTERS;
  return p->varying[field.value] ? WORD_VARYING : WORD_STEADY;
}

/* Neighbours in the netlist share a word, since they are computed at about the same time. */
static void pack_words(planner *p) {
  cover_field *stretches = list_stretches(p);
  uint32_t open[WORD_KINDS] = {NO_INDEX, NO_INDEX, NO_INDEX};
  array_each (s, stretches) {
    word_kind kind = kind_of(p, *s);
    uint32_t at = open[kind];
    if (at == NO_INDEX || p->plan->words[at].width + s->width > 32) {
      uint32_t left = at == NO_INDEX ? 0 : 32 - p->plan->words[at].width;
      at = array_count(p->plan->words);
      arrput(p->plan->words,
             ((cover_word){.row = end_row(p), .has_registers = kind == WORD_REGISTERS}));
      p->next_bit += 64;
      if (32 - s->width > left)
        open[kind] = at;
    }
    add_field(p, &p->plan->words[at], *s);
  }
  arrfree(stretches);
}

static void place_others(planner *p, const uint32_t *sites) {
  const netlist *n = p->netlist;
  p->plan->always = p->next_bit++;
  for (uint32_t index = 0; index < array_count(n->cover_points); index++) {
    node_id value = n->cover_points[index].value;
    uint32_t *bits = bit_of(p, index);
    if (sites[index] && *bits == NO_INDEX)
      *bits = p->next_bit++;
    for (uint32_t i = 0; value && i < netlist_width(n, value); i++, bits += 2) {
      uint64_t key = find_source(n, value, i);
      bits[1] = key >> 32 ? hmget(p->toggled, key) : NO_INDEX;
      bits[0] = key >> 32 ? bits[1] + 32 : key ? p->plan->always : NO_INDEX;
    }
  }
}

static void add_table(planner *p, uint32_t memory_index) {
  cover_table table = {memory_index, array_count(p->plan->count_bits),
                       .size = (uint32_t)p->netlist->memories[memory_index].depth};
  array_each (s, p->netlist->final)
    table.is_set_in_final |= s->kind == STATEMENT_WRITE && s->target == memory_index;
  for (uint32_t i = 0; i < table.size; i++)
    arrput(p->plan->count_bits, NO_INDEX);
  p->plan->first_counts[memory_index] = table.first;
  arrput(p->plan->tables, table);
}

static void place_counts(planner *p) {
  const netlist *n = p->netlist;
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    arrput(p->plan->first_counts, NO_INDEX);
  array_each (point, n->cover_points) {
    if (point->kind != COVER_BIN)
      continue;
    assert(p->plan->first_counts);
    if (p->plan->first_counts[point->memory] == NO_INDEX)
      add_table(p, point->memory);
    if (bin_is_goal(point->bin))
      p->plan->count_bits[p->plan->first_counts[point->memory] + point->address] =
          *bit_of(p, (uint32_t)(point - n->cover_points)) = p->next_bit++;
  }
}

cover_plan cover_plan_make(const netlist *n, const binding *b) {
  arena scratch = {0};
  cover_plan plan = {0};
  planner p = {n, &plan, cover_find_varying(&scratch, n, b, NULL, NULL), 0, NULL};
  uint32_t *sites = arena_new(&scratch, uint32_t, array_count(n->cover_points));
  array_each (hit, n->cover_hits)
    sites[hit->point]++;
  count_statements(n->setup, sites);
  count_statements(n->final, sites);
  number_bins(&p);
  place_hits(&p, sites);
  pack_words(&p);
  plan.kernel_rows = end_row(&p);
  place_others(&p, sites);
  place_counts(&p);
  plan.rows = end_row(&p);
  hmfree(p.toggled);
  arena_free(&scratch);
  return plan;
}

void cover_plan_free(cover_plan *cover) {
  array_each (word, cover->words)
    arrfree(word->fields);
  arrfree(cover->words);
  arrfree(cover->marks);
  arrfree(cover->tables);
  arrfree(cover->count_bits);
  arrfree(cover->first_counts);
  arrfree(cover->first_bins);
  arrfree(cover->bits);
}

void cover_take_counts(const cover_plan *cover, const uint32_t *counts, uint32_t *rows) {
  array_each (bit, cover->count_bits)
    if (counts[bit - cover->count_bits] && *bit != NO_INDEX)
      rows[*bit / 32] |= 1U << *bit % 32;
}

void cover_find_rises(const cover_plan *cover, uint32_t *rows) {
  array_each (word, cover->words)
    rows[word->row + 1] |= rows[word->row];
}
