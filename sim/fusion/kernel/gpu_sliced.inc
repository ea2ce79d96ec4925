/* The sliced form on the GPU. A block is a tile of PARTS times 32 lanes, and its slots are its
 * shared memory. In a row of gates a thread is a gate, for all the lanes. In a job it is a lane. */

struct __align__(4 * PARTS) slot {
  unsigned part[PARTS];
};
extern __shared__ slot slots[];

struct tile {
  const kernel_window *window;
  const kernel_program *program;
  unsigned warp, thread; /* the thread is counted in its warp */
};

#define EVERY_THREAD 0xffffffffU

/* Warps reach it from different instructions. */
INLINE void barrier() {
  asm volatile("barrier.sync 0;" ::: "memory");
}

INLINE place lane_of(const kernel_window *window, unsigned part) {
  return place_of(window, (blockIdx.x * PARTS + part) * 32 + threadIdx.x % 32);
}

/* Whether the thread stands for a lane where the tile deals with them one by one. */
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

/* Of tile.inc. */
INLINE bit is_chosen(place p, int is_midway);
INLINE void run_tile(tile t);

/* Makes the chosen lanes the active ones. Returns the fewest cycles that one of them has left in
 * the window, or 0 if there are none. */
INLINE unsigned choose_lanes(tile t, int is_midway) {
  barrier();
  if (threadIdx.x == 0)
    slots[SLOT_ZERO] = slots[SLOT_STOP] = slots[SLOT_BUDGET] = slot{};
  barrier();
  if (t.warp < PARTS) {
    place p = lane_of(t.window, t.warp);
    bool chosen = owns_lane(t) && is_chosen(p, is_midway);
    unsigned lanes = __ballot_sync(EVERY_THREAD, chosen);
    if (t.thread == 0)
      slots[SLOT_ACTIVE].part[t.warp] = lanes;
    if (chosen) /* inverted, so that the least is found from zero */
      atomicMax(slots[SLOT_BUDGET].part, ~(t.window->cycles - LOAD(p, ROW_DONE)));
  }
  barrier();
  return slots[SLOT_BUDGET].part[0] ? ~slots[SLOT_BUDGET].part[0] : 0;
}

/* The barrier keeps the next step from setting it before all have looked. */
INLINE int has_stopped(tile t) {
  int stopped = slots[SLOT_STOP].part[0];
  barrier();
  return stopped;
}

INLINE slot *cells_of(tile t) {
  return (slot *)t.window->cells + (size_t)blockIdx.x * CELLS;
}

OUTLINE void import_flops(tile t, const kernel_path *path) {
  const kernel_transfer *all = PROGRAM_ARRAY(t.program, kernel_transfer, transfers);
  for (unsigned k = t.warp; k < path->transfers; k += WARPS) {
    kernel_transfer x = all[path->first_transfer + k];
    unsigned to = PROGRAM_ARRAY(t.program, unsigned, ports)[32 * x.port + t.thread];
    slot value;
#pragma unroll
    for (unsigned part = 0; part < PARTS; part++) {
      place p = lane_of(t.window, part);
      value.part[part] = transpose(p.lane < t.window->lanes ? LOAD(p, x.row) : 0);
    }
    if (x.mask >> t.thread & 1) {
      if (path->flop_cells)
        cells_of(t)[to] = cells_of(t)[to + CELL_TURN] = value;
      else
        slots[to] = value;
    }
  }
  barrier();
}

OUTLINE void export_flops(tile t, const kernel_path *path, unsigned turn) {
  const kernel_transfer *all = PROGRAM_ARRAY(t.program, kernel_transfer, transfers);
  for (unsigned k = t.warp; k < path->transfers; k += WARPS) {
    kernel_transfer x = all[path->first_transfer + k];
    unsigned from = PROGRAM_ARRAY(t.program, unsigned, ports)[32 * x.port + t.thread];
    slot value = path->flop_cells ? cells_of(t)[from + turn] : slots[from];
#pragma unroll
    for (unsigned part = 0; part < PARTS; part++) {
      place p = lane_of(t.window, part);
      word bits = transpose(value.part[part]);
      if (slots[SLOT_ACTIVE].part[part] >> t.thread & 1)
        STORE(p, x.row, MUX(x.mask, bits, LOAD(p, x.row)));
    }
  }
}

