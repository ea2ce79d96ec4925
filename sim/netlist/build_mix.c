#include "sim/netlist/build_mix.h"

#include "sim/netlist/build.h"
#include "sim/netlist/mix.h"

static node_id with_word(netlist *n, op_code op, node_id x, uint32_t word) {
  return netlist_add_binary(n, op, x, netlist_add_const(n, 32, word));
}

static node_id fold_down(netlist *n, node_id x, uint32_t shift) {
  return netlist_add_binary(n, OP_XOR, x, with_word(n, OP_SHR, x, shift));
}

node_id netlist_add_mix(netlist *n, node_id x) {
  x = with_word(n, OP_MUL, fold_down(n, x, 16), MIX_FIRST);
  x = with_word(n, OP_MUL, fold_down(n, x, 15), MIX_SECOND);
  return fold_down(n, x, 16);
}

static node_id half(netlist *n, node_id x, uint32_t which) {
  return netlist_add_slice(n, netlist_add_resize(n, x, 64, false), 32 * which, 32);
}

node_id netlist_add_draw(netlist *n, node_id seed, uint32_t site, node_id count) {
  node_id first = netlist_add_mix(n, with_word(n, OP_ADD, half(n, seed, 0), MIX_GOLDEN));
  node_id second = netlist_add_mix(n, netlist_add_binary(n, OP_XOR, first, half(n, seed, 1)));
  node_id x = with_word(n, OP_MUL, half(n, count, 0), MIX_GOLDEN);
  x = netlist_add_mix(n, netlist_add_binary(n, OP_ADD, x, with_word(n, OP_XOR, first, site)));
  node_id key = netlist_add_binary(n, OP_ADD, second, half(n, count, 1));
  return netlist_add_mix(n, with_word(n, OP_ADD, netlist_add_binary(n, OP_ADD, x, key), site));
}

void netlist_add_signature(netlist *n, node_id signature[2], node_id limb) {
  node_id x = with_word(n, OP_MUL, netlist_add_binary(n, OP_XOR, signature[0], limb), MIX_FIRST);
  signature[0] = fold_down(n, with_word(n, OP_ADD, x, MIX_GOLDEN), 15);
  node_id scaled = with_word(n, OP_MUL, signature[1], MIX_SECOND);
  signature[1] = netlist_add_binary(n, OP_ADD, scaled, signature[0]);
}
