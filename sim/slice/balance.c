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

/* `select ? value : ...` */
typedef struct {
  term select, value;
} choice;

typedef struct {
  const network *from;
  network to;
  const uint32_t *reads;
  bool *inner; /* it is part of the chain of its only reader */
  literal *moved;
  uint32_t *depths;   /* of `to`, as an stb_ds array */
  uint32_t *deadline; /* of `from`: the depth that each gate may have; NULL to make only trees */
  term *terms;
  uint8_t *links;  /* of each gate of `from`: which argument its chain of choices goes on with */
  bool *is_linked; /* it is part of the chain of choices of its only reader */
  choice *choices;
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

static uint32_t depth_of(choice c) {
  return c.select.depth > c.value.depth ? c.select.depth : c.value.depth;
}

static void join_last_choices(balancer *b) {
  choice second = arrpop(b->choices);
  choice first = arrlast(b->choices);
  arrlast(b->choices) = (choice){
      term_of(b, network_or(&b->to, first.select.value, second.select.value)),
      term_of(b, network_mux(&b->to, first.select.value, first.value.value, second.value.value))};
}

/* Neighbours are joined once both are shallower than what lies on either side of them. */
static void add_choice(balancer *b, choice next) {
  for (uint32_t count;
       (count = array_count(b->choices)) > 1 && depth_of(b->choices[count - 2]) <= depth_of(next);)
    join_last_choices(b);
  arrput(b->choices, next);
  for (uint32_t count; (count = array_count(b->choices)) > 1 &&
                       depth_of(b->choices[count - 2]) <= depth_of(b->choices[count - 1]) &&
                       depth_of(b->choices[count - 2]) + 2 > depth_of(b->choices[count - 1]);)
    join_last_choices(b);
}

static bool is_choice(const gate *g) {
  return g->kind == GATE_AND || g->kind == GATE_MUX;
}

/* `if (a) x; else if (b) y; else ...` becomes `a | b ? (a ? x : y) : ...`. An AND is a choice of
 * zero, so this also serves where ANDs and ORs alternate. Returns LITERAL_ZERO for a short chain.
 */
static literal build_choices(balancer *b, uint32_t id) {
  array_clear(b->choices);
  literal rest = 2 * id;
  uint32_t length = 0;
  do {
    const literal *args = network_args(b->from, rest >> 1);
    uint32_t link = b->links[rest >> 1];
    bool is_and = b->from->gates[rest >> 1].kind == GATE_AND;
    literal select = is_and ? args[1 - link] ^ 1 : args[0] ^ (link == 1);
    literal value = (is_and ? LITERAL_ZERO : args[3 - link]) ^ (rest & 1);
    add_choice(b, (choice){term_of(b, literal_moved(b->moved, select)),
                           term_of(b, literal_moved(b->moved, value))});
    rest = args[link] ^ (rest & 1);
    length++;
  } while (b->is_linked[rest >> 1]);
  if (length < SHORTEST_CHAIN)
    return LITERAL_ZERO;
  add_choice(b, (choice){term_of(b, LITERAL_ONE), term_of(b, literal_moved(b->moved, rest))});
  while (array_count(b->choices) > 1)
    join_last_choices(b);
  return b->choices->value.value;
}

static term shallower(term a, term b) {
  return b.value != LITERAL_ZERO && b.depth < a.depth ? b : a;
}

static literal rebuild(balancer *b, uint32_t id) {
  const gate *g = &b->from->gates[id];
  if (!is_choice(g) && g->kind != GATE_XOR)
    return network_copy(&b->to, b->from, id, b->moved);
  literal args[3] = {0};
  for (uint32_t i = 0; i < g->count; i++)
    args[i] = literal_moved(b->moved, network_args(b->from, id)[i]);
  term best = g->kind == GATE_MUX ? term_of(b, network_mux(&b->to, args[0], args[1], args[2]))
                                  : combine(b, g->kind, term_of(b, args[0]), term_of(b, args[1]));
  if (b->deadline && best.depth <= b->deadline[id])
    return best.value;
  if (g->kind != GATE_MUX && !b->inner[id]) {
    collect_terms(b, id);
    if (array_count(b->terms) >= SHORTEST_CHAIN)
      best = shallower(best, term_of(b, build_tree(b, g->kind)));
  }
  if (is_choice(g) && !b->is_linked[id] && (!b->deadline || best.depth > b->deadline[id]))
    best = shallower(best, term_of(b, build_choices(b, id)));
  return best.value;
}

/* A chain goes on with the deeper argument, if nothing else reads that. */
static void link_choices(balancer *b, arena *a) {
  const network *w = b->from;
  uint32_t *depths = arena_new(a, uint32_t, array_count(w->gates));
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    const literal *args = network_args(w, id);
    for (uint32_t i = 0; i < w->gates[id].count; i++)
      depths[id] = depths[args[i] >> 1] >= depths[id] ? depths[args[i] >> 1] + 1 : depths[id];
    if (!is_choice(&w->gates[id]))
      continue;
    uint32_t first = w->gates[id].kind == GATE_MUX;
    b->links[id] = first + (depths[args[first + 1] >> 1] > depths[args[first] >> 1]);
    uint32_t next = args[b->links[id]] >> 1;
    b->is_linked[next] = b->reads[next] == 1 && is_choice(&w->gates[next]);
  }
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
  b.links = arena_new(&scratch, uint8_t, count);
  b.is_linked = arena_new(&scratch, bool, count);
  link_choices(&b, &scratch);
  rebuild_all(&b);
  b.deadline = find_deadlines(&b, &scratch);
  network_destroy(&b.to);
  rebuild_all(&b);
  arrfree(b.depths);
  arrfree(b.terms);
  arrfree(b.choices);
  arena_free(&scratch);
  network_destroy(w);
  *w = b.to;
}
