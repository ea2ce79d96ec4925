/* Small designs, built by hand, for the tests of steps, plans and kernels. */
#ifndef TARO_TESTS_FUSION_FIXTURE_H
#define TARO_TESTS_FUSION_FIXTURE_H

#include "sim/fusion/source.h"
#include "tests/netlist/support.h"

enum { FIXTURE_INPUTS = 8 };

/* A netlist whose first input is its one clock. Its other inputs are random. */
typedef struct {
  netlist *n;
  node_id clock, rising;
  drive drives[FIXTURE_INPUTS];
  waveform wave;
  binding binding;
  backend_request request;
} fixture;

/* For cmocka: *state is the fixture. */
int fixture_setup(void **state_pointer);
int fixture_teardown(void **state_pointer);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

node_id fixture_input(fixture *f, const char *name, uint32_t width);
void fixture_output(fixture *f, node_id value);

/* A register that adds `value` to itself whenever `enable`, and is an output. */
node_id fixture_accumulator(fixture *f, const char *name, node_id enable, node_id value);

/* A result that takes twice that many operations on both values, one after another. */
node_id fixture_chain(fixture *f, node_id a, node_id b, int length);

/* Adds every operator at this width, a memory of each kind and a print. */
void fixture_add_everything(fixture *f, uint32_t width);

#endif
