/* A network: one variant of a step as gates, each of which makes one bit for every lane of a tile.
 *
 * Once a network is swept, each gate follows its arguments, and the bits that a word task gives
 * come right after it. Every pass keeps both. */
#ifndef TARO_SLICE_NETWORK_H
#define TARO_SLICE_NETWORK_H

#include "sim/netlist/netlist.h"

/* Twice a gate's index, plus one if it is inverted. Gate 0 is the constant zero. */
typedef uint32_t literal;
enum { LITERAL_ZERO, LITERAL_ONE };

/* In a LUT's truth table, the result for the arguments a, b and c is bit 4a + 2b + c. */
enum { LUT_A = 0xf0, LUT_B = 0xcc, LUT_C = 0xaa };

static inline bool lut_depends_on(uint8_t lut, int position) {
  uint8_t set = position == 0 ? LUT_A : position == 1 ? LUT_B : LUT_C;
  return (lut & set) >> (4 >> position) != (lut & ~set);
}

/* The truth table of `lut` when its inputs have the truth tables a, b and c. */
static inline uint8_t lut_compose(uint8_t lut, uint8_t a, uint8_t b, uint8_t c) {
  uint8_t result = 0;
  for (int i = 0; i < 8; i++)
    if (lut >> i & 1)
      result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

typedef enum {
  GATE_ZERO,
  GATE_FLOP, /* the present value of flop `index` */
  GATE_AND,  /* these three exist only before mapping */
  GATE_XOR,
  GATE_MUX,
  GATE_LUT,       /* `lut` of three arguments, none of them inverted; later a pattern */
  GATE_UPDATE,    /* flop `index` takes its one argument, or after mapping the value of a LUT */
  GATE_WORD_TASK, /* runs word task `index`; its arguments are its enable and its input bits */
  GATE_GIVEN,     /* bit `index` of the output ports of the word task that is its argument */
  GATE_CHECK,     /* the step is given up if its argument is set in any active lane */
  GATE_RAISE,     /* raises flag `index` if its argument is set in any active lane */
  GATE_FETCH,     /* the value of cell `index`; these two exist only in partitions */
  GATE_SPILL,     /* cell `index` takes its argument */
} gate_kind;

/* What a step tells its tile: that a lane stops, or wants variant i, which is FLAG_WANTS + i. */
enum { FLAG_STOPS, FLAG_WANTS };

/* Two more order the word tasks of a spread tile. A block raises the first when it has made the
 * reads that other blocks' writes must follow. The second waits until all have. */
enum { FLAG_HAS_READ = 16, FLAG_AWAITS_READS };

typedef struct {
  uint8_t kind;
  union {
    uint8_t lut;
    uint8_t rows; /* a word task takes a warp about as long as so many rows of gates */
  };
  bool is_sink; /* it has an effect, so it is kept though nothing reads it */
  uint32_t index;
  /* Of network.args. The gate uses the values of the first `reads`, and only waits for the rest. */
  uint32_t first, count, reads;
} gate;

/* Arrays are stb_ds arrays. */
typedef struct {
  gate *gates;
  literal *args;
  struct gate_entry *shared; /* a map of the gates that network_share has made */
} network;

network network_create(void);
void network_destroy(network *w);

static inline const literal *network_args(const network *w, uint32_t id) {
  return w->args + w->gates[id].first;
}

static inline bool gate_has_lut(const gate *g) {
  return g->kind == GATE_LUT || g->kind == GATE_UPDATE;
}

/* Appends a gate like `g` with its `count` arguments, which must not lie in this network. */
literal network_add(network *w, gate g, const literal *args);

/* As network_add, but returns an equal gate if there is one. `g` has at most three arguments. */
literal network_share(network *w, gate g, const literal *args);

/* Appends a copy of a gate of `from`. `moved` says what each gate of `from` has become. An argument
 * that is only waited for is dropped if it has become a constant. */
literal network_copy(network *w, const network *from, uint32_t id, const literal *moved);

static inline literal literal_moved(const literal *moved, literal x) {
  return moved[x >> 1] ^ (x & 1);
}

/* These fold constants, and share equal gates. */
literal network_flop(network *w, uint32_t index);
literal network_and(network *w, literal a, literal b);
literal network_xor(network *w, literal a, literal b);
literal network_mux(network *w, literal select, literal a, literal b);

static inline literal network_or(network *w, literal a, literal b) {
  return network_and(w, a ^ 1, b ^ 1) ^ 1;
}

/* For each gate, how often its value is read. */
uint32_t *network_count_reads(const network *w, arena *a);
/* For each GATE_UPDATE, the GATE_FLOP of the same flop, if there is one. Otherwise 0. */
uint32_t *network_match_flops(const network *w, arena *a);

/* From `w`, which is swept but not mapped, makes a smaller network that assumes that no reset is
 * active, and fails its check if one is. Returns false if that would save little. */
bool network_out_of_reset(const network *w, network *to);

/* The passes. Each replaces the network. */

/* Keeps what the sinks need, in depth-first order from them. */
void network_sweep(network *w);

/* Turns long chains of ANDs, or of XORs, into trees. */
void network_balance(network *w);

/* Covers the logic with few LUTs, in a normal form: the inputs are in the order that gives the
 * least truth table, and a LUT that is not an update gives 0 when all of them are 0. */
void network_map(network *w);

#endif
