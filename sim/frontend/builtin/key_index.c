/* Combinational logic may read an element, so a search cannot loop. Instead it probes each of a few
 * hash tables once, and a key lives in the first where it found room. Each table takes only what
 * overflows those before it: of 2^24 keys, fewer than one on average reaches the last. */
#include "sim/frontend/builtin/key_index.h"

#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"

/* The bits of each table's addresses. The first are small, so that a few keys touch few pages. */
static const uint32_t table_widths[] = {13, 16, 19, 23, 30, 30, 30};

enum {
  DIGEST_WIDTH = 128,
  TABLES = sizeof table_widths / sizeof *table_widths,
  NEAR_TABLES = DIGEST_WIDTH / 32, /* these keep neighbouring keys together */
  NEAR_BITS = 8,                   /* keys that differ only in these are neighbours */
};

const key_index *key_index_create(lowering *l, variable *owner, uint32_t key_width,
                                  bool reuses_ids) {
  uint64_t depth = UINT64_C(1) << 32;
  key_index *index = arena_new(&l->arena, key_index, 1);
  index->tables = variable_add_memory(l, owner, "$tables", 32, depth);
  index->keys = variable_add_memory(l, owner, "$long_keys", key_width, depth);
  index->homes = reuses_ids ? variable_add_memory(l, owner, "$homes", 32, depth) : NO_INDEX;
  index->digests = key_width > DIGEST_WIDTH
                       ? variable_add_memory(l, owner, "$digests", DIGEST_WIDTH, depth)
                       : NO_INDEX;
  return index;
}

/* A hash of DIGEST_WIDTH bits, each of which depends on every bit of the value. No result that
 * users store depends on it. It starts from the top, where the zeros of a short string fold away.
 */
static node_id digest_value(lowering *l, node_id value) {
  /* Twice round the words carries a change in the last of them to all the others. */
  enum { WORDS = DIGEST_WIDTH / 32, ROUNDS = 2 * WORDS };
  uint32_t blocks = (bits(l, value) + DIGEST_WIDTH - 1) / DIGEST_WIDTH;
  value = resize(l, value, blocks * DIGEST_WIDTH);
  node_id words[WORDS];
  for (uint32_t i = 0; i < WORDS; i++)
    words[i] = number(l, 32, 0);
  while (blocks-- > 0) {
    for (uint32_t i = 0; i < WORDS; i++)
      words[i] = apply(l, OP_XOR, words[i], slice(l, value, blocks * DIGEST_WIDTH + 32 * i, 32));
    for (uint32_t i = 0; i < ROUNDS; i++) {
      uint32_t salt = (i + 1) * MIX_GOLDEN;
      node_id mixed = netlist_add_mix(l->draft, apply_number(l, OP_ADD, words[i % WORDS], salt));
      words[(i + 1) % WORDS] = apply(l, OP_ADD, words[(i + 1) % WORDS], mixed);
    }
  }
  return join_all(l, words, WORDS);
}

/* `high` is the digest of all but a key's NEAR_BITS, which are `low`. */
static node_id hash_for_table(lowering *l, uint32_t table, node_id high, node_id low) {
  uint32_t word = table % NEAR_TABLES;
  node_id near = apply(l, OP_ADD, slice(l, high, 32 * word, 32), resize(l, low, 32));
  if (table < NEAR_TABLES)
    return near;
  return apply(l, OP_ADD, netlist_add_mix(l->draft, near), slice(l, high, 32 * (word + 1), 32));
}

key_search key_index_search(lowering *l, const key_index *index, node_id key) {
  node_id low = slice(l, key, 0, NEAR_BITS);
  node_id high = digest_value(
      l, join(l, slice(l, key, NEAR_BITS, bits(l, key) - NEAR_BITS), number(l, NEAR_BITS, 0)));
  bool digested = index->digests != NO_INDEX;
  key_search s = {.id = number(l, 32, 0),
                  .vacancy = number(l, 32, 0),
                  .has_room = l->zero,
                  .key = key,
                  .digest = digested ? apply(l, OP_XOR, high, resize(l, low, DIGEST_WIDTH)) : key};
  /* From the last table, so that the first vacancy wins and each table starts at a multiple of its
   * size. */
  uint64_t start = 0;
  for (uint32_t table = TABLES; table-- > 0; start += UINT64_C(1) << table_widths[table]) {
    uint32_t width = table_widths[table];
    node_id address = join(l, number(l, 32 - width, start >> width),
                           resize(l, hash_for_table(l, table, high, low), width));
    node_id id = read_word(l, index->tables, address);
    node_id holder = read_word(l, digested ? index->digests : index->keys, id);
    node_id used = any(l, id);
    s.id = choose(l, both(l, used, apply(l, OP_EQ, holder, s.digest)), id, s.id);
    s.vacancy = choose(l, used, s.vacancy, address);
    s.has_room = either(l, s.has_room, invert(l, used));
  }
  if (digested) {
    /* Of two keys with one digest, the second is not found and cannot be added. */
    node_id other = both(l, any(l, s.id), differs(l, read_word(l, index->keys, s.id), key));
    s.id = choose(l, other, number(l, 32, 0), s.id);
    s.has_room = both(l, s.has_room, invert(l, other));
  }
  return s;
}

void key_index_assign(lowering *l, const key_index *index, node_id condition,
                      const key_search *search, node_id id) {
  if (index->homes != NO_INDEX) {
    node_id home = read_word(l, index->homes, id);
    node_id evicts = both(l, condition, apply(l, OP_EQ, read_word(l, index->tables, home), id));
    put_word_if(l, evicts, index->tables, home, number(l, 32, 0));
    put_word_if(l, condition, index->homes, id, search->vacancy);
  }
  put_word_if(l, condition, index->tables, search->vacancy, id);
  put_word_if(l, condition, index->keys, id, search->key);
  if (index->digests != NO_INDEX)
    put_word_if(l, condition, index->digests, id, search->digest);
}
