/* Moves a tile's flops between their home and the lanes' private rows.
 *
 * That takes a few steps' time, and lanes that wait for the host may need it in every cycle. So one
 * that will go on is *held*: only the states that the frame uses go to its rows, and the other
 * flops are copied as they are, to behind the tile's cells. The host reads no lane that waits, and
 * one that it loads is no longer held. */

/* Transfers that a warp makes together, so that they wait for memory together. */
enum { MOVED_TOGETHER = PARTS > 2 ? 2 : 4 };

struct flop_moves {
  unsigned row[MOVED_TOGETHER], mask[MOVED_TOGETHER], place[MOVED_TOGETHER];
  word bits[MOVED_TOGETHER][PARTS]; /* of the rows */
};

/* Those from `end` on have no mask. */
INLINE flop_moves load_moves(tile t, const kernel_home *home, unsigned first, unsigned end) {
  const kernel_transfer *all = BYTECODE_ARRAY(t.bytecode, kernel_transfer, transfers);
  flop_moves m;
#pragma unroll
  for (unsigned i = 0; i < MOVED_TOGETHER; i++) {
    unsigned k = first + i * BLOCKS * WARPS;
    kernel_transfer x = all[home->first_transfer + min(k, end - 1)];
    m.row[i] = x.row;
    m.mask[i] = k < end ? x.mask : 0;
    m.place[i] = t.ports[32 * x.port + t.thread];
#pragma unroll
    for (unsigned part = 0; part < PARTS; part++) {
      place p = lane_of(t.window, part);
      m.bits[i][part] = p.lane < t.window->lanes ? LOAD(p, x.row) : 0;
    }
  }
  return m;
}

INLINE slot get_flop(tile t, unsigned place, unsigned turn) {
  return CELLS && place >= PLACE_CELL ? cells_of(t.window)[place - PLACE_CELL + turn]
                                      : slots[place];
}

INLINE void put_flop(tile t, const kernel_home *home, unsigned place, slot value) {
  slot *cell = cells_of(t.window) + (place - PLACE_CELL);
  if (CELLS && place >= PLACE_CELL)
    cell[0] = cell[home->turn_cells ? CELL_TURN : 0] = value;
  else
    slots[place] = value;
}

/* Makes the transfers before `end`. */
OUTLINE void import_rows(tile t, const kernel_home *home, unsigned end) {
  for (unsigned k = BLOCK * WARPS + t.warp; k < end; k += BLOCKS * WARPS * MOVED_TOGETHER) {
    flop_moves m = load_moves(t, home, k, end);
#pragma unroll
    for (unsigned i = 0; i < MOVED_TOGETHER; i++) {
      slot value;
#pragma unroll
      for (unsigned part = 0; part < PARTS; part++)
        value.part[part] = transpose(m.bits[i][part]);
      if (m.mask[i] >> t.thread & 1)
        put_flop(t, home, m.place[i], value);
    }
  }
  meet(t.window, t.warp, 0);
}

/* Makes those from `first` on, for some lanes. */
OUTLINE void export_rows(tile t, const kernel_home *home, unsigned turn, unsigned first,
                         unsigned end, slot lanes) {
  for (unsigned k = first + BLOCK * WARPS + t.warp; k < end; k += BLOCKS * WARPS * MOVED_TOGETHER) {
    flop_moves m = load_moves(t, home, k, end);
#pragma unroll
    for (unsigned i = 0; i < MOVED_TOGETHER; i++) {
      slot value = get_flop(t, m.place[i], turn);
#pragma unroll
      for (unsigned part = 0; part < PARTS; part++) {
        word bits = MUX(m.mask[i], transpose(value.part[part]), m.bits[i][part]);
        if (lanes.part[part] >> t.thread & 1 && bits != m.bits[i][part])
          STORE(lane_of(t.window, part), m.row[i], bits);
      }
    }
  }
  meet(t.window, t.warp, 0);
}

INLINE void import_flops(tile t, const kernel_home *home) {
  import_rows(t, home, home->transfers);
}

INLINE void export_flops(tile t, const kernel_home *home, unsigned turn) {
  export_rows(t, home, turn, 0, home->transfers, slots[SLOT_ACTIVE]);
}

