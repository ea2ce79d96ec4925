/* Patterns: small trees of LUTs that are evaluated as one gate.
 *
 * A gate's time goes into loading its arguments and storing its result. A LUT that only one other
 * reads can stay in a register. Gates of one pattern fill a row together, so only the design's most
 * frequent trees become patterns. */
#ifndef TARO_SLICE_PATTERN_H
#define TARO_SLICE_PATTERN_H

#include "sim/slice/network.h"

enum { MOST_LEAVES = 7, MOST_PATTERNS = 120, PATTERN_COPY = 0 };

/* The gate's arguments are loaded into registers 0 and up. Each LUT puts its result in the least of
 * its own registers, and the last does so in register 0. */
typedef struct {
  uint8_t lut;
  uint8_t registers[3];
} pattern_lut;

typedef struct {
  uint8_t leaves, count;
  pattern_lut luts[MOST_LEAVES];
} pattern;

static inline uint8_t pattern_result(pattern_lut t) {
  uint8_t least = t.registers[0] < t.registers[1] ? t.registers[0] : t.registers[1];
  return t.registers[2] < least ? t.registers[2] : least;
}

/* The truth table of its result, given those of its leaves. It overwrites `registers`. */
static inline uint8_t pattern_apply(const pattern *p, uint8_t registers[MOST_LEAVES]) {
  for (const pattern_lut *t = p->luts; t < p->luts + p->count; t++)
    registers[pattern_result(*t)] = lut_compose(
        t->lut, registers[t->registers[0]], registers[t->registers[1]], registers[t->registers[2]]);
  return registers[0];
}

/* Replaces mapped networks by ones in which a gate's `lut` is an index into the stb_ds array that
 * it returns. A tree becomes a pattern if networks[busiest] has `least` of them. */
pattern *pattern_group(network *networks, uint32_t count, uint32_t busiest, uint32_t least);

/* The leaves with which one pattern, the host, gives the result of another, the guest. Each is a
 * constant literal, or DISGUISE_LEAF plus the number of one of the guest's. */
enum { DISGUISE_LEAF = LITERAL_ONE + 1 };
typedef struct {
  bool exists;
  uint8_t leaves[MOST_LEAVES];
} disguise;

/* An stb_ds array: for each host, one for each guest. */
disguise *pattern_find_disguises(const pattern *patterns);

#endif
