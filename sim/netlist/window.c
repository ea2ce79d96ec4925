#include "sim/netlist/window.h"

#include "sim/netlist/cover.h"
#include "sim/netlist/host/calls.h"

static uint32_t node_rows(const netlist *n, node_id id) {
  return limb_count(netlist_width(n, id));
}

uint32_t window_stimulus_rows(const netlist *n, const binding *b) {
  return window_input_rows(n, b) + (b->recorded ? 2 : 0) +
         (b->checked ? 2 * window_output_rows(n) : 0);
}

uint32_t window_input_rows(const netlist *n, const binding *b) {
  uint32_t rows = 0;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    rows += b->drives[i].kind == DRIVE_STREAM ? limb_count(n->inputs[i].width) : 0;
  return rows;
}

uint32_t window_output_rows(const netlist *n) {
  uint32_t rows = 0;
  array_each (port, n->outputs)
    rows += node_rows(n, port->value);
  return rows;
}

uint32_t window_reply_rows(const netlist *n) {
  return call_any_waits(n) ? (uint32_t)n->memories[call_reply_memory(n)].depth : 0;
}

uint32_t window_stop_row(const netlist *n) {
  return REPORT_OUTPUTS + window_output_rows(n);
}

uint32_t window_cover_row(const netlist *n, const binding *b) {
  return window_stop_row(n) + (b->stop ? node_rows(n, b->stop) : 0);
}

uint32_t window_watched_row(const netlist *n, const binding *b) {
  return window_cover_row(n, b) + (b->cover ? b->cover->kernel_rows : 0);
}

uint32_t window_report_rows(const netlist *n, const binding *b) {
  uint32_t rows = window_watched_row(n, b);
  array_each (id, b->watched)
    rows += node_rows(n, *id);
  return rows;
}

uint32_t window_record_rows(const netlist *n, const binding *b, uint32_t tag) {
  uint32_t rows = 1;
  if (tag == RECORD_UNSETTLED)
    return rows + limb_count(array_count(n->states));
  if (tag == RECORD_MARK)
    return rows + 2 + window_stop_row(n) - REPORT_CYCLES;
  if (tag == RECORD_MISMATCH)
    return rows + 2 + 2 * window_output_rows(n);
  if (tag == RECORD_PROBES) {
    rows += 2;
    for (uint32_t i = 0; i < b->probe_count; i++)
      rows += node_rows(n, b->probes[i]);
  } else if (tag != RECORD_IDLE) {
    for (uint32_t i = 0; i < n->effects[tag].argument_count; i++)
      rows += node_rows(n, n->effects[tag].arguments[i].value);
  }
  return rows;
}
