#include "sim/slice/network.h"

#include <assert.h>

typedef struct {
  uint32_t kind_and_lut, index;
  literal args[3];
} gate_key;

struct gate_entry {
  gate_key key;
  literal value;
};

network network_create(void) {
  network w = {0};
  arrput(w.gates, (gate){GATE_ZERO});
  arrsetcap(w.args, 64);
  return w;
}

void network_destroy(network *w) {
  arrfree(w->gates);
  arrfree(w->args);
  hmfree(w->shared);
}

literal network_add(network *w, gate g, const literal *args) {
  g.first = array_count(w->args);
  for (uint32_t i = 0; i < g.count; i++)
    arrput(w->args, args[i]);
  arrput(w->gates, g);
  return 2 * (array_count(w->gates) - 1);
}

literal network_share(network *w, gate g, const literal *args) {
  gate_key key = {g.kind << 8 | g.lut, g.index, {0}};
  for (uint32_t i = 0; i < g.count; i++)
    key.args[i] = args[i];
  ptrdiff_t at = hmgeti(w->shared, key);
  if (at >= 0)
    return w->shared[at].value;
  g.reads = g.count;
  literal made = network_add(w, g, args);
  hmput(w->shared, key, made);
  return made;
}

literal network_copy(network *w, const network *from, uint32_t id, const literal *moved) {
  gate g = from->gates[id];
  uint32_t first = array_count(w->args);
  for (uint32_t i = 0; i < g.count; i++) {
    literal arg = literal_moved(moved, network_args(from, id)[i]);
    if (i < g.reads || arg > LITERAL_ONE)
      arrput(w->args, arg);
  }
  g.first = first;
  g.count = array_count(w->args) - first;
  arrput(w->gates, g);
  return 2 * (array_count(w->gates) - 1);
}

literal network_flop(network *w, uint32_t index) {
  return network_share(w, (gate){GATE_FLOP, .index = index}, NULL);
}

/* What `x` comes to where `fact` is set, as far as its own arguments tell. */
static literal assuming(const network *w, literal x, literal fact) {
  if (x >> 1 == fact >> 1)
    return x == fact;
  const literal *args = network_args(w, x >> 1);
  uint8_t kind = w->gates[x >> 1].kind;
  if (kind == GATE_MUX && args[0] >> 1 == fact >> 1)
    return args[args[0] == fact ? 1 : 2] ^ (x & 1);
  for (int i = 0; kind == GATE_AND && i < 2; i++)
    if (args[i] == (fact ^ 1))
      return x & 1;
  return x;
}

literal network_and(network *w, literal a, literal b) {
  if (a > b)
    return network_and(w, b, a);
  if (a <= LITERAL_ONE)
    return a == LITERAL_ONE ? b : LITERAL_ZERO;
  literal simpler = assuming(w, b, a);
  if (simpler != b)
    return network_and(w, a, simpler);
  const literal *inner = network_args(w, b >> 1);
  if (w->gates[b >> 1].kind == GATE_AND && (inner[0] == a || inner[1] == a))
    return b & 1 ? network_and(w, a, inner[inner[0] == a] ^ 1) : b;
  return network_share(w, (gate){GATE_AND, .count = 2}, (literal[]){a, b});
}

literal network_xor(network *w, literal a, literal b) {
  if (a > b)
    return network_xor(w, b, a);
  if (a <= LITERAL_ONE || a >> 1 == b >> 1)
    return a ^ b;
  return network_share(w, (gate){GATE_XOR, .count = 2}, (literal[]){a & ~1U, b & ~1U}) ^
         ((a ^ b) & 1);
}

literal network_mux(network *w, literal select, literal a, literal b) {
  if (select & 1)
    return network_mux(w, select ^ 1, b, a);
  if (select == LITERAL_ZERO)
    return b;
  a = assuming(w, a, select);
  b = assuming(w, b, select ^ 1);
  if (a >> 1 == b >> 1)
    return a == b ? a : network_xor(w, select, b);
  if (a <= LITERAL_ONE)
    return network_and(w, select ^ 1, b ^ a) ^ a;
  if (b <= LITERAL_ONE)
    return network_and(w, select, a ^ b) ^ b;
  literal flip = b & 1;
  return network_share(w, (gate){GATE_MUX, .count = 3}, (literal[]){select, a ^ flip, b ^ flip}) ^
         flip;
}

uint32_t *network_count_reads(const network *w, arena *a) {
  uint32_t *reads = arena_new(a, uint32_t, array_count(w->gates));
  array_each (g, w->gates)
    for (uint32_t i = 0; i < g->reads; i++)
      reads[w->args[g->first + i] >> 1]++;
  return reads;
}

uint32_t *network_match_flops(const network *w, arena *a) {
  struct {
    uint32_t key, value;
  } *flops = NULL;
  uint32_t *flop_of = arena_new(a, uint32_t, array_count(w->gates));
  array_each (g, w->gates)
    if (g->kind == GATE_FLOP)
      hmput(flops, g->index, (uint32_t)(g - w->gates));
  array_each (g, w->gates)
    flop_of[g - w->gates] = g->kind == GATE_UPDATE ? hmget(flops, g->index) : 0;
  hmfree(flops);
  return flop_of;
}

static bool *find_needed(const network *w, arena *a) {
  bool *needed = arena_new(a, bool, array_count(w->gates));
  uint32_t *stack = NULL;
  for (uint32_t id = 0; id < array_count(w->gates); id++)
    if (w->gates[id].is_sink)
      arrput(stack, id);
  while (array_count(stack)) {
    uint32_t id = arrpop(stack);
    for (uint32_t i = 0; !needed[id] && i < w->gates[id].reads; i++)
      arrput(stack, network_args(w, id)[i] >> 1);
    needed[id] = true;
  }
  arrfree(stack);
  needed[0] = false;
  return needed;
}

void network_sweep(network *w) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  const bool *needed = find_needed(w, &scratch);
  literal *moved = arena_new(&scratch, literal, count);
  uint32_t *visited = arena_new(&scratch, uint32_t, count); /* how many of its arguments */
  uint32_t *stack = NULL;
  network swept = network_create();
  for (uint32_t sink = 0; sink < count; sink++) {
    if (w->gates[sink].is_sink)
      arrput(stack, sink);
    while (array_count(stack)) {
      uint32_t id = arrlast(stack);
      if (moved[id] || !needed[id]) {
        (void)arrpop(stack);
      } else if (visited[id] < w->gates[id].count) {
        arrput(stack, network_args(w, id)[visited[id]++] >> 1);
      } else {
        assert(w->gates[id].kind != GATE_GIVEN); /* it came with its word task */
        moved[id] = network_copy(&swept, w, id, moved);
        bool is_task = w->gates[id].kind == GATE_WORD_TASK;
        while (is_task && ++id < count && w->gates[id].kind == GATE_GIVEN)
          moved[id] = needed[id] ? network_copy(&swept, w, id, moved) : LITERAL_ZERO;
      }
    }
  }
  arrfree(stack);
  arena_free(&scratch);
  network_destroy(w);
  *w = swept;
}
