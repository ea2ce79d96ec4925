#include "sim/solve/device/cost.h"

#include "sim/solve/valuation.h"

/* A table's read or a random word; a further delta cycle; and the code to try again or ask the
 * host. A table also fills the cache. */
enum { WORD_COST = 20, ROUND_COST = 100, RETRY_COST = 100, TABLE_WORDS_PER_OPERATION = 64 };
enum { TRIALS = 256, FEWEST_SUCCESSES = 3, TILE_LANES = 32 };

static double cost_of_node(const sketch *s, node_id id) {
  const node *x = &s->logic->nodes[id];
  double limbs = limb_count(max_u32(x->width, netlist_width(s->logic, x->args[0])));
  switch (x->op) {
  case OP_CONST:
  case OP_ZEXT:
    return 0;
  case OP_INPUT:
    return sketch_is_toss(s, id) ? WORD_COST * x->width / 32.0 : 0;
  case OP_READ:
    return WORD_COST + (double)arrlenu(s->tables[x->index]) / TABLE_WORDS_PER_OPERATION;
  case OP_SLICE:
    return limb_count(x->width);
  case OP_MUL:
  case OP_MULHI:
  case OP_SHL:
  case OP_SHR:
    return limbs * limbs;
  default:
    return limbs;
  }
}

/* State is mostly small, so each of its lengths is as likely as another. */
static void imagine_input(const sketch *s, valuation *v, node_id leaf, chance *c) {
  uint32_t width = netlist_width(&v->of->logic, leaf);
  memset(valuation_words(v, leaf), 0, valuation_bytes(v, leaf));
  if (!sketch_is_toss(s, v->of->origins[leaf]))
    width = 1 + (uint32_t)chance_below(c, width);
  words_randomize(valuation_words(v, leaf), width, c);
}

/* With state, it is only a guess, and never 0. */
static double success_rate(sketch *s, node_id succeeds) {
  puzzle z = puzzle_of_terms(s->terms, &succeeds, 1);
  valuation v = valuation_create(&z);
  v.tables = s->tables;
  bool has_state = false;
  array_each (id, z.origins) {
    const node *x = &s->logic->nodes[*id];
    has_state |=
        x->op == OP_INPUT ? !sketch_is_toss(s, *id) : x->op == OP_READ && !s->tables[x->index];
  }
  chance c = {0};
  int successes = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    for (node_id leaf = 1; leaf <= z.leaf_count; leaf++)
      imagine_input(s, &v, leaf, &c);
    successes += valuation_satisfies(&v, z.hard);
  }
  valuation_destroy(&v);
  if (has_state)
    return (successes + 1.0) / (TRIALS + 2);
  return successes < FEWEST_SUCCESSES ? 0 : (double)successes / TRIALS;
}

/* Until the last lane of a tile has succeeded. */
static double expected_tries(double rate) {
  double tries = 1, lane_fails = 1 - rate;
  for (; lane_fails * TILE_LANES > 0.01; lane_fails *= 1 - rate)
    tries += fmin(1, lane_fails * TILE_LANES);
  return tries;
}

double cost_of_attempt(sketch *s, const attempt *a, node_id first) {
  if (!a->succeeds || (!a->is_exact && netlist_is_zero(s->logic, a->succeeds)))
    return INFINITY;
  node_id *cone = attempt_cone(s, a);
  double once = 0;
  array_each (id, cone)
    once += *id < first ? 0 : cost_of_node(s, *id);
  arrfree(cone);
  if (a->is_exact)
    return once;
  double rate = success_rate(s, a->succeeds);
  return rate > 0 ? RETRY_COST + expected_tries(rate) * (once + ROUND_COST) - ROUND_COST : INFINITY;
}
