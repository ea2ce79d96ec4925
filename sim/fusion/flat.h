/* A flat program: a step in the form that the CPU back end interprets until a kernel is compiled.
 *
 * It works on one lane's 32-bit *slots*. State i is in slot i. The others hold constants, and
 * values in flight, which have zeros above their width. A variant's code is a list of *runs*:
 *
 *   FLAT_AND, 3,   7, 0, 1,   8, 2, 3,   7, 7, 8
 *
 * is one run of three instructions, the last of which is `slot 7 = slot 7 & slot 8`. So there is
 * one dispatch for many operations. */
#ifndef TARO_FUSION_FLAT_H
#define TARO_FUSION_FLAT_H

#include "sim/partition/plan.h"

/* X(NAME, arguments, how many of those are slots, value). An instruction is the result's slot and
 * then the arguments: the slots a, b and c, or in their places the numbers A, B and C. */
#define FLAT_OPERATORS(X)                                                                          \
  X(MOVE, 1, 1, a)                                                                                 \
  X(AND, 2, 2, (a & b))                                                                            \
  X(AND_NOT, 2, 2, (a & ~b))                                                                       \
  X(OR, 2, 2, a | b)                                                                               \
  X(XOR, 2, 2, a ^ b)                                                                              \
  X(MUX, 3, 3, c ^ ((b ^ c) & -a))                                                                 \
  X(SLICE, 3, 1, (a >> B & C))                                                                     \
  X(CONCAT, 3, 2, a << C | b)                                                                      \
  X(SEXT, 3, 1, (uint32_t)((int32_t)(a << B) >> B) & C)                                            \
  X(EQ, 2, 2, a == b)                                                                              \
  X(LTU, 2, 2, a < b)                                                                              \
  X(LTS, 3, 2, (int32_t)(a << C) < (int32_t)(b << C))                                              \
  X(ADD, 3, 2, (a + b) & C)                                                                        \
  X(SUB, 3, 2, (a - b) & C)                                                                        \
  X(MUL, 3, 2, (a * b) & C)                                                                        \
  X(MULHI, 2, 2, MULHI(a, b))                                                                      \
  X(DIVU, 2, 2, b ? a / b : 0)                                                                     \
  X(MODU, 2, 2, b ? a % b : 0)                                                                     \
  X(POW, 3, 2, POW(a, b) & C)                                                                      \
  X(SHL, 3, 2, b < 32 ? a << b & C : 0)                                                            \
  X(SHR, 2, 2, b < 32 ? a >> b : 0)                                                                \
  X(SAR, 3, 2, (uint32_t)((int32_t)a >> (b < 32 ? b : 31)) & C)                                    \
  X(POPCOUNT, 2, 1, (uint32_t)__builtin_popcount(a) & B)                                           \
  /* An address that no one needs may come from a run that was skipped, so reads check it. */      \
  X(READ, 3, 1, a < C ? LOAD(p, (size_t)B + a) : 0)                                                \
  X(READ_SHARED, 3, 1, a < C ? p.window->shared[(size_t)B + a] : 0)                                \
  X(READ_STIMULUS, 1, 1, read_stimulus(p, a))                                                      \
  X(READ_PAGED, 3, 2, kernel_read_paged(p.window, p.lane, C >> 2, C & 3, a, b))                    \
  /* A wide operation has slots of its own from B on: see flat_wide_slots. C has the limbs of its  \
   * two arguments, in 16 bits each. The values that these pass on only keep them in order. */     \
  X(WIDE_PUT, 3, 2, slots[C] = b)                                                                  \
  X(WIDE_MUL, 3, 1, run_wide(OP_MUL, slots + B, C))                                                \
  X(WIDE_DIVU, 3, 1, run_wide(OP_DIVU, slots + B, C))                                              \
  X(WIDE_MODU, 3, 1, run_wide(OP_MODU, slots + B, C))                                              \
  X(WIDE_POW, 3, 1, run_wide(OP_POW, slots + B, C))                                                \
  X(WIDE_GET, 2, 1, slots[B])

typedef enum {
#define X(name, arguments, slots, value) FLAT_##name,
  FLAT_OPERATORS(X)
#undef X
  /* These make no value. Their instructions are: */
  FLAT_WRITE,        /* the memory's first row; the slots of the address, the data and the mask */
  FLAT_WRITE_PAGED,  /* as C of FLAT_READ_PAGED; the slots of two address limbs, data and mask */
  FLAT_WRITE_TRACE,  /* a number, the slot that is added to it for the row, the data's slot */
  FLAT_WRITE_RECORD, /* likewise */
  FLAT_SKIP,         /* one slot. If that is 0, the run's count is of words to skip after it */
  FLAT_END,
} flat_op;

/* Where a wide operation's own slots hold what, counted from their first. */
typedef struct {
  uint32_t a, b, result, scratch, size;
} flat_wide;

static inline flat_wide flat_wide_slots(uint32_t limbs, uint32_t b_limbs) {
  return (flat_wide){0, limbs, limbs + b_limbs, 2 * limbs + b_limbs, 4 * limbs + b_limbs};
}

/* The arrays are stb_ds arrays. */
typedef struct {
  uint32_t *code;
  uint32_t *slots;                /* what they start with */
  uint32_t starts[MOST_VARIANTS]; /* of each variant's code */
  uint32_t wanted_count;          /* see step_wanted_count */
  uint32_t wants[MOST_VARIANTS];  /* this and the next four are states */
  uint32_t live, done, recorded, window;
  uint32_t operations; /* of the busiest variant */
  uint32_t causes;     /* the state of ROLE_CAUSES; NO_INDEX unless it is scheduled by trigger */
  bool has_sample;     /* see VARIANT_SAMPLE */
} flat_program;

/* For the plan's layout of a lane, in either form. */
flat_program flat_encode(const plan *p);
void flat_free(flat_program *program);

#endif
