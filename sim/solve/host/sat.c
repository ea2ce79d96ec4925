#include "sim/solve/host/sat.h"

#include <picosat/picosat.h>
#include <stdlib.h>

enum { MOST_GATES = 1 << 22 };

/* Gate g is PicoSAT's variable g + 1. */
static int literal_of(bit_ref bit) {
  int variable = (int)(bit >> 1) + 1;
  return bit & 1 ? -variable : variable;
}

static void add_clause(const sat_problem *s, bit_ref a, bit_ref b, bit_ref c) {
  if (a == BIT_ONE || b == BIT_ONE || c == BIT_ONE || (a ^ b) == 1)
    return;
  bit_ref bits[] = {a, b, c};
  for (int i = 0; i < 3; i++)
    if (bits[i] != BIT_ZERO)
      picosat_add(s->solver, literal_of(bits[i]));
  picosat_add(s->solver, 0);
}

/* One of `high` and `low` may be a constant, which then makes a clause of the test needless. */
static void encode_gate(const sat_problem *s, bit_ref out, triple x) {
  for (bit_ref flip = 0; flip < 2; flip++) {
    bit_ref high = x.high ^ flip, low = x.low ^ flip, not_out = out ^ flip ^ 1;
    add_clause(s, low == BIT_ZERO ? BIT_ZERO : x.test ^ 1, high, not_out);
    add_clause(s, high == BIT_ZERO ? BIT_ZERO : x.test, low, not_out);
  }
}

static void encode(sat_problem *s, bit_ref root) {
  uint32_t *cone = NULL;
  circuit_append_cone(&s->circuit, root, s->is_encoded, &cone);
  array_each (gate, cone)
    if (*gate > s->circuit.input_count)
      encode_gate(s, 2 * *gate, s->circuit.gates.nodes[*gate]);
  arrfree(cone);
}

/* Adding a clause ends the assumptions, so all that a search may assume is encoded first. */
static void encode_all(sat_problem *s) {
  const puzzle *z = s->of;
  array_each (id, z->preferences)
    encode(s, *circuit_bits(&s->circuit, *id));
  array_each (stage, z->stages)
    array_each (choice, stage->choices)
      encode(s, *circuit_bits(&s->circuit, choice->condition));
  array_each (id, z->hard) {
    encode(s, *circuit_bits(&s->circuit, *id));
    add_clause(s, *circuit_bits(&s->circuit, *id), BIT_ZERO, BIT_ZERO);
  }
}

void sat_begin(sat_problem *s, const puzzle *z, uint64_t effort) {
  *s = (sat_problem){z, .solver = picosat_init()};
  s->gave_up = !circuit_build(&s->circuit, z, MOST_GATES);
  if (s->gave_up)
    return;
  s->is_encoded = memory_checked(calloc(arrlenu(s->circuit.gates.nodes), sizeof *s->is_encoded));
  picosat_set_plain(s->solver, true); /* probing costs more than most of these searches */
  picosat_set_propagation_limit(s->solver, effort);
  picosat_adjust(s->solver, (int)array_count(s->circuit.gates.nodes));
  picosat_add_arg(s->solver, literal_of(BIT_ONE), 0);
  encode_all(s);
}

void sat_end(sat_problem *s) {
  picosat_reset(s->solver);
  circuit_destroy(&s->circuit);
  free(s->is_encoded);
}

void sat_require(sat_problem *s, node_id id, const uint64_t *words, bool is_for_good) {
  for (uint32_t i = 0; !s->gave_up && i < netlist_width(&s->of->logic, id); i++) {
    bit_ref bit = circuit_bits(&s->circuit, id)[i] ^ !(words[i / 64] >> i % 64 & 1);
    if (is_for_good)
      add_clause(s, bit, BIT_ZERO, BIT_ZERO);
    else
      picosat_assume(s->solver, literal_of(bit));
  }
}

void sat_prefer(sat_problem *s, const valuation *v) {
  if (s->gave_up)
    return;
  const circuit *c = &s->circuit;
  bool *values = memory_checked(calloc(arrlenu(c->gates.nodes), sizeof *values));
  uint32_t gate = 1;
  for (node_id leaf = 1; leaf <= s->of->leaf_count; leaf++)
    for (uint32_t i = 0; i < netlist_width(&s->of->logic, leaf); i++)
      values[gate++] = valuation_bit(v, leaf, i);
  circuit_simulate(c, values);
  for (gate = 1; gate < array_count(c->gates.nodes); gate++)
    picosat_set_default_phase_lit(s->solver, literal_of(2 * gate), values[gate] ? 1 : -1);
  free(values);
}

sat_answer sat_search(sat_problem *s, valuation *v) {
  int answer = s->gave_up ? PICOSAT_UNKNOWN : picosat_sat(s->solver, -1);
  s->gave_up = answer == PICOSAT_UNKNOWN;
  for (node_id leaf = 1; answer == PICOSAT_SATISFIABLE && leaf <= s->of->leaf_count; leaf++)
    for (uint32_t i = 0; i < netlist_width(&s->of->logic, leaf); i++)
      words_set_bit(valuation_words(v, leaf), i,
                    picosat_deref(s->solver, literal_of(circuit_bits(&s->circuit, leaf)[i])) > 0);
  return s->gave_up ? SAT_GAVE_UP : answer == PICOSAT_SATISFIABLE ? SAT_YES : SAT_NO;
}
