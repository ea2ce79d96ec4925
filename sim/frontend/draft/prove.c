/* Binary decision diagrams over the bits of the draft. An operator that is not worth expanding
 * gives free variables, which can only make a proof fail. */
#include "sim/frontend/draft/prove.h"

#include <stdlib.h>

enum { FALSE, TRUE };
enum { EFFORT = 20000, MOST_NODES = 1 << 18, CACHE_SIZE = 1 << 14, DEEPEST = 2000, WIDEST = 64 };

typedef uint32_t diagram;

typedef struct {
  uint64_t
      rank; /* the order of its variable: by bit first, so that the bits of two words interleave */
  diagram low, high;
} decision;

typedef struct {
  diagram test, high, low, result;
} cached;

typedef struct prover {
  const netlist *draft;
  decision *nodes;
  struct {
    decision key;
    diagram value;
  } * unique;
  struct {
    uint64_t key; /* a bit and a node */
    diagram value;
  } * known;
  cached cache[CACHE_SIZE];
  int32_t effort; /* left for this proof; once it is spent, results mean nothing */
  uint32_t depth;
} prover;

static diagram decide(prover *p, uint64_t rank, diagram low, diagram high) {
  if (low == high)
    return low;
  decision d = {rank, low, high};
  ptrdiff_t found = hmgeti(p->unique, d);
  if (found >= 0)
    return p->unique[found].value;
  arrput(p->nodes, d);
  hmput(p->unique, d, array_count(p->nodes) - 1);
  return array_count(p->nodes) - 1;
}

static diagram cofactor(const prover *p, diagram d, uint64_t rank, bool high) {
  const decision *x = &p->nodes[d];
  return x->rank != rank ? d : high ? x->high : x->low;
}

static diagram pick(prover *p, diagram test, diagram high, diagram low) {
  if (test <= TRUE || high == low)
    return test == FALSE ? low : high;
  cached *entry = &p->cache[(test * 12582917 + high * 4256249 + low * 741457) % CACHE_SIZE];
  if (entry->test == test && entry->high == high && entry->low == low)
    return entry->result;
  if (--p->effort < 0)
    return FALSE;
  uint64_t rank = p->nodes[test].rank;
  rank = p->nodes[high].rank > rank ? p->nodes[high].rank : rank;
  rank = p->nodes[low].rank > rank ? p->nodes[low].rank : rank;
  diagram sides[2];
  for (int side = 0; side < 2; side++)
    sides[side] = pick(p, cofactor(p, test, rank, side), cofactor(p, high, rank, side),
                       cofactor(p, low, rank, side));
  if (p->effort < 0)
    return FALSE;
  *entry = (cached){test, high, low, decide(p, rank, sides[0], sides[1])};
  return entry->result;
}

static diagram opposite(prover *p, diagram a) {
  return pick(p, a, FALSE, TRUE);
}

static diagram unequal(prover *p, diagram a, diagram b) {
  return pick(p, a, opposite(p, b), b);
}

static uint64_t key_of(node_id id, uint32_t bit) {
  return bit * (UINT64_C(1) << 32) + id;
}

static diagram bit_of(prover *p, node_id id, uint32_t bit);

/* The carry into bit `end` of a + b, or of a + ~b + 1. */
static diagram carry(prover *p, const node *x, uint32_t end, bool subtract, bool flip_top) {
  diagram result = subtract;
  for (uint32_t i = 0; i < end; i++) {
    bool flip = flip_top && i + 1 == end;
    diagram a = unequal(p, flip, bit_of(p, x->args[0], i));
    diagram b = unequal(p, flip != subtract, bit_of(p, x->args[1], i));
    result = pick(p, unequal(p, a, b), result, a);
  }
  return result;
}

static diagram equal(prover *p, const node *x, uint32_t width) {
  diagram result = TRUE;
  for (uint32_t i = 0; i < width; i++)
    result = pick(p, unequal(p, bit_of(p, x->args[0], i), bit_of(p, x->args[1], i)), FALSE, result);
  return result;
}

static diagram expand(prover *p, node_id id, uint32_t bit) {
  const node *x = &p->draft->nodes[id];
  const node_id *args = x->args;
  uint32_t first = args[0] ? netlist_width(p->draft, args[0]) : 0;
  switch (x->op) {
  case OP_CONST:
    return netlist_constant(p->draft, id)[bit / 32] >> bit % 32 & 1;
  case OP_NOT:
    return opposite(p, bit_of(p, args[0], bit));
  case OP_AND:
    return pick(p, bit_of(p, args[0], bit), bit_of(p, args[1], bit), FALSE);
  case OP_OR:
    return pick(p, bit_of(p, args[0], bit), TRUE, bit_of(p, args[1], bit));
  case OP_XOR:
    return unequal(p, bit_of(p, args[0], bit), bit_of(p, args[1], bit));
  case OP_MUX:
    return pick(p, bit_of(p, args[0], 0), bit_of(p, args[1], bit), bit_of(p, args[2], bit));
  case OP_SLICE:
    return bit_of(p, args[0], x->index + bit);
  case OP_CONCAT:
    return bit < x->width - first ? bit_of(p, args[1], bit)
                                  : bit_of(p, args[0], bit - (x->width - first));
  case OP_ZEXT:
  case OP_SEXT:
    return bit >= first && x->op == OP_ZEXT ? FALSE : bit_of(p, args[0], min_u32(bit, first - 1));
  default:
    break;
  }
  if (first <= WIDEST && x->op == OP_EQ)
    return equal(p, x, first);
  if (first <= WIDEST && (x->op == OP_LTU || x->op == OP_LTS))
    return opposite(p, carry(p, x, first, true, x->op == OP_LTS));
  if (first <= WIDEST && (x->op == OP_ADD || x->op == OP_SUB)) {
    diagram sum = unequal(p, bit_of(p, args[0], bit), bit_of(p, args[1], bit));
    diagram carried = carry(p, x, bit, x->op == OP_SUB, false);
    return unequal(p, x->op == OP_SUB, unequal(p, sum, carried));
  }
  return decide(p, key_of(id, bit), FALSE, TRUE);
}

static diagram bit_of(prover *p, node_id id, uint32_t bit) {
  uint64_t key = key_of(id, bit);
  ptrdiff_t found = hmgeti(p->known, key);
  if (found >= 0)
    return p->known[found].value;
  if (p->depth > DEEPEST)
    p->effort = -1;
  if (--p->effort < 0)
    return FALSE;
  p->depth++;
  diagram result = expand(p, id, bit);
  p->depth--;
  if (p->effort >= 0)
    hmput(p->known, key, result);
  return result;
}

bool prove_always(lowering *l, node_id condition) {
  if (is_constant(l, condition))
    return condition == l->one;
  if (l->prover && array_count(l->prover->nodes) + hmlenu(l->prover->known) > MOST_NODES)
    prove_free(l);
  if (!l->prover) {
    l->prover = calloc(1, sizeof *l->prover);
    l->prover->draft = l->draft;
    arrput(l->prover->nodes, (decision){0});
    arrput(l->prover->nodes, (decision){0});
  }
  l->prover->effort = EFFORT;
  return bit_of(l->prover, condition, 0) == TRUE && l->prover->effort >= 0;
}

bool prove_gave_up(const lowering *l) {
  return l->prover && l->prover->effort < 0;
}

void prove_free(lowering *l) {
  if (!l->prover)
    return;
  arrfree(l->prover->nodes);
  hmfree(l->prover->unique);
  hmfree(l->prover->known);
  free(l->prover);
  l->prover = NULL;
}
