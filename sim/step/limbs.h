/* Wide arithmetic as logic on 32-bit limbs. */
#ifndef TARO_STEP_LIMBS_H
#define TARO_STEP_LIMBS_H

#include "sim/netlist/netlist.h"

/* A value of any width. Every limb is 32 bits wide but the last, which has the rest. */
typedef struct {
  uint32_t width;
  node_id *limbs;
} wide;

typedef struct {
  netlist *logic;
  arena arena; /* holds the arrays of limbs */
} limb_builder;

static inline uint32_t limb_width(uint32_t width, uint32_t limb) {
  return width - 32 * limb < 32 ? width - 32 * limb : 32;
}

/* The caller fills the limbs. */
wide limbs_new(limb_builder *b, uint32_t width);

/* At most 32 bits of `a` from `lsb` up; those past its top are zero. */
node_id limbs_bits(limb_builder *b, wide a, uint32_t lsb, uint32_t width);

/* One bit: whether any bit of `a` from `lsb` up is set. */
node_id limbs_any(limb_builder *b, wide a, uint32_t lsb);

/* A chain of concatenations of whole limbs, as step_split describes. */
node_id limbs_list(limb_builder *b, wide a);

/* `x`, which is neither a leaf nor a read, on these arguments. */
wide limbs_operate(limb_builder *b, const node *x, const wide args[3]);

#endif