/* The part's active lanes in which an entry's tested slot is set. */
INLINE unsigned tested(unsigned second, unsigned part) {
  return (slots[second & 0xffff].part[part] ^ -(second >> 16 & 1)) & slots[SLOT_ACTIVE].part[part];
}

INLINE bool is_set_anywhere(unsigned second) {
  unsigned lanes = 0;
#pragma unroll
  for (unsigned part = 0; part < PARTS; part++)
    lanes |= tested(second, part);
  return lanes;
}

template <int INPUTS, int OUTPUTS, int job(place, const word *, word *)>
OUTLINE void run_job(const kernel_window *window, const unsigned *port, unsigned part,
                     bool is_enabled) {
  unsigned places[INPUTS + OUTPUTS + 1];
  word in[INPUTS + 1], out[OUTPUTS + 1] = {};
#pragma unroll
  for (int k = 0; k < INPUTS + OUTPUTS; k++)
    places[k] = __ldg(port + 32 * k);
#pragma unroll
  for (int k = 0; k < INPUTS; k++)
    in[k] = transpose(slots[places[k] >> 1].part[part] ^ -(places[k] & 1));
  if (is_enabled && job(lane_of(window, part), in, out))
    slots[SLOT_STOP].part[0] = 1;
  __syncwarp();
#pragma unroll
  for (int k = 0; k < OUTPUTS; k++)
    slots[places[INPUTS + k] >> 1].part[part] = transpose(out[k]);
}

#define JOB_CASE(number, inputs, outputs)                                                          \
  case number:                                                                                     \
    return run_job<inputs, outputs, job_##number>(window, port, part, is_enabled);

OUTLINE void start_job(const kernel_window *window, unsigned number, const unsigned *port,
                       unsigned part, bool is_enabled) {
  switch (number) { JOBS(JOB_CASE) }
}

/* Without waiting for it, where the GPU can. */
INLINE void fetch(slot *to, const slot *from) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((unsigned)__cvta_generic_to_shared(to)),
      "l"(from), "n"(4 * PARTS)
      : "memory");
#else
  *to = *from;
#endif
}

INLINE void await_fetches() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* The inner loop's branches are in assembly, to tell the compiler that a warp takes them as one. */

#if PARTS == 1
#define SLOT_TYPE ".b32 "
#define SLOT_WORDS(name) #name "0"
#define EACH_PART(X, table) X(0, table)
#elif PARTS == 2
#define SLOT_TYPE ".v2.b32 "
#define SLOT_WORDS(name) "{" #name "0, " #name "1}"
#define EACH_PART(X, table) X(0, table) X(1, table)
#else
#define SLOT_TYPE ".v4.b32 "
#define SLOT_WORDS(name) "{" #name "0, " #name "1, " #name "2, " #name "3}"
#define EACH_PART(X, table) X(0, table) X(1, table) X(2, table) X(3, table)
#endif

#define LOOK_UP(i, table) "lop3.b32 a" #i ", a" #i ", b" #i ", c" #i ", " #table ";"
#define TABLE_LABEL(kind, table) ", table" #kind
#define TABLE_CASE(kind, table) "table" #kind ":" EACH_PART(LOOK_UP, table) "bra.uni store;"

/* dp2a takes either half of a word, scales it and adds the base, in one instruction. */
INLINE void run_gates(unsigned base, unsigned kind, uint2 x) {
  enum { LOW = 4 * PARTS, HIGH = LOW << 8 };
  // clang-format off
  asm volatile("{ .reg .b32 a<4>, b<4>, c<4>;"
               "ld.shared" SLOT_TYPE SLOT_WORDS(a) ", [%0];"
               "ld.shared" SLOT_TYPE SLOT_WORDS(b) ", [%1];"
               "ld.shared" SLOT_TYPE SLOT_WORDS(c) ", [%2];"
               "tables: .branchtargets store" TABLES(TABLE_LABEL) ";"
               "brx.idx.uni %4, tables;"
               TABLES(TABLE_CASE)
               "store: st.shared" SLOT_TYPE "[%3], " SLOT_WORDS(a) "; }"
               :: "r"(__dp2a_lo(x.x, LOW + 0U, base)), "r"(__dp2a_lo(x.x, HIGH + 0U, base)),
                  "r"(__dp2a_lo(x.y, LOW + 0U, base)), "r"(__dp2a_lo(x.y, HIGH + 0U, base)),
                  "r"(kind - (ENTRY_TABLE - 1))
               : "memory");
  // clang-format on
}

