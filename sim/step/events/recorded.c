#include "sim/step/events/recorded.h"

#include "sim/netlist/build.h"

recorded_points recorded_start(lane_shell *sh) {
  recorded_points r = {shell_add_state(sh, "at a recorded point", 1, 1),
                       .due = shell_add_state(sh, "the recorded tick", 64, 0)};
  uint32_t row = window_input_rows(sh->design.design, sh->binding);
  node_id told =
      netlist_add_concat(sh->logic, shell_stimulus(sh, row + 1), shell_stimulus(sh, row));
  r.next = netlist_add_mux(sh->logic, r.takes, told, r.due);
  return r;
}

void recorded_advance(lane_shell *sh, const recorded_points *r, node_id tick) {
  netlist *n = sh->logic;
  node_id passed = netlist_add_resize(n, r->takes, 32, false);
  shell_set_next(sh, r->due, r->next);
  shell_set_next(sh, r->takes, netlist_add_eq(n, tick, r->next));
  shell_set_next(sh, sh->done, netlist_add_binary(n, OP_ADD, sh->done, passed));
}

/* The shell still holds the outputs of the point before. */
static node_id check_outputs(lane_shell *sh, node_id enable) {
  netlist *n = sh->logic;
  const netlist *d = sh->design.design;
  uint32_t rows = window_output_rows(d), row = window_input_rows(d, sh->binding) + 2, count = 0;
  node_id *data = arena_new(&sh->design.arena, node_id, 1 + 2 * rows);
  node_id wrong = netlist_add_const(n, 32, 0);
  data[0] = sh->design.time;
  for (uint32_t i = 0; i < array_count(d->outputs); i++) {
    uint32_t limbs = limb_count(netlist_width(n, sh->outputs[i]));
    node_id padded = netlist_add_resize(n, sh->outputs[i], 32 * limbs, false);
    for (uint32_t limb = 0; limb < limbs; limb++, count++) {
      node_id ours = data[1 + count] = netlist_add_slice(n, padded, 32 * limb, 32);
      node_id apart = netlist_add_binary(n, OP_XOR, ours, shell_stimulus(sh, row + count));
      data[1 + rows + count] = netlist_add_and(n, apart, shell_stimulus(sh, row + rows + count));
      wrong = netlist_add_or(n, wrong, data[1 + rows + count]);
    }
  }
  node_id differs = netlist_add_and(n, enable, netlist_add_any(n, wrong));
  symbolic_record(&sh->design, differs, RECORD_MISMATCH, data, 1 + 2 * rows);
  return differs;
}

node_id recorded_end_point(lane_shell *sh, const recorded_points *r) {
  netlist *n = sh->logic;
  node_id stops = netlist_add_eq(n, r->next, netlist_add_ones(n, 64));
  if (!sh->binding->checked)
    return stops;
  return netlist_add_or(n, stops, check_outputs(sh, r->takes));
}
