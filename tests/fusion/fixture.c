#include "fixture.h"

int fixture_setup(void **state_pointer) {
  netlist *n = netlist_create();
  fixture *f = *state_pointer = arena_new(&n->arena, fixture, 1);
  f->n = n;
  f->clock = fixture_input(f, "clk", 1);
  f->rising = add_edge(f->n, REGION_NBA, f->clock);
  f->drives[0].kind = DRIVE_CLOCK;
  f->wave = (waveform){.first = 5, .high = 5, .low = 5};
  f->binding = (binding){f->drives, &f->wave, 1, .cycle = CYCLE_CLOCK};
  f->request = (backend_request){.netlist = n, .binding = &f->binding};
  return 0;
}

int fixture_teardown(void **state_pointer) {
  netlist_destroy(((fixture *)*state_pointer)->n);
  return 0;
}

node_id fixture_input(fixture *f, const char *name, uint32_t width) {
  assert_true(array_count(f->n->inputs) < FIXTURE_INPUTS);
  return add_input(f->n, name, width);
}

void fixture_output(fixture *f, node_id value) {
  arrput(f->n->outputs, ((output_port){.name = "out", .value = value}));
}

node_id fixture_accumulator(fixture *f, const char *name, node_id enable, node_id value) {
  node_id total = add_state(f->n, name, netlist_width(f->n, value));
  add_update(f->n, REGION_NBA, total, enable, netlist_add_binary(f->n, OP_ADD, total, value));
  fixture_output(f, total);
  return total;
}

node_id fixture_chain(fixture *f, node_id a, node_id b, int length) {
  node_id value = a;
  for (int i = 0; i < length; i++)
    value = netlist_add_binary(f->n, OP_XOR, netlist_add_binary(f->n, OP_ADD, value, b), a);
  return value;
}

void fixture_add_everything(fixture *f, uint32_t width) {
  netlist *n = f->n;
  node_id a = fixture_input(f, "a", width);
  node_id b = fixture_input(f, "b", width);
  node_id low = netlist_add_slice(n, a, 0, 1);
  f->drives[array_count(n->inputs) - 1].kind = DRIVE_STREAM;
  f->binding.trace = true;
  for (op_code op = OP_NOT; op <= OP_POPCOUNT; op++)
    fixture_output(f, op_table[op].arity == 1 ? netlist_add_unary(n, op, a)
                                              : netlist_add_binary(n, op, a, b));
  fixture_output(f, netlist_add_resize(n, netlist_add_mux(n, low, a, b), width + 3, true));
  for (int i = 0; i < 4; i++) {
    uint32_t index = add_memory(n, "memory", width, i < 2 ? 5 : UINT64_C(1) << 40);
    if (i % 2)
      arrput(n->writes, ((memory_write){.region = REGION_NBA, index, f->rising, a, b, a}));
    fixture_output(f, netlist_add_read(n, index, b));
  }
  add_effect(n, REGION_NBA, EFFECT_PRINT, netlist_add_and(n, f->rising, low), "%h", a, NO_NODE);
}
