#include "sim/frontend/builtin/digest.h"

#include "sim/netlist/mix.h"

/* Twice round the words carries a change in the last of them to all the others. */
enum { WORDS = DIGEST_WIDTH / 32, ROUNDS = 2 * WORDS };

static node_id fold_down(lowering *l, node_id x, uint32_t shift) {
  return apply(l, OP_XOR, x, apply_number(l, OP_SHR, x, shift));
}

node_id digest_word(lowering *l, node_id word) {
  word = apply_number(l, OP_MUL, fold_down(l, word, 16), MIX_FIRST);
  word = apply_number(l, OP_MUL, fold_down(l, word, 15), MIX_SECOND);
  return fold_down(l, word, 16);
}

/* It starts from the top, where the zeros of a short string fold away. */
node_id digest_value(lowering *l, node_id value) {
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
      node_id mixed = digest_word(l, apply_number(l, OP_ADD, words[i % WORDS], salt));
      words[(i + 1) % WORDS] = apply(l, OP_ADD, words[(i + 1) % WORDS], mixed);
    }
  }
  return join_all(l, words, WORDS);
}
