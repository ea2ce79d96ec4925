/* A network: one path of a step as gates, each of which makes one bit for every lane of a tile.
 *
 * Once a network is swept, each gate follows its arguments, and the bits that a job gives come
 * right after it. Every pass keeps both. */
#ifndef TARO_SLICE_NETWORK_H
#define TARO_SLICE_NETWORK_H

#include "sim/netlist/netlist.h"

/* Twice a gate's index, plus one if it is inverted. Gate 0 is the constant zero. */
typedef uint32_t literal;
enum { LITERAL_ZERO, LITERAL_ONE };

/* In a table, the result for the arguments a, b and c is bit 4a + 2b + c. */
enum { TABLE_A = 0xf0, TABLE_B = 0xcc, TABLE_C = 0xaa };

static inline bool table_depends_on(uint8_t table, int position) {
  uint8_t set = position == 0 ? TABLE_A : position == 1 ? TABLE_B : TABLE_C;
  return (table & set) >> (4 >> position) != (table & ~set);
}

typedef enum {
  GATE_ZERO,
  GATE_FLOP, /* the present value of flop `index` */
  GATE_AND,  /* these three exist only before mapping */
  GATE_XOR,
  GATE_MUX,
  GATE_TABLE,  /* `table` of three arguments, none of them inverted; later a pattern */
  GATE_UPDATE, /* flop `index` takes its one argument, or after mapping the value of a table */
  GATE_JOB,    /* runs job `index` in the lanes where its first argument is set; the others are the
                  bits of its input ports */
  GATE_GIVEN,  /* bit `index` of the output ports of the job that is its argument */
  GATE_CHECK,  /* the step is given up if its argument is set in any active lane */
  GATE_STOP,   /* the step is the last if its argument is set in any active lane */
  GATE_FETCH,  /* the value of cell `index`; these two exist only in partitions */
  GATE_SPILL,  /* cell `index` takes its argument */
} gate_kind;

typedef struct {
  uint8_t kind, table;
  bool is_sink; /* it is wanted for what it does */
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

static inline bool gate_has_table(const gate *g) {
  return g->kind == GATE_TABLE || g->kind == GATE_UPDATE;
}

/* Appends a gate like `g` with its `count` arguments, which must not lie in this network. */
literal network_add(network *w, gate g, const literal *args);

/* The same, unless an equal gate exists. It has at most three arguments. */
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

/* Of a swept network that is not mapped yet: makes one that fails its check while a reset is
 * active, and is smaller for it. Returns false if that would save little. */
bool network_calm(const network *w, network *calm);

/* The passes. Each replaces the network. */

/* Keeps what the sinks need, in depth-first order from them. */
void network_sweep(network *w);

/* Turns long chains of ANDs, or of XORs, into trees. */
void network_balance(network *w);

/* Covers the logic with few tables. Each is the least of those that its arguments' orders give, and
 * one that is not an update is zero where its arguments are. */
void network_map(network *w);

#endif
