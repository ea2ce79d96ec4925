/* A puzzle as gates of one bit, each of them a multiplexer. */
#ifndef TARO_SOLVE_BITS_CIRCUIT_H
#define TARO_SOLVE_BITS_CIRCUIT_H

#include "sim/solve/bits/triples.h"
#include "sim/solve/puzzle.h"

typedef struct {
  /* The nodes from 1 to `input_count` are the leaves' bits, in order. Any other has the bit_ref of
   * an earlier one as its test. */
  triple_table gates;
  uint32_t input_count;
  uint32_t *firsts; /* of each node of the puzzle, in `bits` */
  bit_ref *bits;
  int64_t effort; /* that is left. Below zero, the gates mean nothing */
} circuit;

/* Returns false if the puzzle has a read, or needs more than about so many gates. The circuit must
 * be destroyed either way. */
bool circuit_build(circuit *c, const puzzle *z, int64_t effort);
void circuit_destroy(circuit *c);

/* From the lowest. */
static inline const bit_ref *circuit_bits(const circuit *c, node_id id) {
  return c->bits + c->firsts[id];
}

static inline bool circuit_is_input(const circuit *c, bit_ref bit) {
  return bit > BIT_ONE && bit >> 1 <= c->input_count;
}

/* `values` has one for each node of the table. Sets those of the gates from those of the inputs. */
void circuit_simulate(const circuit *c, bool *values);

/* Appends to an stb_ds array the gates and inputs that `root` needs, each after its own, unless
 * they have their flags in `is_seen`. It sets those flags. */
void circuit_append_cone(const circuit *c, bit_ref root, bool *is_seen, uint32_t **cone);

#endif
