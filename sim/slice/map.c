/* Technology mapping to LUTs of three inputs: lists each gate's cuts, and picks by area flow. */
#include <string.h>

#include "sim/slice/network.h"

enum { MOST_CUTS = 6, ROUNDS = 3 };

/* A LUT costs a store, its share of the interpreter's overhead, and a load for each input. */
#define LUT_COST 3.0F
#define LEAF_COST 1.0F

/* A gate as a LUT of its leaves, which are in rising order, with zeros after them. */
typedef struct {
  uint32_t leaves[3];
  uint8_t count, lut;
} cut;

typedef struct {
  cut cuts[MOST_CUTS]; /* the best first */
  uint32_t count, depth;
  float flow;  /* area flow: the cost of its cone, divided among its readers */
  float reads; /* an estimate of how many LUTs will read it */
} choice;

typedef struct {
  const network *from;
  choice *choices;
} mapper;

static const uint8_t variables[] = {LUT_A, LUT_B, LUT_C};

/* The truth table of `c` over the leaves of `over`. A leaf that is not among those counts as
 * zero. */
static uint8_t lut_over(const cut *c, const cut *over) {
  uint8_t inputs[3] = {0};
  for (int i = 0; i < c->count; i++)
    for (int k = 0; k < over->count; k++)
      inputs[i] |= c->leaves[i] == over->leaves[k] ? variables[k] : 0;
  return lut_compose(c->lut, inputs[0], inputs[1], inputs[2]);
}

static bool add_leaves(cut *to, const cut *from) {
  for (int i = 0; i < from->count; i++) {
    int at = 0;
    while (at < to->count && to->leaves[at] < from->leaves[i])
      at++;
    if (at < to->count && to->leaves[at] == from->leaves[i])
      continue;
    if (to->count == 3)
      return false;
    for (int k = to->count++; k > at; k--)
      to->leaves[k] = to->leaves[k - 1];
    to->leaves[at] = from->leaves[i];
  }
  return true;
}

static cut without_idle_leaves(cut c) {
  cut lean = {0};
  for (int i = 0; i < c.count; i++)
    if (lut_depends_on(c.lut, i))
      lean.leaves[lean.count++] = c.leaves[i];
  lean.lut = lean.count == c.count ? c.lut : lut_over(&c, &lean);
  return lean;
}

static uint32_t cut_depth(const mapper *m, const cut *c) {
  uint32_t depth = 0;
  for (int i = 0; i < c->count; i++)
    depth = m->choices[c->leaves[i]].depth > depth ? m->choices[c->leaves[i]].depth : depth;
  return depth + 1;
}

/* A cut of one leaf is a wire or an inverter, and needs no LUT. */
static float cut_cost(const mapper *m, const cut *c) {
  float cost = c->count > 1 ? LUT_COST : 0;
  for (int i = 0; i < c->count; i++)
    cost += LEAF_COST + m->choices[c->leaves[i]].flow;
  return cost;
}

static bool is_better(const mapper *m, const cut *a, const cut *b) {
  float gain = cut_cost(m, b) - cut_cost(m, a);
  return gain > 0.01F || (gain > -0.01F && cut_depth(m, a) < cut_depth(m, b));
}

static void offer(const mapper *m, choice *own, cut c) {
  for (uint32_t i = 0; i < own->count; i++)
    if (memcmp(own->cuts[i].leaves, c.leaves, sizeof c.leaves) == 0)
      return;
  uint32_t at = own->count;
  own->count += own->count < MOST_CUTS;
  for (; at > 0 && is_better(m, &c, &own->cuts[at - 1]); at--)
    if (at < MOST_CUTS)
      own->cuts[at] = own->cuts[at - 1];
  if (at < MOST_CUTS)
    own->cuts[at] = c;
}

static uint8_t function_of(const gate *g) {
  switch (g->kind) {
  case GATE_AND:
    return LUT_A & LUT_B;
  case GATE_XOR:
    return LUT_A ^ LUT_B;
  case GATE_MUX:
    return (LUT_A & LUT_B) | (~LUT_A & LUT_C);
  default:
    return g->kind == GATE_UPDATE ? LUT_A : 0;
  }
}

