/* A tile of the sliced form on the GPU, and how its threads stand for lanes. */

struct tile {
  const kernel_window *window;
  const kernel_bytecode *bytecode;
  const unsigned *ports;
  unsigned warp, thread; /* the thread is counted in its warp */
#if HAS_DEADLINE
  unsigned long long deadline; /* the same in all threads */
#endif
};

/* A barrier that also tells whether any thread of the block passed true. */
INLINE bool any_thread(bool value) {
  unsigned any;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p;"
               "selp.u32 %0, 1, 0, p; }"
               : "=r"(any)
               : "r"((unsigned)value)
               : "memory");
  return __any_sync(EVERY_THREAD, any);
}

INLINE bool any_in_tile(tile t, bool value) {
  return BLOCKS > 1 ? meet(t.window, t.warp, any_thread(value)) : any_thread(value);
}

INLINE place lane_of(const kernel_window *window, unsigned part) {
  return place_of(window, (tile_of(window) * PARTS + part) * 32 + threadIdx.x % 32);
}

/* Whether the thread does a lane's own work, such as its report. The first PARTS warps do. */
INLINE bool owns_lane(tile t) {
  return t.warp < PARTS && lane_of(t.window, t.warp).lane < t.window->lanes;
}

/* Thread i's bit j becomes thread j's bit i. */
INLINE unsigned transpose(unsigned bits) {
#pragma unroll
  for (unsigned step = 16; step; step /= 2) {
    bool is_high = threadIdx.x & step;
    unsigned kept = ~0U / ((1U << step) + 1);
    unsigned other = __shfl_xor_sync(EVERY_THREAD, bits, step);
    bits = MUX(is_high ? ~kept : kept, bits, __funnelshift_l(other, other, is_high ? -step : step));
  }
  return bits;
}

/* The active lanes in which a bit of the row is set. Each warp finds them for itself. */
INLINE slot active_with(tile t, unsigned row, unsigned bits) {
  slot lanes;
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++) {
    bool is_active = slots[SLOT_ACTIVE].part[part] >> t.thread & 1;
    lanes.part[part] =
        __ballot_sync(EVERY_THREAD, is_active && LOAD(lane_of(t.window, part), row) & bits);
  }
  return lanes;
}

INLINE bool has_lanes(slot lanes) {
  unsigned any = 0;
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++)
    any |= lanes.part[part];
  return __any_sync(EVERY_THREAD, any);
}

INLINE bool any_active_has(tile t, unsigned row) {
  return has_lanes(active_with(t, row, 1));
}
