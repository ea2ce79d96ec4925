/* The builder's folding and sharing, by the printed netlist. */
#include "tests/netlist/support.h"

#define assert_built(id, text) assert_string_equal(printed_expression(n, id), text)

static void constants_fold(void **fixture) {
  netlist *n = *fixture;
  node_id high = netlist_add_const(n, 8, 200);
  assert_built(netlist_add_binary(n, OP_ADD, high, netlist_add_const(n, 8, 100)), "8'h2c");
  assert_built(netlist_add_binary(n, OP_DIVS, high, netlist_add_const(n, 8, 7)), "8'hf8");
  assert_built(netlist_add_binary(n, OP_MODU, high, netlist_add_const(n, 8, 0)), "8'h0");
  assert_built(netlist_add_resize(n, high, 70, true), "70'h3fffffffffffffffc8");
  assert_built(
      netlist_add_binary(n, OP_ADD, netlist_add_ones(n, 100), netlist_add_const(n, 100, 2)),
      "100'h1");
}

static void equal_nodes_are_shared(void **fixture) {
  netlist *n = *fixture;
  node_id a = add_input(n, "a", 8);
  node_id b = add_input(n, "b", 8);
  assert_int_equal(netlist_add_and(n, a, b), netlist_add_and(n, b, a));
  assert_int_not_equal(netlist_add_binary(n, OP_SUB, a, b), netlist_add_binary(n, OP_SUB, b, a));
  assert_int_equal(netlist_add_ones(n, 100), netlist_add_not(n, netlist_add_const(n, 100, 0)));
  assert_int_not_equal(netlist_add_const(n, 8, 1), netlist_add_const(n, 9, 1));
}

static void identities_vanish(void **fixture) {
  netlist *n = *fixture;
  node_id a = add_input(n, "a", 8);
  node_id b = add_input(n, "b", 8);
  node_id s = add_input(n, "s", 1);
  assert_built(netlist_add_and(n, a, netlist_add_ones(n, 8)), "a");
  assert_built(netlist_add_binary(n, OP_XOR, a, a), "8'h0");
  assert_built(netlist_add_not(n, netlist_add_not(n, a)), "a");
  assert_built(netlist_add_mux(n, s, a, a), "a");
  assert_built(netlist_add_mux(n, netlist_add_ones(n, 1), a, b), "a");
  assert_built(netlist_add_mux(n, netlist_add_not(n, s), a, b), "mux(s, b, a)");
  assert_built(netlist_add_and(n, s, netlist_add_not(n, s)), "1'h0");
}

static void slices_see_through_wiring(void **fixture) {
  netlist *n = *fixture;
  node_id a = add_input(n, "a", 8);
  node_id b = add_input(n, "b", 8);
  assert_built(netlist_add_slice(n, netlist_add_concat(n, a, b), 10, 4), "slice(a, 2, 4)");
  assert_built(netlist_add_slice(n, netlist_add_resize(n, a, 32, false), 8, 8), "8'h0");
  assert_built(netlist_add_concat(n, netlist_add_slice(n, a, 3, 5), netlist_add_slice(n, a, 0, 3)),
               "a");
}

static void an_exact_node_is_kept(void **fixture) {
  netlist *n = *fixture;
  node_id a = add_input(n, "a", 8);
  assert_built(netlist_add_exact(n, (node){OP_XOR, 8, {a, a}, 0}), "xor(a, a)");
}

static void compacting_drops_what_nothing_needs(void **fixture) {
  netlist *n = *fixture;
  node_id clock = add_input(n, "clk", 1);
  node_id count = add_state(n, "count", 4);
  netlist_add_binary(n, OP_MUL, count, count);
  node_id rose = add_edge(n, REGION_NBA, clock);
  add_update(n, REGION_NBA, count, rose,
             netlist_add_binary(n, OP_ADD, count, netlist_add_const(n, 4, 1)));
  add_effect(n, REGION_NBA, EFFECT_PRINT, rose, "\"%d\"\n", count, NO_NODE);
  add_output(n, "q", count);
  netlist_compact(n);
  assert_string_equal(printed_netlist(n), "input clk:1\n"
                                          "state count:4\n"
                                          "state before1:1\n"
                                          "%5:1 = not(before1)\n"
                                          "%6:1 = and(clk, %5)\n"
                                          "%8:4 = add(count, 4'h1)\n"
                                          "output q = count\n"
                                          "nba: before1 = clk if 1'h1\n"
                                          "nba: count = %8 if %6\n"
                                          "nba: print \"\\x22%d\\x22\\n\", count if %6\n");
}

static node_id ground_b(netlist *n, node_id original, node_id copy, void *b) {
  return original == *(node_id *)b ? netlist_add_const(n, 8, 0) : copy;
}

static void a_rewrite_comes_between_a_net_and_its_readers(void **fixture) {
  netlist *source = *fixture;
  node_id a = add_input(source, "a", 8);
  node_id b = add_input(source, "b", 8);
  node_id sum = netlist_add_binary(source, OP_ADD, a, netlist_add_and(source, a, b));
  arrput(source->outputs, ((output_port){"sum", .value = sum}));
  netlist *same = netlist_rewrite(source, NULL, NULL), *n = netlist_rewrite(source, ground_b, &b);
  assert_memory_equal(same->nodes, source->nodes, arrlenu(source->nodes) * sizeof(node));
  assert_built(n->outputs->value, "a");
  assert_int_equal(source->outputs->value, sum);
  netlist_destroy(same);
  netlist_destroy(n);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      NETLIST_TEST(constants_fold),
      NETLIST_TEST(equal_nodes_are_shared),
      NETLIST_TEST(identities_vanish),
      NETLIST_TEST(slices_see_through_wiring),
      NETLIST_TEST(an_exact_node_is_kept),
      NETLIST_TEST(compacting_drops_what_nothing_needs),
      NETLIST_TEST(a_rewrite_comes_between_a_net_and_its_readers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