/* Tries each cut of the gate's next argument beside `chosen`, the cuts of those before it. */
static void enumerate(mapper *m, uint32_t id, cut chosen[3], uint32_t position, cut merged) {
  const gate *g = &m->from->gates[id];
  if (position == g->reads) {
    merged.lut = lut_compose(function_of(g), lut_over(&chosen[0], &merged),
                             lut_over(&chosen[1], &merged), lut_over(&chosen[2], &merged));
    offer(m, &m->choices[id], without_idle_leaves(merged));
    return;
  }
  literal arg = network_args(m->from, id)[position];
  const choice *below = &m->choices[arg >> 1];
  cut itself = arg > LITERAL_ONE ? (cut){{arg >> 1}, 1, LUT_A} : (cut){0};
  for (uint32_t i = 0; i <= below->count; i++) {
    cut more = merged;
    chosen[position] = i < below->count ? below->cuts[i] : itself;
    chosen[position].lut ^= arg & 1 ? 0xff : 0;
    if (add_leaves(&more, &chosen[position]))
      enumerate(m, id, chosen, position + 1, more);
  }
}

static void choose_cuts(mapper *m, uint32_t id, bool is_first) {
  choice *own = &m->choices[id];
  if (is_first)
    enumerate(m, id, (cut[3]){0}, 0, (cut){0});
  /* An update is a LUT whatever its cut, even a mere copy. */
  bool is_update = m->from->gates[id].kind == GATE_UPDATE;
  uint32_t best = 0;
  for (uint32_t i = 1; i < own->count; i++)
    if (is_update ? cut_cost(m, &own->cuts[i]) + (own->cuts[i].count > 1 ? 0 : LUT_COST) <
                        cut_cost(m, &own->cuts[best]) + (own->cuts[best].count > 1 ? 0 : LUT_COST)
                  : is_better(m, &own->cuts[i], &own->cuts[best]))
      best = i;
  cut first = own->cuts[best];
  own->cuts[best] = own->cuts[0];
  own->cuts[0] = first;
  own->flow = cut_cost(m, &first) / own->reads;
  own->depth = cut_depth(m, &first);
}

/* How often each gate is read once the best cuts are taken. */
static void count_cover(const mapper *m, uint32_t *reads) {
  const network *w = m->from;
  memset(reads, 0, array_count(w->gates) * sizeof *reads);
  for (uint32_t id = array_count(w->gates); id-- > 1;) {
    const choice *own = &m->choices[id];
    if (!reads[id] && !w->gates[id].is_sink)
      continue;
    for (uint32_t i = 0; i < (own->count ? own->cuts[0].count : w->gates[id].reads); i++)
      reads[own->count ? own->cuts[0].leaves[i] : network_args(w, id)[i] >> 1]++;
  }
}

static literal add_lut(network *to, gate g, const cut *c, const literal *moved) {
  static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  literal leaves[3];
  uint8_t inputs[3];
  for (int i = 0; i < 3; i++) {
    leaves[i] = moved[c->leaves[i]];
    inputs[i] = (leaves[i] > LITERAL_ONE ? variables[i] : 0) ^ (leaves[i] & 1 ? 0xff : 0);
  }
  uint8_t lut = lut_compose(c->lut, inputs[0], inputs[1], inputs[2]);
  literal flip = g.kind == GATE_UPDATE ? 0 : lut & 1;
  lut ^= flip ? 0xff : 0;
  for (int i = 0; g.kind != GATE_UPDATE && i < 3; i++)
    if (lut == 0 || lut == variables[i])
      return (lut ? leaves[i] & ~1U : LITERAL_ZERO) ^ flip;
  literal args[3] = {0};
  for (int i = 0; i < 6; i++) {
    const int *order = orders[i];
    uint8_t turned =
        lut_compose(lut, variables[order[0]], variables[order[1]], variables[order[2]]);
    if (i > 0 && turned >= g.lut)
      continue;
    g.lut = turned;
    for (int k = 0; k < 3; k++)
      args[order[k]] = leaves[k] & ~1U;
  }
  g.count = g.reads = 3;
  if (g.kind == GATE_UPDATE)
    return network_add(to, g, args);
  g.kind = GATE_LUT;
  return network_share(to, g, args) ^ flip;
}

void network_map(network *w) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  uint32_t *reads = network_count_reads(w, &scratch);
  mapper m = {w, arena_new(&scratch, choice, count)};
  for (int round = 0; round < ROUNDS; round++) {
    for (uint32_t id = 1; id < count; id++) {
      float seen = reads[id] ? (float)reads[id] : 1;
      m.choices[id].reads = round ? (m.choices[id].reads + 2 * seen) / 3 : seen;
      if (function_of(&w->gates[id]))
        choose_cuts(&m, id, round == 0);
    }
    count_cover(&m, reads);
  }
  network to = network_create();
  literal *moved = arena_new(&scratch, literal, count);
  for (uint32_t id = 1; id < count; id++)
    if (reads[id] || w->gates[id].is_sink)
      moved[id] = m.choices[id].count ? add_lut(&to, w->gates[id], m.choices[id].cuts, moved)
                                      : network_copy(&to, w, id, moved);
  arena_free(&scratch);
  network_destroy(w);
  *w = to;
}
