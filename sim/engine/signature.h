/* A lane's final signature. Results that users store depend on it, so it may not change. This
 * header also compiles as C++, for Verilator's model. */
#ifndef TARO_ENGINE_SIGNATURE_H
#define TARO_ENGINE_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

/* The hash of no text. */
#define SIGNATURE_NO_TEXT UINT64_C(0xcbf29ce484222325)

/* Takes more printed text into its hash: 64-bit FNV-1a. A failure's message is not text. */
static inline uint64_t signature_text(uint64_t hash, const char *text, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
  return hash;
}

/* One step of SplitMix64, a permutation of the 64-bit words. */
static inline uint64_t signature_stir(uint64_t x) {
  x += UINT64_C(0x9e3779b97f4a7c15);
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

/* `outputs` are the two words of mix_signature. `verdict` is 0 for limit, 1 for pass and 2 for
 * fail, as in taro_verdict. */
static inline uint64_t signature_final(const uint32_t outputs[2], uint64_t text_hash,
                                       uint32_t verdict, uint64_t cycles) {
  uint64_t hash = signature_stir((uint64_t)outputs[1] << 32 | outputs[0]);
  hash = signature_stir(hash ^ text_hash);
  hash = signature_stir(hash ^ verdict);
  return signature_stir(hash ^ cycles);
}

#endif
