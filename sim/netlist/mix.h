/* Random draws and the running signature. Results that users store depend on both, so neither may
 * change. This header also compiles as C++, for Verilator's model. */
#ifndef TARO_NETLIST_MIX_H
#define TARO_NETLIST_MIX_H

#include <stdint.h>

#define MIX_FIRST 0x7feb352dU
#define MIX_SECOND 0x846ca68bU
#define MIX_GOLDEN 0x9e3779b9U

/* A permutation of the 32-bit words: Chris Wellons's "lowbias32". */
static inline uint32_t mix_word(uint32_t x) {
  x = (x ^ x >> 16) * MIX_FIRST;
  x = (x ^ x >> 15) * MIX_SECOND;
  return x ^ x >> 16;
}

/* The site of one limb of an input, or of a call that draws, from its name. */
static inline uint32_t mix_site(const char *name, uint32_t limb) {
  uint32_t site = limb;
  for (; *name; name++)
    site = mix_word(site + MIX_GOLDEN) ^ (uint8_t)*name;
  return mix_word(site);
}

/* Draw number `count` at `site`. An input's count is the cycle, from 0. */
static inline uint32_t mix_draw(uint64_t seed, uint32_t site, uint64_t count) {
  uint32_t first = mix_word((uint32_t)seed + MIX_GOLDEN);
  uint32_t second = mix_word(first ^ (uint32_t)(seed >> 32));
  uint32_t x = mix_word((uint32_t)count * MIX_GOLDEN + (first ^ site));
  return mix_word(x + (second + site) + (uint32_t)(count >> 32));
}

/* What --init random gives to a limb of a state or a memory. Limbs count on from word to word. No
 * input's cycle reaches these draws. */
#define MIX_FIRST_POWER_UP (UINT64_C(1) << 62)
static inline uint32_t mix_power_up(uint64_t seed, uint32_t site, uint64_t limb) {
  return mix_draw(seed, site, MIX_FIRST_POWER_UP + limb);
}

/* Both words start at zero. After each cycle they take each limb of each output, in order. */
static inline void mix_signature(uint32_t signature[2], uint32_t limb) {
  uint32_t x = (signature[0] ^ limb) * MIX_FIRST + MIX_GOLDEN;
  signature[0] = x ^ x >> 15;
  signature[1] = signature[1] * MIX_SECOND + signature[0];
}

#endif
