/* Spreads a network over several blocks. Each block takes some of the sinks, and all the gates that
 * those need, so the blocks repeat the logic that they share and meet only between two steps.
 *
 * Consecutive sinks form a *chunk*. Gates that the same chunks need form a *zone*. Chunks then
 * move from block to block for as long as that evens out and lessens the work. */
#include "sim/partition/sliced/tiling.h"

enum { CHUNKS = 256, MOST_ROUNDS = 8 };

/* In loads and stores of shared memory. */
enum { CELL_WEIGHT = 6, TASK_ROW_WEIGHT = 50 };

typedef struct {
  uint64_t words[CHUNKS / 64];
} chunk_set;

typedef struct {
  chunk_set key;
  uint64_t weight;
  uint32_t blocks;            /* a bit for each that has some of the chunks */
  uint16_t held[MOST_BLOCKS]; /* how many */
} zone;

typedef struct {
  const network *from;
  uint32_t count, blocks;
  chunk_set *needs; /* of each gate: the chunks that need it */
  zone *zones;      /* an stb_ds map */
  uint32_t *zones_of[CHUNKS];
  uint8_t block_of[CHUNKS];
  double loads[MOST_BLOCKS];
} spreader;

static bool is_write(const gate *g) {
  return g->kind == GATE_WORD_TASK && g->is_sink;
}

static bool has_chunk(const chunk_set *set, uint32_t chunk) {
  return set->words[chunk / 64] >> chunk % 64 & 1;
}

/* Writes that must keep their order share a chunk. Every block makes the check. */
static void find_needs(spreader *s) {
  const network *w = s->from;
  uint32_t sinks = 1, seen = 0;
  array_each (g, w->gates)
    sinks += g->is_sink;
  for (uint32_t id = 1; id < s->count; id++) {
    const gate *g = &w->gates[id];
    if (!g->is_sink)
      continue;
    uint32_t chunk = (uint32_t)((uint64_t)seen++ * CHUNKS / sinks);
    s->needs[id].words[chunk / 64] = UINT64_C(1) << chunk % 64;
    if (g->kind == GATE_CHECK)
      memset(&s->needs[id], 0xff, sizeof *s->needs);
    for (uint32_t i = g->reads; i < g->count; i++)
      if (is_write(&w->gates[network_args(w, id)[i] >> 1]))
        s->needs[id] = s->needs[network_args(w, id)[i] >> 1];
  }
  for (uint32_t id = s->count; id-- > 1;)
    for (uint32_t i = 0; i < w->gates[id].reads; i++)
      for (uint32_t k = 0; k < CHUNKS / 64; k++)
        s->needs[network_args(w, id)[i] >> 1].words[k] |= s->needs[id].words[k];
}

static uint32_t weight_of(const gate *g) {
  bool has_cell = g->kind == GATE_FLOP || g->kind == GATE_UPDATE;
  return g->kind == GATE_WORD_TASK ? TASK_ROW_WEIGHT * g->rows
                                   : g->reads + 1 + CELL_WEIGHT * has_cell;
}

static void move_chunk(spreader *s, uint32_t chunk, uint32_t block, int change) {
  s->block_of[chunk] = (uint8_t)block;
  array_each (index, s->zones_of[chunk]) {
    zone *z = &s->zones[*index];
    z->held[block] += change;
    if (z->held[block] == (change > 0)) {
      z->blocks ^= 1U << block;
      s->loads[block] += change * (double)z->weight;
    }
  }
}

static void find_zones(spreader *s) {
  for (uint32_t id = 1; id < s->count; id++) {
    if (hmgeti(s->zones, s->needs[id]) < 0)
      hmputs(s->zones, ((zone){.key = s->needs[id]}));
    hmgetp(s->zones, s->needs[id])->weight += weight_of(&s->from->gates[id]);
  }
  for (uint32_t chunk = 0; chunk < CHUNKS; chunk++) {
    for (uint32_t i = 0; i < hmlenu(s->zones); i++)
      if (has_chunk(&s->zones[i].key, chunk))
        arrput(s->zones_of[chunk], i);
    move_chunk(s, chunk, chunk * s->blocks / CHUNKS, 1);
  }
}

/* The sum of these is least if the loads are both even and small. */
static double burden(double load) {
  return load * load * load * load;
}

