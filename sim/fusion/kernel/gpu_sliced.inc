/* The sliced form on the GPU. A tile of PARTS times 32 lanes has BLOCKS blocks, whose slots are
 * their shared memory. In a row of gates a thread is a gate, for all the lanes. In a word task it
 * is a lane. */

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

/* Defined in tile.inc. */
INLINE void run_tile(tile t);

/* Makes the lanes that are ready the active ones, and returns whether there are any. */
INLINE bool choose_lanes(tile t) {
  if (threadIdx.x < SLOT_FLAGS + 2 * MOST_FLAGS && threadIdx.x != SLOT_ACTIVE)
    slots[threadIdx.x] = slot{};
  bool chosen = owns_lane(t) && is_ready(lane_of(t.window, t.warp));
  unsigned lanes = __ballot_sync(EVERY_THREAD, chosen);
  if (t.warp < PARTS && t.thread == 0)
    slots[SLOT_ACTIVE].part[t.warp] = lanes;
  return any_thread(chosen);
}

/* Whether the row's bit is set in an active lane. */
INLINE bool any_active_has(tile t, unsigned row) {
  unsigned bits = 0;
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++)
    bits |= load_word(slots[SLOT_ACTIVE].part[part] >> t.thread & 1,
                      &LOAD(lane_of(t.window, part), row));
  return __any_sync(EVERY_THREAD, bits & 1);
}

/* Warps read the clock at different moments, and must all stop after the same step. */
INLINE int is_late(tile t) {
#if HAS_DEADLINE
  return any_in_tile(t, now() >= t.deadline);
#else
  return 0;
#endif
}

/* Thread i counts the steps of variant i. */
INLINE void count_step(tile t, unsigned variant, unsigned *count) {
  *count += threadIdx.x == variant && BLOCK == 0;
}

INLINE void tally_steps(tile t, unsigned count) {
  if (count)
    TALLY(t.window, steps[threadIdx.x], (unsigned long long)count);
  __syncwarp();
}

OUTLINE void import_flops(tile t, const kernel_home *home) {
  const kernel_transfer *all = BYTECODE_ARRAY(t.bytecode, kernel_transfer, transfers);
  for (unsigned k = BLOCK * WARPS + t.warp; k < home->transfers; k += BLOCKS * WARPS) {
    kernel_transfer x = all[home->first_transfer + k];
    unsigned to = t.ports[32 * x.port + t.thread];
    slot value;
#pragma unroll
    for (unsigned part = 0; part < PARTS; part++) {
      place p = lane_of(t.window, part);
      value.part[part] = transpose(p.lane < t.window->lanes ? LOAD(p, x.row) : 0);
    }
    if (x.mask >> t.thread & 1) {
      slot *cell = cells_of(t.window) + (to - PLACE_CELL);
      if (CELLS && to >= PLACE_CELL)
        cell[0] = cell[home->turn_cells ? CELL_TURN : 0] = value;
      else
        slots[to] = value;
    }
  }
  meet(t.window, t.warp, 0);
}

OUTLINE void export_flops(tile t, const kernel_home *home, unsigned turn) {
  const kernel_transfer *all = BYTECODE_ARRAY(t.bytecode, kernel_transfer, transfers);
  for (unsigned k = BLOCK * WARPS + t.warp; k < home->transfers; k += BLOCKS * WARPS) {
    kernel_transfer x = all[home->first_transfer + k];
    unsigned from = t.ports[32 * x.port + t.thread];
    slot value =
        CELLS && from >= PLACE_CELL ? cells_of(t.window)[from - PLACE_CELL + turn] : slots[from];
#pragma unroll
    for (unsigned part = 0; part < PARTS; part++) {
      place p = lane_of(t.window, part);
      word bits = transpose(value.part[part]);
      if (slots[SLOT_ACTIVE].part[part] >> t.thread & 1)
        STORE(p, x.row, MUX(x.mask, bits, LOAD(p, x.row)));
    }
  }
  meet(t.window, t.warp, 0);
}

INLINE unsigned &flag_of(unsigned step, unsigned flag) {
  return slots[SLOT_FLAGS + step % 2 * MOST_FLAGS + flag].part[0];
}

