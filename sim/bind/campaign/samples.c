/* A sample of at most 64 bits is those bits. A larger one is a sum of products. In sliced form a
 * product costs far more than gates do, so thousands of bits may first be folded by XOR. */
#include "sim/bind/campaign/passes.h"
#include "sim/netlist/mix.h"

enum { FOLDS = 5 };
enum { GROUP_LIMBS = 12 }; /* in sliced form, each group is a word task beside the others */

/* Splits wide values, and puts narrow ones side by side. */
static node_id *gather_limbs(netlist *n, const node_id *values) {
  node_id *limbs = NULL, rest = NO_NODE;
  array_each (value, values) {
    for (uint32_t at = 0, width = netlist_width(n, *value), size; at < width; at += size) {
      bool is_whole = width - at >= 32;
      size = is_whole ? 32 : min_u32(width - at, 32 - (rest ? netlist_width(n, rest) : 0));
      node_id part = netlist_add_slice(n, *value, at, size);
      if (!is_whole)
        part = rest = rest ? netlist_add_concat(n, part, rest) : part;
      if (netlist_width(n, part) < 32)
        continue;
      arrput(limbs, part);
      rest = is_whole ? rest : NO_NODE;
    }
  }
  if (rest)
    arrput(limbs, rest);
  return limbs;
}

/* The sums of the low and of the high halves of each limb's product with a key of its own. */
static node_id hash_group(netlist *n, const node_id *limbs, uint32_t first) {
  static const op_code products[] = {OP_MUL, OP_MULHI};
  node_id none = netlist_add_const(n, 32, 0), halves[2] = {none, none};
  for (uint32_t i = first; i < min_u32(first + GROUP_LIMBS, array_count(limbs)); i++) {
    node_id limb = netlist_add_resize(n, limbs[i], 32, false);
    node_id key = netlist_add_const(n, 32, mix_word(MIX_GOLDEN * (i + 1)) | 0x80000001);
    for (int half = 0; half < 2; half++)
      halves[half] = netlist_add_binary(n, OP_ADD, halves[half],
                                        netlist_add_binary(n, products[half], limb, key));
  }
  return netlist_add_concat(n, halves[1], halves[0]);
}

/* Each fold is the XOR of all limbs, each rotated within 64 bits by an amount of its own. So it
 * hides a given difference with a chance of at most 1 in 64. */
static void add_fold(netlist *n, const node_id *limbs, uint32_t fold, node_id **folded) {
  node_id none = netlist_add_const(n, 32, 0), halves[2] = {none, none}, sums[64] = {0};
  for (uint32_t i = 0; i < array_count(limbs); i++) {
    node_id *sum = &sums[mix_word(MIX_GOLDEN * (FOLDS * i + fold + 1)) >> 26];
    *sum = netlist_add_binary(n, OP_XOR, *sum ?: none, netlist_add_resize(n, limbs[i], 32, false));
  }
  for (uint32_t by = 0; by < 64; by++)
    for (uint32_t half = 0; sums[by] && half < 2; half++) {
      bool is_own = half == by / 32;
      node_id amount = netlist_add_const(n, 32, is_own ? by % 32 : 32 - by % 32);
      node_id part = netlist_add_binary(n, is_own ? OP_SHL : OP_SHR, sums[by], amount);
      halves[half] = netlist_add_binary(n, OP_XOR, halves[half], part);
    }
  arrput(*folded, halves[0]);
  arrput(*folded, halves[1]);
}

node_id samples_add(netlist *n, const node_id *values, bool may_fold) {
  node_id *limbs = gather_limbs(n, values), sample = netlist_add_const(n, 64, 0);
  if (may_fold && array_count(limbs) > GROUP_LIMBS) {
    node_id *folded = NULL;
    for (uint32_t fold = 0; fold < FOLDS; fold++)
      add_fold(n, limbs, fold, &folded);
    arrfree(limbs);
    limbs = folded;
  }
  uint32_t count = array_count(limbs);
  for (uint32_t i = 0; count <= 2 && i < count; i++)
    sample = netlist_add_insert(n, sample, 32 * i, limbs[i]);
  for (uint32_t i = 0; count > 2 && i < count; i += GROUP_LIMBS)
    sample = netlist_add_binary(n, OP_XOR, sample, hash_group(n, limbs, i));
  arrfree(limbs);
  return sample;
}
