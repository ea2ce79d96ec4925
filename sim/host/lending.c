#include "sim/host/lending.h"

#include "sim/netlist/host/cursors.h"

static uint32_t *cell(const host_call *call, uint32_t descriptor, uint32_t row) {
  return call->lane->cursors + (descriptor % CURSOR_COUNT * CURSOR_ROWS + row) * call->lane->stride;
}

static reader *readers_of(const host_call *call) {
  const host_lane *lane = (const host_lane *)call->transcript->host;
  return lane && call->lane->cursors ? lane->readers : NULL;
}

void lending_recall(host_call *call) {
  array_each (r, readers_of(call)) {
    if (!r->is_lent)
      continue;
    uint32_t position = *cell(call, r->descriptor, CURSOR_POSITION);
    r->position = position / 2;
    r->at_end = position % 2;
    r->is_lent = false;
  }
}

static bool is_plain(const reader *r) {
  return r->can_read && !r->fill && r->bytes && !r->error && !arrlenu(r->pushed) &&
         r->size <= CURSOR_MOST_BYTES && r->position <= CURSOR_MOST_BYTES;
}

void lending_lend(host_call *call) {
  if (!call->back_end || !call->lane->cursors)
    return;
  for (uint32_t i = 0; i < CURSOR_COUNT; i++)
    *cell(call, i, CURSOR_DESCRIPTOR) = 0;
  call->lane->cursors[CURSORS_ARE_FRESH * call->lane->stride] = true;
  array_each (r, readers_of(call)) {
    if (!is_plain(r) || *cell(call, r->descriptor, CURSOR_DESCRIPTOR))
      continue;
    r->address = r->address ?: call->back_end->ops->lend(call->back_end, r->bytes, r->size);
    r->is_lent = r->address;
    uint32_t rows[CURSOR_ROWS] = {r->descriptor, 2 * (uint32_t)r->position + r->at_end,
                                  (uint32_t)r->size, (uint32_t)r->address, r->address >> 32};
    for (uint32_t row = 0; r->is_lent && row < CURSOR_ROWS; row++)
      *cell(call, r->descriptor, row) = rows[row];
  }
}