INLINE void pass_barriers(unsigned header) {
  asm volatile("{ .reg .pred more; .reg .b32 left;"
               "and.b32 left, %0, 0xff00; setp.ne.b32 more, left, 0; @!more bra.uni passed;"
               "again: .pragma \"nounroll\"; bar.sync 0;"
               "sub.u32 left, left, 0x100; setp.ne.b32 more, left, 0; @more bra.uni again;"
               "passed: }" ::"r"(header)
               : "memory");
}

INLINE void move_cell(slot *cells, unsigned flop_cells, unsigned turn, unsigned kind, uint2 x) {
  slot *cell = cells + (x.x < flop_cells ? x.x ^ turn : x.x);
  if (kind == ENTRY_FETCH)
    fetch(&slots[x.y], cell);
  else
    *cell = slots[x.y];
}

/* An entry that the inner loop leaves to its caller, and the next group's place in the stream. */
struct pause {
  unsigned header, first, second, next;
};

/* The next entries are on their way from the second-level cache while these run. A job takes every
 * register, so it is not called from here. */
INLINE pause run_entries(tile t, const kernel_path *path, unsigned turn, unsigned at) {
  static_assert(ENTRIES_AHEAD == 4, "a group's headers are one load");
  const uint4 *headers = PROGRAM_ARRAY(t.program, uint4, headers) + at / ENTRIES_AHEAD;
  const uint2 *operands = PROGRAM_ARRAY(t.program, uint2, operands) + 32 * (size_t)at + t.thread;
  const unsigned flop_cells = path->flop_cells;
  unsigned base;
  asm volatile("mov.b32 %0, %1;" : "=r"(base) : "r"((unsigned)__cvta_generic_to_shared(slots)));
  uint4 next = __ldg(headers);
  uint2 ahead[ENTRIES_AHEAD];
#pragma unroll
  for (int k = 0; k < ENTRIES_AHEAD; k++)
    ahead[k] = __ldg(operands + 32 * k);
  for (;;) {
    unsigned group[] = {next.x, next.y, next.z, next.w};
    uint2 present[ENTRIES_AHEAD];
    next = __ldg(++headers);
    operands += 32 * ENTRIES_AHEAD;
    at += ENTRIES_AHEAD;
#pragma unroll
    for (int k = 0; k < ENTRIES_AHEAD; k++) {
      present[k] = ahead[k];
      ahead[k] = __ldg(operands + 32 * k);
    }
#pragma unroll
    for (int k = 0; k < ENTRIES_AHEAD; k++) {
      unsigned kind = ENTRY_KIND(group[k]);
      pass_barriers(group[k]);
      if (__builtin_expect(kind >= ENTRY_TABLE, 1))
        run_gates(base, kind, present[k]);
      else if (kind < ENTRY_AWAIT)
        return pause{group[k], present[k].x, present[k].y, at};
      else if (CELLS && kind == ENTRY_AWAIT)
        await_fetches();
      else if (CELLS)
        move_cell(cells_of(t), flop_cells, turn, kind, present[k]);
    }
  }
}

INLINE int take_step(tile t, const kernel_path *path, unsigned turn) {
  for (pause x = {0, 0, 0, path->streams[t.warp]};;) {
    x = run_entries(t, path, turn, x.next);
    unsigned kind = ENTRY_KIND(x.header), part = x.second >> 17;
    if (kind == ENTRY_END)
      return 1;
    if (kind == ENTRY_JOB) {
      if (unsigned lanes = tested(x.second, part))
        start_job(t.window, ENTRY_JOB_NUMBER(x.header),
                  PROGRAM_ARRAY(t.program, unsigned, ports) + 32 * x.first + t.thread, part,
                  lanes >> t.thread & 1);
    } else if (is_set_anywhere(x.second)) {
      if (kind == ENTRY_CHECK)
        return 0;
      slots[SLOT_STOP].part[0] = 1;
    }
    __syncwarp();
  }
}

extern "C" __global__ void __launch_bounds__(32 * WARPS, 32 / WARPS)
    taro_evaluate(const __grid_constant__ kernel_window window) {
  tile t = {&window, (const kernel_program *)window.program,
            __shfl_sync(EVERY_THREAD, threadIdx.x / 32, 0), threadIdx.x % 32};
  if (owns_lane(t))
    open_window(lane_of(&window, t.warp));
  run_tile(t);
  if (owns_lane(t))
    write_report(lane_of(&window, t.warp));
}
