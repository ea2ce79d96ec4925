/* Rebuilds chains as trees where they would make the network deeper than it has to be. A chain
 * takes fewer LUTs, so one with time to spare stays as it is. */
#include <assert.h>
#include <stdlib.h>

#include "sim/slice/network.h"

/* A LUT holds about two gates of a chain, and depths count gates. */
enum { SHORTEST_CHAIN = 4 };

typedef struct {
  literal value;
  uint32_t depth;
} term;

typedef struct {
  const network *from;
  network to;
  const uint32_t *reads;
  bool *inner; /* it is part of the chain of its only reader */
  literal *moved;
  uint32_t *depths;   /* of `to`, as an stb_ds array */
  uint32_t *deadline; /* of `from`: the depth that each gate may have; NULL to make only trees */
  term *terms;
} balancer;

static void note_depths(balancer *b) {
  for (uint32_t id = array_count(b->depths); id < array_count(b->to.gates); id++) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < b->to.gates[id].count; i++) {
      uint32_t after = b->depths[network_args(&b->to, id)[i] >> 1];
      after += b->to.gates[id].kind == GATE_MUX ? 2 : 1;
      depth = after > depth ? after : depth;
    }
    arrput(b->depths, depth);
  }
}

static term term_of(balancer *b, literal value) {
  note_depths(b);
  assert(value >> 1 < array_count(b->depths));
  return (term){value, b->depths[value >> 1]};
}

static term combine(balancer *b, uint8_t kind, term x, term y) {
  return term_of(b, (kind == GATE_AND ? network_and : network_xor)(&b->to, x.value, y.value));
}

static int by_depth(const void *a, const void *b) {
  const term *x = a;
  const term *y = b;
  if (x->depth != y->depth)
    return x->depth < y->depth ? -1 : 1;
  return (x->value > y->value) - (x->value < y->value);
}

static void collect_terms(balancer *b, uint32_t root) {
  uint32_t *stack = NULL;
  array_clear(b->terms);
  arrput(stack, root);
  while (array_count(stack)) {
    const literal *args = network_args(b->from, arrpop(stack));
    for (int i = 0; i < 2; i++)
      if (b->inner[args[i] >> 1])
        arrput(stack, args[i] >> 1);
      else
        arrput(b->terms, term_of(b, literal_moved(b->moved, args[i])));
  }
  arrfree(stack);
  qsort(b->terms, array_count(b->terms), sizeof *b->terms, by_depth);
}

/* Joins the three shallowest terms, again and again. The results come in order of depth too, so
 * they need no sorting. */
static literal build_tree(balancer *b, uint8_t kind) {
  uint32_t leaves = array_count(b->terms);
  uint32_t leaf = 0;
  uint32_t joined = leaves;
  for (;;) {
    term sum = {kind == GATE_AND ? LITERAL_ONE : LITERAL_ZERO, 0};
    for (int i = 0; i < 3; i++) {
      bool has_joined = joined < array_count(b->terms);
      if (leaf < leaves && (!has_joined || b->terms[leaf].depth <= b->terms[joined].depth))
        sum = combine(b, kind, sum, b->terms[leaf++]);
      else if (has_joined)
        sum = combine(b, kind, sum, b->terms[joined++]);
    }
    if (leaf == leaves && joined == array_count(b->terms))
      return sum.value;
    arrput(b->terms, sum);
  }
}

static literal rebuild(balancer *b, uint32_t id) {
  uint8_t kind = b->from->gates[id].kind;
  if (kind != GATE_AND && kind != GATE_XOR)
    return network_copy(&b->to, b->from, id, b->moved);
  const literal *args = network_args(b->from, id);
  term chain = combine(b, kind, term_of(b, literal_moved(b->moved, args[0])),
                       term_of(b, literal_moved(b->moved, args[1])));
  if (b->inner[id] || (b->deadline && chain.depth <= b->deadline[id]))
    return chain.value;
  collect_terms(b, id);
  if (array_count(b->terms) < SHORTEST_CHAIN)
    return chain.value;
  term tree = term_of(b, build_tree(b, kind));
  return tree.depth < chain.depth ? tree.value : chain.value;
}

static void rebuild_all(balancer *b) {
  b->to = network_create();
  array_clear(b->depths);
  arrput(b->depths, 0);
  for (uint32_t id = 1; id < array_count(b->from->gates); id++)
    b->moved[id] = rebuild(b, id);
  note_depths(b);
}

/* The depth that each gate may have without deepening the network. `b->to` must have been built
 * with trees wherever they help. */
static uint32_t *find_deadlines(const balancer *b, arena *a) {
  uint32_t count = array_count(b->to.gates);
  uint32_t *height = arena_new(a, uint32_t, count); /* 0 for a gate that nothing needs */
  uint32_t deepest = 0;
  for (uint32_t id = count; id-- > 1;) {
    const gate *g = &b->to.gates[id];
    height[id] += g->is_sink && !height[id];
    deepest = g->is_sink && b->depths[id] > deepest ? b->depths[id] : deepest;
    for (uint32_t i = 0; height[id] && i < g->count; i++) {
      uint32_t *below = &height[network_args(&b->to, id)[i] >> 1];
      uint32_t through = height[id] + (g->kind == GATE_MUX ? 2 : 1);
      *below = through > *below ? through : *below;
    }
  }
  uint32_t *deadline = arena_new(a, uint32_t, array_count(b->from->gates));
  for (uint32_t id = 1; id < array_count(b->from->gates); id++)
    deadline[id] = deepest + 1 - height[b->moved[id] >> 1];
  return deadline;
}

void network_balance(network *w) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  balancer b = {.from = w,
                .reads = network_count_reads(w, &scratch),
                .inner = arena_new(&scratch, bool, count),
                .moved = arena_new(&scratch, literal, count)};
  array_each (g, w->gates)
    for (uint32_t i = 0; (g->kind == GATE_AND || g->kind == GATE_XOR) && i < 2; i++) {
      literal arg = w->args[g->first + i];
      b.inner[arg >> 1] =
          !(arg & 1) && b.reads[arg >> 1] == 1 && w->gates[arg >> 1].kind == g->kind;
    }
  rebuild_all(&b);
  b.deadline = find_deadlines(&b, &scratch);
  network_destroy(&b.to);
  rebuild_all(&b);
  arrfree(b.depths);
  arrfree(b.terms);
  arena_free(&scratch);
  network_destroy(w);
  *w = b.to;
}
