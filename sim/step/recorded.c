#include "sim/step/recorded.h"

#include "sim/netlist/build.h"

recorded_points recorded_start(harness *h) {
  recorded_points r = {harness_add_state(h, "at a recorded point", 1, 1),
                       .due = harness_add_state(h, "the recorded tick", 64, 0)};
  uint32_t row = window_input_rows(h->design.design, h->binding);
  node_id told =
      netlist_add_concat(h->logic, harness_stimulus(h, row + 1), harness_stimulus(h, row));
  r.next = netlist_add_mux(h->logic, r.takes, told, r.due);
  return r;
}

node_id recorded_advance(harness *h, const recorded_points *r, node_id quiet, node_id own) {
  netlist *n = h->logic;
  node_id own_first = netlist_add_binary(n, OP_LTU, own, r->next);
  node_id passed = netlist_add_resize(n, netlist_add_and(n, quiet, r->takes), 32, false);
  harness_set_next(h, r->due, netlist_add_mux(n, quiet, r->next, r->due));
  harness_set_next(h, r->takes, netlist_add_mux(n, quiet, netlist_add_not(n, own_first), r->takes));
  harness_set_next(h, h->done, netlist_add_binary(n, OP_ADD, h->done, passed));
  return netlist_add_mux(n, own_first, own, r->next);
}

/* The harness still holds the outputs of the point before. */
static node_id check_outputs(harness *h, node_id enable) {
  netlist *n = h->logic;
  const netlist *d = h->design.design;
  uint32_t rows = window_output_rows(d), row = window_input_rows(d, h->binding) + 2, count = 0;
  node_id *data = arena_new(&h->design.arena, node_id, 1 + 2 * rows);
  node_id wrong = netlist_add_const(n, 32, 0);
  data[0] = h->design.time;
  for (uint32_t i = 0; i < array_count(d->outputs); i++) {
    uint32_t limbs = limb_count(netlist_width(n, h->outputs[i]));
    node_id padded = netlist_add_resize(n, h->outputs[i], 32 * limbs, false);
    for (uint32_t limb = 0; limb < limbs; limb++, count++) {
      node_id ours = data[1 + count] = netlist_add_slice(n, padded, 32 * limb, 32);
      node_id apart = netlist_add_binary(n, OP_XOR, ours, harness_stimulus(h, row + count));
      data[1 + rows + count] = netlist_add_and(n, apart, harness_stimulus(h, row + rows + count));
      wrong = netlist_add_or(n, wrong, data[1 + rows + count]);
    }
  }
  node_id differs = netlist_add_and(n, enable, netlist_add_any(n, wrong));
  symbolic_record(&h->design, differs, RECORD_MISMATCH, data, 1 + 2 * rows);
  return differs;
}

node_id recorded_end_point(harness *h, const recorded_points *r, node_id quiet) {
  netlist *n = h->logic;
  node_id stops = netlist_add_and(n, quiet, netlist_add_eq(n, r->next, netlist_add_ones(n, 64)));
  if (!h->binding->checked)
    return stops;
  return netlist_add_or(n, stops, check_outputs(h, netlist_add_and(n, quiet, r->takes)));
}
