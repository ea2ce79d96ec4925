/* A flattened Yosys netlist on its way to ours: cells, joined by nets of one bit.
 *
 * A fault is noted with circuit_refuse, and the work goes on with a harmless value, so that one
 * error can list them all. */
#ifndef TARO_FRONTEND_YOSYS_CIRCUIT_H
#define TARO_FRONTEND_YOSYS_CIRCUIT_H

#include <string.h>

#include "sim/base/json.h"
#include "sim/base/text.h"
#include "sim/netlist/build.h"

/* Leaves room to widen a value without passing NETLIST_MAX_WIDTH. */
enum { PORT_MAX_WIDTH = NETLIST_MAX_WIDTH / 4 };

/* An index into circuit.nets. The first four are constants, of which x and z read as 0. */
typedef uint32_t net_id;
enum { NET_ZERO, NET_ONE, NET_X, NET_Z, NET_CONSTANTS };

typedef struct {
  const char *name;
  net_id *nets;
  uint32_t width;
} port;

/* A parameter's bits. Those that are unknown, or that it lacks, are zero. */
typedef struct {
  const char *digits; /* the highest first; NULL if the parameter is a JSON number */
  size_t length;
  int64_t number;
} parameter;

typedef enum {
  ROLE_NONE,
  ROLE_LOGIC,   /* its outputs follow its inputs; an asynchronous read port too */
  ROLE_STORAGE, /* a flip-flop, a latch or a clocked read port */
  ROLE_WRITE,
  ROLE_FILL, /* a memory's initial words */
  ROLE_EFFECT,
} cell_role;

typedef struct {
  const char *name, *type;
  const cJSON *parameters;
  port *ports;
  uint32_t port_count;
  location at;
  uint32_t scope;
  cell_role role;
  int64_t rank;    /* cells of one role are lowered in rising order */
  uint32_t memory; /* NO_INDEX unless it is a port of one */
  node_id state;   /* of ROLE_STORAGE */
  bool visiting, lowered;
  /* One port of a $mem cell has the parameters that start with `prefix`, and is number `part`. */
  const char *prefix;
  uint32_t part;
} cell;

typedef struct {
  net_id same_as; /* itself, unless ports of an instance join it to another */
  cell *driver;
  net_id *driver_pin;
  node_id node; /* once it is known, the net is bit `bit` of this */
  uint32_t bit;
  bool cut;                /* `node` is a state that breaks a loop, and the driver updates it */
  char init;               /* '0', '1', or neither */
  const struct wire *wire; /* a name for it, with its place in `wire_bit` */
  uint32_t wire_bit;
  bool is_claimed;   /* a signal's `stored` has it */
  bool tied_to_x;    /* it is x, and not z, if nothing drives it */
  uint8_t floats;    /* see unknowns.c */
  net_id driven;     /* a net that is 1 while this one is not z, once that is needed */
  node_id low, high; /* the bits by which taps hold it; NO_NODE without any */
} net;

typedef struct wire {
  port bits; /* with the hierarchical name */
  named_signal signal;
  parameter init;
  bool hidden;
} wire;

typedef struct {
  netlist *n;
  arena arena;
  net *nets;
  cell **cells;
  wire **wires;
  struct {
    node_id key, value;
  } * edges;            /* a hash map from a signal to its rising edge */
  const cell **writers; /* the port behind each of n->writes */
  uint32_t faults;
  bool has_taps; /* on every wire, and on each net that only a hidden one names */
  bool endless;  /* the hierarchy is recursive or too large, so expanding it has stopped */
  taro_error *error;
} circuit;

/* circuit.c */