/* The parts of a small word task run side by side, so that they wait for memory together. */
template <int INPUTS, int OUTPUTS, int task(place, const unsigned *, const word *, word *)>
OUTLINE void run_task(const kernel_window *window, const unsigned *ports, unsigned test,
                      unsigned own_part, unsigned step) {
  constexpr int PORTS = INPUTS + OUTPUTS, TOGETHER = OUTPUTS && PORTS * PARTS <= 12 ? PARTS : 1;
  auto lanes_of = [&](unsigned part) {
    return (slots[test & 0xffff].part[part] ^ -(test >> 16 & 1)) & slots[SLOT_ACTIVE].part[part];
  };
  if (!OUTPUTS && PARTS > 1 && !__any_sync(EVERY_THREAD, lanes_of(own_part)))
    return;
  unsigned thread = threadIdx.x % 32, places[PORTS + 1];
#pragma unroll
  for (int k = 0; k < PORTS; k++)
    places[k] = __ldg(ports + 32 * k + thread);
  const unsigned *arguments = ports + 32 * PORTS;
#pragma unroll 1
  for (unsigned done = 0; done < (OUTPUTS ? PARTS : 1); done += TOGETHER) {
    unsigned first = OUTPUTS ? done : own_part;
    word in[TOGETHER][INPUTS + 1], out[TOGETHER][OUTPUTS + 1] = {};
    unsigned lanes[TOGETHER];
#pragma unroll
    for (unsigned i = 0, part = first; i < TOGETHER; i++, part++) {
      lanes[i] = lanes_of(part);
#pragma unroll
      for (int k = 0; k < INPUTS; k++)
        in[i][k] = transpose(slots[places[k] >> 1].part[part] ^ -(places[k] & 1));
    }
    bool missed[TOGETHER] = {};
#pragma unroll
    for (unsigned i = 0; OUTPUTS && i < TOGETHER; i++) {
      place p = lane_of(window, first + i);
      p.enabled = lanes[i] >> thread & 1;
      p.missed = &missed[i];
      task(p, arguments, in[i], out[i]);
    }
#pragma unroll
    for (unsigned i = 0; i < TOGETHER; i++) {
      place p = lane_of(window, first + i);
      if ((OUTPUTS ? missed[i] : lanes[i] >> thread & 1) && task(p, arguments, in[i], out[i]))
        flag_of(step, 0) = step;
    }
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < TOGETHER; i++)
#pragma unroll
      for (int k = 0; k < OUTPUTS; k++)
        slots[places[INPUTS + k] >> 1].part[first + i] = transpose(out[i][k]);
  }
}

#define TASK_CASE(shape, inputs, outputs)                                                          \
  case shape:                                                                                      \
    run_task<inputs, outputs, word_task_##shape>(t.window, ports, test, second >> TASK_PART_SHIFT, \
                                                 step);                                            \
    break;

/* Returns the flags that it has raised. */
INLINE unsigned take_step(tile t, const kernel_variant *variant, unsigned turn, unsigned step) {
  kernel_stream stream = BYTECODE_ARRAY(t.bytecode, kernel_stream,
                                        streams)[variant->first_stream + BLOCK * WARPS + t.warp];
  cursor at = {BYTECODE_ARRAY(t.bytecode, unsigned, headers) + stream.header,
               BYTECODE_ARRAY(t.bytecode, unsigned short, operands) + stream.operand +
                   8 * t.thread};
  for (unsigned flop_cells = CELLS ? t.bytecode->homes[variant->home].turn_cells : 0;;) {
    unsigned test, second;
    unsigned kind = run_entries(at, cells_of(t.window), flop_cells, turn, test, second);
    if (kind == ENTRY_END) {
      bool is_raised = flag_of(step, t.thread < MOST_FLAGS ? t.thread : 0) == step;
      unsigned raised = __ballot_sync(EVERY_THREAD, is_raised) & (RAISED_GIVES_UP - 1);
      return BLOCKS > 1 ? meet(t.window, t.warp, raised) : raised;
    }
    if (kind == ENTRY_CHECK) {
      if (CELLS) /* a late fetch would land in a slot of the next variant */
        asm volatile(AWAIT "" ::: "memory");
      meet(t.window, t.warp, 0);
      return RAISED_GIVES_UP;
    }
    test = __shfl_sync(EVERY_THREAD, test, 0); /* a branch must be provably uniform */
    const unsigned *ports = t.ports + 32 * (second % (1U << TASK_PART_SHIFT));
    if (BLOCKS > 1 && kind == ENTRY_RAISE && __any_sync(EVERY_THREAD, second >= FLAG_HAS_READ))
      settle_reads(t.window, __any_sync(EVERY_THREAD, second > FLAG_HAS_READ));
    else if (kind == ENTRY_RAISE)
      flag_of(step, second) = step;
    else
      switch (test >> 17) { WORD_TASKS(TASK_CASE) }
    __syncwarp();
  }
}

extern "C" __global__ void __launch_bounds__(32 * WARPS, 32 / WARPS)
    taro_evaluate(const __grid_constant__ kernel_window window) {
  const kernel_bytecode *bytecode = (const kernel_bytecode *)window.bytecode;
  tile t = {&window, bytecode, BYTECODE_ARRAY(bytecode, unsigned, ports),
            __shfl_sync(EVERY_THREAD, threadIdx.x / 32, 0), threadIdx.x % 32};
  if (BLOCKS > 1)
    meetings() = meeting_line(&window, LINE_MEETINGS)[BLOCK];
  place p = lane_of(&window, t.warp);
  bool is_owner = owns_lane(t) && BLOCK == 0;
  bool starts = is_owner && begin_launch(p);
#if HAS_DEADLINE
  if (any_in_tile(t, starts)) {
    t.deadline = *(volatile unsigned long long *)&window.launch->deadline;
    run_tile(t);
  }
#else
  if (BLOCKS == 1 || any_in_tile(t, starts))
    run_tile(t);
#endif
  if (BLOCKS > 1 && t.warp == 0)
    meeting_line(&window, LINE_MEETINGS)[BLOCK] = meetings();
  if (is_owner) {
    end_launch(p);
    write_report(p);
  }
}