INLINE const kernel_home *holding_home(tile t) {
  return &t.bytecode->homes[t.bytecode->variants[FASTEST_VARIANT].home];
}

/* Copies those lanes' flops to where they are held, or back. */
template <bool HOLDS> OUTLINE void copy_held(tile t, unsigned turn, slot lanes) {
  const unsigned *places = BYTECODE_ARRAY(t.bytecode, unsigned, held_places);
  slot *held = cells_of(t.window) + CELLS;
  constexpr unsigned THREADS = BLOCKS * WARPS * 32;
  unsigned others = 0;
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++)
    others |= ~lanes.part[part];
  for (unsigned done = 0; done < HELD_FLOPS; done += THREADS * MOVED_TOGETHER) {
    unsigned first = done + BLOCK * WARPS * 32 + threadIdx.x, place[MOVED_TOGETHER];
    slot kept[MOVED_TOGETHER];
#pragma unroll
    for (unsigned i = 0; i < MOVED_TOGETHER; i++) {
      place[i] = __ldg(places + min(first + i * THREADS, HELD_FLOPS - 1));
      kept[i] = HOLDS && !others ? slot{} : held[min(first + i * THREADS, HELD_FLOPS - 1)];
    }
#pragma unroll
    for (unsigned i = 0; i < MOVED_TOGETHER; i++) {
      if (first + i * THREADS >= HELD_FLOPS)
        continue;
      slot value = get_flop(t, place[i], turn);
#pragma unroll
      for (unsigned part = 0; part < PARTS; part++)
        value.part[part] =
            MUX(HOLDS ? lanes.part[part] : ~lanes.part[part], value.part[part], kept[i].part[part]);
      if (HOLDS)
        held[first + i * THREADS] = value;
      else
        put_flop(t, holding_home(t), place[i], value);
    }
  }
  __syncwarp();
  meet(t.window, t.warp, 0);
}

INLINE slot other_active(slot lanes) {
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++)
    lanes.part[part] = slots[SLOT_ACTIVE].part[part] & ~lanes.part[part];
  return lanes;
}

/* Returns the home that now has the active lanes' flops, or null if they are all in rows. */
INLINE const kernel_home *begin_run(tile t) {
  slot held = HELD_FLOPS ? active_with(t, ROW_ASKS, ASKS_HELD) : slot{};
  if (!HELD_FLOPS || !has_lanes(held))
    return 0;
  const kernel_home *home = holding_home(t);
  import_rows(t, home, has_lanes(other_active(held)) ? home->transfers : home->frame_transfers);
  copy_held<false>(t, 0, held);
  return home;
}

INLINE void end_run(tile t, const kernel_home *home, unsigned turn) {
  if (!ROW_ASKS)
    return export_flops(t, home, turn);
  export_rows(t, home, turn, 0, home->frame_transfers, slots[SLOT_ACTIVE]);
#if ROW_READ
  if (BLOCK == 0 && owns_lane(t) && LOAD(lane_of(t.window, t.warp), ROW_READ))
    serve_read_in_rows(lane_of(t.window, t.warp));
  __syncwarp();
  meet(t.window, t.warp, 0);
#endif
  slot held = active_with(t, ROW_ASKS, 1);
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++) {
    bool is_active = slots[SLOT_ACTIVE].part[part] >> t.thread & 1;
    held.part[part] |= __ballot_sync(EVERY_THREAD, is_active && is_ready(lane_of(t.window, part)));
    held.part[part] = HELD_FLOPS && home == holding_home(t) ? held.part[part] : 0;
  }
  if (has_lanes(other_active(held)))
    export_rows(t, home, turn, home->frame_transfers, home->transfers, other_active(held));
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++) {
    place p = lane_of(t.window, part);
    if (BLOCK == 0 && t.warp == part && slots[SLOT_ACTIVE].part[part] >> t.thread & 1)
      STORE(p, ROW_ASKS, LOAD(p, ROW_ASKS) % 2 | (held.part[part] >> t.thread & 1) * ASKS_HELD);
  }
  __syncwarp();
  if (has_lanes(held))
    copy_held<true>(t, turn, held);
  else
    meet(t.window, t.warp, 0);
}
