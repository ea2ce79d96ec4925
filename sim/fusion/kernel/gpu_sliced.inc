/* The sliced form on the GPU. A tile of PARTS times 32 lanes has BLOCKS blocks, whose slots are
 * their shared memory. In a row of gates a thread is a gate, for all the lanes. In a word task it
 * is a lane. */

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
