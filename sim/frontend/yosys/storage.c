/* Flip-flops and latches. An asynchronous control acts on its edge, as in the Verilog that Yosys
 * gives for these cells. */
#include "sim/frontend/yosys/circuit.h"

/* The controls of a kind, in the order of the letters that end a gate's name: Clock, Enable, Load,
 * Set, Reset (of each bit) and Asynchronous or sYnchronous reset, which are followed by their
 * value, V. */
typedef struct {
  const char *word, *gate, *controls;
} storage_type;

static const storage_type types[] = {
    {"$dff", "$_DFF_", "C"},          {"$dffe", "$_DFFE_", "CE"},
    {"$adff", "$_DFF_", "CAV"},       {"$adffe", "$_DFFE_", "CAVE"},
    {"$aldff", "$_ALDFF_", "CL"},     {"$aldffe", "$_ALDFFE_", "CLE"},
    {"$dffsr", "$_DFFSR_", "CSR"},    {"$dffsre", "$_DFFSRE_", "CSRE"},
    {"$sdff", "$_SDFF_", "CYV"},      {"$sdffe", "$_SDFFE_", "CYVE"},
    {"$sdffce", "$_SDFFCE_", "CYVE"}, {"$dlatch", "$_DLATCH_", "E"},
    {"$adlatch", "$_DLATCH_", "EAV"}, {"$dlatchsr", "$_DLATCHSR_", "ESR"},
    {"$sr", "$_SR_", "SR"},
};

typedef struct {
  char letter;
  const char *word_port, *gate_port;
} control_names;

static const control_names controls[] = {{'C', "CLK", "C"}, {'E', "EN", "E"},  {'L', "ALOAD", "L"},
                                         {'S', "SET", "S"}, {'R', "CLR", "R"}, {'A', "ARST", "R"},
                                         {'Y', "SRST", "R"}};

/* The letters that end the name of a gate of this kind, or NULL. */
static const char *gate_letters(const storage_type *type, const char *name) {
  size_t prefix = strlen(type->gate);
  size_t count = strlen(type->controls);
  if (strncmp(name, type->gate, prefix) != 0 || strspn(name + prefix, "NP01") != count)
    return NULL;
  return strcmp(name + prefix + count, "_") == 0 ? name + prefix : NULL;
}

static const storage_type *find_type(const char *name) {
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (strcmp(types[i].word, name) == 0 || gate_letters(&types[i], name))
      return &types[i];
  return NULL;
}

bool storage_knows(const char *type) {
  return find_type(type) != NULL;
}

/* Active high, or NO_NODE if the kind has no such control. */
static node_id control(circuit *c, const cell *x, const storage_type *type, char letter,
                       uint32_t width) {
  const char *place = strchr(type->controls, letter);
  if (!place)
    return NO_NODE;
  const control_names *names = controls;
  while (names->letter != letter)
    names++;
  const char *letters = gate_letters(type, x->type);
  node_id level = cell_input(c, x, letters ? names->gate_port : names->word_port, width, false);
  bool high = letters ? letters[place - type->controls] == 'P'
                      : cell_flag(x, arena_printf(&c->arena, "%s_POLARITY", names->word_port));
  return high ? level : netlist_add_not(c->n, level);
}

static node_id reset_value(circuit *c, const cell *x, const storage_type *type, const char *name) {
  const char *letters = gate_letters(type, x->type);
  uint32_t width = netlist_width(c->n, x->state);
  return letters ? netlist_add_const(c->n, width, strchr(letters, '1') != NULL)
                 : cell_constant(c, x, name, width);
}

void storage_lower(circuit *c, const cell *x) {
  const storage_type *type = find_type(x->type);
  uint32_t width = netlist_width(c->n, x->state);
  storage s = {.state = x->state, .reset_needs_enable = strcmp(type->word, "$sdffce") == 0};
  s.clock = control(c, x, type, 'C', 1);
  s.enable = control(c, x, type, 'E', 1);
  s.set = control(c, x, type, 'S', width);
  s.clear = control(c, x, type, 'R', width);
  s.data = s.clock || s.enable ? cell_input(c, x, "D", width, false) : x->state;
  s.reset = control(c, x, type, 'Y', 1);
  s.reset_value = reset_value(c, x, type, "SRST_VALUE");
  s.load = control(c, x, type, 'L', 1);
  s.load_value =
      s.load ? cell_input(c, x, "AD", width, false) : reset_value(c, x, type, "ARST_VALUE");
  if (!s.load)
    s.load = control(c, x, type, 'A', 1);
  storage_add(c, s);
}

/* Each bit changes at an edge of the clock, or of its own set or clear. */
static void add_set_and_clear(circuit *c, const storage *s, update *u) {
  netlist *n = c->n;
  node_id value = netlist_add_or(n, netlist_add_mux(n, u->enable, u->value, s->state), s->set);
  u->value = netlist_add_and(n, value, netlist_add_not(n, s->clear));
  u->enable = netlist_add_ones(n, 1);
  if (!s->clock)
    return;
  node_id woken =
      netlist_add_resize(n, circuit_edge(c, s->clock), netlist_width(n, s->state), true);
  woken = netlist_add_or(n, woken, circuit_edge(c, s->set));
  woken = netlist_add_or(n, woken, circuit_edge(c, s->clear));
  u->value = netlist_add_blend(n, woken, u->value, s->state);
  u->enable = netlist_add_any(n, woken);
}

void storage_add(circuit *c, storage s) {
  netlist *n = c->n;
  update u = {.region = s.clock ? REGION_NBA : REGION_SETTLE,
              n->nodes[s.state].index,
              s.enable ? s.enable : netlist_add_ones(n, 1),
              s.data};
  if (s.reset) {
    u.value = netlist_add_mux(n, s.reset, s.reset_value, u.value);
    u.enable = s.reset_needs_enable ? u.enable : netlist_add_or(n, u.enable, s.reset);
  }
  if (s.load) {
    u.value = netlist_add_mux(n, s.load, s.load_value, u.value);
    u.enable = netlist_add_or(n, u.enable, s.load);
  }
  if (s.clock) {
    u.enable = netlist_add_and(n, circuit_edge(c, s.clock), u.enable);
    u.enable = s.load ? netlist_add_or(n, u.enable, circuit_edge(c, s.load)) : u.enable;
  }
  if (s.set)
    add_set_and_clear(c, &s, &u);
  arrput(n->updates, u);
}
