/* Gates, and the solver's own evaluation, against the interpreter. */
#include "sim/solve/bits/circuit.h"
#include "sim/solve/valuation.h"
#include "tests/netlist/random_logic.h"
#include "tests/solve/rig.h"

static void assert_gates_agree(const circuit *c, const valuation *v) {
  const netlist *n = &v->of->logic;
  bool *values = test_calloc(arrlenu(c->gates.nodes), sizeof *values);
  for (node_id leaf = 1; leaf <= v->of->leaf_count; leaf++)
    for (uint32_t i = 0; i < netlist_width(n, leaf); i++)
      values[circuit_bits(c, leaf)[i] >> 1] = valuation_bit(v, leaf, i);
  circuit_simulate(c, values);
  for (node_id id = 1; id < array_count(n->nodes); id++)
    for (uint32_t i = 0; i < netlist_width(n, id); i++) {
      bit_ref bit = circuit_bits(c, id)[i];
      if ((values[bit >> 1] ^ (bit & 1)) != valuation_bit(v, id, i))
        fail_msg("bit %u of a %s of %u bits differs", i, op_table[n->nodes[id].op].name,
                 netlist_width(n, id));
    }
  test_free(values);
}

/* Sets a flag for each operator that it has checked. */
static void check_logic(uint64_t seed, bool *is_checked) {
  rig *r = rig_create(seed);
  random_logic l = logic_start(r->logic, &r->dice, seed % 4 ? 9 : 70);
  for (int i = 0; i < 4; i++)
    arrput(l.pool, rig_state(r, "", (int)logic_width(&l), 0));
  logic_grow(&l, 20);
  term_store t = {r->logic, .stamp = 1};
  puzzle z = puzzle_of_terms(&t, l.pool, arrlenu(l.pool));
  valuation v = valuation_create(&z);
  circuit c;
  bool fits = circuit_build(&c, &z, 1 << 15);
  for (int round = 0; round < 8 && fits; round++) {
    for (node_id leaf = 1; leaf <= z.leaf_count; leaf++) {
      uint32_t *limbs = r->inputs[r->logic->nodes[z.origins[leaf]].index];
      dice_value(&r->dice, limbs, netlist_width(&z.logic, leaf));
      memcpy(valuation_words(&v, leaf), limbs, valuation_bytes(&v, leaf));
    }
    evaluator_forget(&r->values);
    valuation_compute_all(&v);
    assert_gates_agree(&c, &v);
    for (node_id id = 1; id < array_count(z.origins); id++) {
      if (netlist_width(&z.logic, id) <= 64)
        assert_int_equal(*valuation_words(&v, id), rig_value(r, z.origins[id]));
      is_checked[z.logic.nodes[id].op] = true;
    }
  }
  circuit_destroy(&c);
  valuation_destroy(&v);
  t.logic = NULL;
  terms_destroy(&t);
  arrfree(l.pool);
  rig_destroy(r);
}

static void test_operators(void **fixture) {
  (void)fixture;
  enum { USUAL = 1000 };
  seed_range seeds = dice_seeds(USUAL);
  bool is_checked[OP_COUNT] = {0};
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
    check_logic(seed, is_checked);
  for (op_code op = OP_NOT; op < OP_COUNT; op++)
    assert_true(is_checked[op] || seeds.count < USUAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_operators)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
