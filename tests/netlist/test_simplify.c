/* Whatever the builder makes of an expression has the value of the expression as it was written. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/interp/demand.h"
#include "sim/netlist/verify.h"
#include "tests/netlist/random_logic.h"

enum { INPUTS = 4, OPERATORS = 60, VECTORS = 24 };

/* Adds each node again through netlist_add. Returns an stb_ds array of what each became. */
static node_id *rebuild(netlist *n) {
  node_id *rebuilt = NULL;
  for (node_id id = 0, count = array_count(n->nodes); id < count; id++) {
    node x = n->nodes[id];
    for (uint32_t i = 0; rebuilt && i < op_table[x.op].arity; i++)
      x.args[i] = rebuilt[x.args[i]];
    node_id simple = x.op == OP_CONST ? id : netlist_add(n, x);
    arrput(rebuilt, simple);
  }
  return rebuilt;
}

static void compare_values(netlist *n, const node_id *rebuilt, dice *d) {
  uint32_t limbs[INPUTS][LOGIC_MAX_WIDTH / 32];
  const uint32_t *inputs[INPUTS] = {limbs[0], limbs[1], limbs[2], limbs[3]};
  demand values;
  demand_start(&values, n);
  values.inputs = inputs;
  for (int vector = 0; vector < VECTORS; vector++) {
    for (int i = 0; i < INPUTS; i++)
      dice_value(d, limbs[i], n->inputs[i].width);
    demand_forget(&values);
    for (node_id id = 1; id < array_count(rebuilt); id++) {
      if (mpz_cmp(demand_value(&values, id), demand_value(&values, rebuilt[id])) == 0)
        continue;
      node x = n->nodes[id];
      for (uint32_t i = 0; i < op_table[x.op].arity; i++)
        printf("argument %u: %s\n", i, printed_expression(n, rebuilt[x.args[i]]));
      fail_msg("seed %" PRIu64 ": %s of width %u and index %u became %s", d->seed,
               op_table[x.op].name, x.width, x.index, printed_expression(n, rebuilt[id]));
    }
  }
  demand_end(&values);
}

static void simplifying_keeps_the_meaning(void **unused) {
  (void)unused;
  static const uint32_t widest[] = {4, 12, 40, 140};
  seed_range seeds = dice_seeds(4000);
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    dice d = {seed, 0};
    netlist *n = netlist_create();
    random_logic logic = logic_start(n, &d, dice_pick(&d, widest));
    for (int i = 0; i < INPUTS; i++)
      arrput(logic.pool, add_input(n, (char[]){(char)('a' + i), '\0'}, logic_width(&logic)));
    logic_grow(&logic, OPERATORS);
    node_id *rebuilt = rebuild(n);
    taro_error error;
    assert_true(netlist_verify(n, &error));
    compare_values(n, rebuilt, &d);
    arrfree(rebuilt);
    arrfree(logic.pool);
    netlist_destroy(n);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(simplifying_keeps_the_meaning)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
