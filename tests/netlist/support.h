/* Short ways to make a netlist in a test. */
#ifndef TARO_TESTS_NETLIST_SUPPORT_H
#define TARO_TESTS_NETLIST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/base/error.h"
#include "sim/netlist/build.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

/* A test whose fixture is an empty netlist. */
int fixture_create(void **fixture);
int fixture_destroy(void **fixture);
#define NETLIST_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_create, fixture_destroy)

/* Each returns the leaf. */
node_id add_input(netlist *n, const char *name, uint32_t width);
node_id add_state(netlist *n, const char *name, uint32_t width);

uint32_t add_memory(netlist *n, const char *name, uint32_t width, uint64_t depth);
void add_output(netlist *n, const char *name, node_id value);
void add_update(netlist *n, region r, node_id leaf, node_id enable, node_id value);

/* One bit, set in region `r` once `signal` has risen. */
node_id add_edge(netlist *n, region r, node_id signal);

/* The arguments are unsigned, and end with NO_NODE. Returns the effect's index. */
uint32_t add_effect(netlist *n, region r, effect_kind kind, node_id enable, const char *format,
                    ...);

/* A constant that holds the characters. */
node_id add_text(netlist *n, const char *text);

void add_statement(statement **list, statement_kind kind, uint32_t target, node_id a);

/* The printer's text, in the netlist's arena. */
const char *printed_netlist(netlist *n);
const char *printed_expression(netlist *n, node_id id);

/* Fails the test unless the error is one of bad input whose message holds `part`. */
void assert_bad_input(const taro_error *error, const char *part);

#endif