/* Returns whether the chunk has moved. */
static bool improve(spreader *s, uint32_t chunk) {
  uint32_t own = s->block_of[chunk], best = own;
  uint32_t all = UINT32_MAX >> (32 - s->blocks);
  double added[MOST_BLOCKS] = {0};
  move_chunk(s, chunk, own, -1);
  array_each (index, s->zones_of[chunk])
    for (uint32_t lacking = all & ~s->zones[*index].blocks; lacking; lacking &= lacking - 1)
      added[__builtin_ctz(lacking)] += (double)s->zones[*index].weight;
  for (uint32_t block = 0; block < s->blocks; block++)
    added[block] = burden(s->loads[block] + added[block]) - burden(s->loads[block]);
  for (uint32_t block = 0; block < s->blocks; block++)
    best = added[block] < added[best] ? block : best;
  move_chunk(s, chunk, best, 1);
  return best != own;
}

static uint32_t blocks_of(spreader *s, uint32_t id) {
  return hmgetp(s->zones, s->needs[id])->blocks;
}

/* A write is *late* if another block makes a read that must come before it. Lists those reads. */
static bool *find_late_writes(spreader *s, literal **contested, arena *a) {
  const network *w = s->from;
  bool *is_late = arena_new(a, bool, s->count);
  for (uint32_t id = 1; id < s->count; id++)
    for (uint32_t i = w->gates[id].reads; is_write(&w->gates[id]) && i < w->gates[id].count; i++) {
      literal before = network_args(w, id)[i];
      bool is_foreign = w->gates[before >> 1].kind == GATE_WORD_TASK &&
                        blocks_of(s, before >> 1) != blocks_of(s, id);
      is_late[id] |= is_foreign || is_late[before >> 1];
      if (is_foreign)
        arrput(*contested, before);
    }
  return is_late;
}

static literal add_flag(network *to, uint32_t flag, const literal *waits, uint32_t count) {
  literal made =
      network_add(to, (gate){GATE_RAISE, .is_sink = true, .index = flag, .count = 1, .reads = 1},
                  &(literal){LITERAL_ONE});
  for (uint32_t i = 0; i < count; i++)
    arrput(to->args, waits[i]);
  arrlast(to->gates).count += count;
  return made;
}

/* The late writes come last, after the block has made its reads and heard of the others'. */
static network take_share(spreader *s, uint32_t block, const bool *is_late,
                          const literal *contested, literal *moved) {
  const network *w = s->from;
  network to = network_create();
  uint32_t *late = NULL;
  for (uint32_t id = 1; id < s->count; id++) {
    bool is_own = !w->gates[id].is_sink || blocks_of(s, id) >> block & 1;
    moved[id] = 2 * id;
    network_copy(&to, w, id, moved);
    arrlast(to.gates).is_sink &= is_own && !is_late[id];
    if (is_own && is_late[id])
      arrput(late, id);
  }
  literal go = contested ? add_flag(&to, FLAG_HAS_READ, contested, array_count(contested)) : 0;
  go = late ? add_flag(&to, FLAG_AWAITS_READS, &go, 1) : 0;
  array_each (id, late) {
    moved[*id] = network_copy(&to, w, *id, moved);
    arrput(to.args, go);
    arrlast(to.gates).count++;
  }
  arrfree(late);
  network_sweep(&to);
  return to;
}

void partition_spread(const network *w, uint32_t blocks, network *shares) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  spreader s = {w, count, blocks, .needs = arena_new(&scratch, chunk_set, count)};
  find_needs(&s);
  find_zones(&s);
  for (uint32_t round = 0, moves = 1; moves && round < MOST_ROUNDS; round++) {
    moves = 0;
    for (uint32_t chunk = 0; chunk < CHUNKS; chunk++)
      moves += improve(&s, chunk);
  }
  literal *contested = NULL, *moved = arena_new(&scratch, literal, count);
  const bool *is_late = find_late_writes(&s, &contested, &scratch);
  for (uint32_t id = 1; contested && id < count; id++)
    if (w->gates[id].kind == GATE_CHECK) /* a block that gives up has no part in the writes */
      arrput(contested, 2 * id);
  for (uint32_t block = 0; block < blocks; block++)
    shares[block] = take_share(&s, block, is_late, contested, moved);
  for (uint32_t chunk = 0; chunk < CHUNKS; chunk++)
    arrfree(s.zones_of[chunk]);
  arrfree(contested);
  hmfree(s.zones);
  arena_free(&scratch);
}