/* `about` may be NULL. */
void circuit_refuse(circuit *c, const cell *about, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
net_id circuit_add_net(circuit *c);

/* Shares the name, place and parameters of `like`, and has room for as many ports but none yet. */
cell *circuit_add_cell(circuit *c, const cell *like, uint32_t ports);

/* The value of nets that are all known; NO_NODE if there are none. */
node_id circuit_value(circuit *c, const net_id *nets, uint32_t width);

/* Makes the nets known as the low bits of `value`. */
void circuit_drive(circuit *c, const port *p, node_id value);

/* A state named after the nets, which starts at their initial values. Returns its leaf. */
node_id circuit_add_state(circuit *c, const cell *owner, const net_id *nets, uint32_t width);

/* A state that takes `signal` whenever REGION_NBA is applied. Returns its leaf. */
node_id circuit_add_follower(circuit *c, node_id signal, node_id initial);

/* The bits of `signal` that have just risen. None has at time zero. */
node_id circuit_edge(circuit *c, node_id signal);

/* cell.c */

/* `types` is one or several, as in "$div $mod". */
static inline bool cell_is(const cell *x, const char *types) {
  return is_among(x->type, types);
}

bool cell_drives(const cell *x, const port *p);

/* NULL, or no width, if the cell has no such port. */
port *cell_port(const cell *x, const char *name);
uint32_t cell_width(const cell *x, const char *name);

/* A port's value, cut or extended. */
node_id cell_input(circuit *c, const cell *x, const char *name, uint32_t width, bool is_signed);

/* Bits that must lie inside the port. */
node_id cell_bits(circuit *c, const cell *x, const char *name, uint64_t lsb, uint32_t width);

/* Does nothing if the port is not connected. */
void cell_output(circuit *c, const cell *x, const char *name, node_id value);

parameter cell_parameter(const cell *x, const char *name);
bool parameter_knows_bit(parameter p, uint64_t bit);
bool parameter_bit(parameter p, uint64_t bit);
uint32_t parameter_field(parameter p, uint64_t lsb, uint32_t width);
node_id parameter_constant(circuit *c, parameter p, uint64_t lsb, uint32_t width);

int32_t cell_number(const cell *x, const char *name);
const char *cell_text(circuit *c, const cell *x, const char *name);
const char *cell_format(circuit *c, const cell *x);

/* For one port of a $mem cell, these take the port's own share of the parameter. */
bool cell_flag(const cell *x, const char *name);
node_id cell_constant(circuit *c, const cell *x, const char *name, uint32_t width);

/* flatten.c: adds the module's cells, wires, memories and scopes, and gives its ports' nets. */
port *flatten_top(circuit *c, const cJSON *modules, const cJSON *top);

/* order.c */
void order_claim_nets(circuit *c);
void order_lower_logic(circuit *c);

/* Makes a new cell the driver of its outputs. */
void order_claim_outputs(circuit *c, cell *x);

/* Puts a cell for each bit in the place of a bitwise cell. False if it cannot be split. */
bool order_split(circuit *c, cell *x);

/* unknowns.c: once the inputs are known, checks the nets with several drivers, and makes the
 * operands of === show their x and z bits. */
void unknowns_resolve(circuit *c);

/* logic.c */
bool logic_knows(const char *type);
void logic_lower(circuit *c, const cell *x);

/* Adds a cell for each bit of the output, if each depends on the same bit of the operands. */
bool logic_split(circuit *c, const cell *x);

/* storage.c */

/* Controls are active high. Any but `state` may be NO_NODE. */
typedef struct {
  node_id state, clock, enable, data;
  node_id reset, reset_value; /* synchronous */
  bool reset_needs_enable;
  node_id load, load_value; /* asynchronous */
  node_id set, clear;       /* asynchronous, with a bit for each of the state's */
} storage;

bool storage_knows(const char *type);
void storage_add(circuit *c, storage s);
void storage_lower(circuit *c, const cell *x);

/* memories.c */
uint32_t memories_declare(circuit *c, const cell *place, int64_t width, int64_t size,
                          int64_t offset);

/* Gives the cell its role, or adds a cell for each port of a $mem. */
void memories_take_cell(circuit *c, cell *x);
void memories_lower(circuit *c, const cell *x);

/* effects.c */
void effects_lower(circuit *c, const cell *x);

#endif
