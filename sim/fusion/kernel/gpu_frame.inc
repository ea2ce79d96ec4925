/* What the GPU's kernels have in either form. */

/* The unaligned form, as in gpu_entries.inc. */
INLINE void barrier() {
  asm volatile("barrier.sync 0;" ::: "memory");
}

INLINE place place_of(const kernel_window *window, unsigned lane) {
  size_t tile = lane / GPU_TILE_LANES;
  return place{window->tiles + tile * ROWS * GPU_TILE_LANES + lane % GPU_TILE_LANES, window, lane};
}

INLINE void write_report(place p) {
  if (p.lane % 61 == 0) {
    TALLY_CAUSES(p.window, LOAD(p, ROW_CAUSES));
  }
  for (unsigned row = 0; row < REPORT_ROWS; row++)
    BUFFER(p, report, row) = reported(p, row);
  unsigned sent = ROW_ASKS && p.window->sent_records ? LOAD(p, ROW_RECORDED) : 0;
  for (unsigned row = 0; row < min(sent, GPU_SENT_ROWS); row++)
    BUFFER(p, sent_records, row) = BUFFER(p, records, row);
}

/* The grid's second dimension shares out the rows. */
extern "C" __global__ void taro_load(const __grid_constant__ kernel_window window,
                                     const kernel_start *starts, unsigned count, kernel_base base) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count)
    return;
  kernel_start start = starts[index];
  place p = place_of(&window, start.lane);
  for (size_t row = blockIdx.y; row < ROWS; row += gridDim.y) {
    unsigned value = row < 4 ? starts[index].head[row] : base.rows[row];
    if (base.draws && base.draws[row].mask)
      value = kernel_draw_row(&start, base.draws[row], value);
    /* Writing one word of a sector costs the memory a read too. */
    if (LOAD(p, row) != value)
      STORE(p, row, value);
  }
  if (window.pool_bytes)
    page_start(kernel_pool(&window, start.lane), base.pool, blockIdx.y, gridDim.y);
}

/* A warp for each move. */
extern "C" __global__ void taro_move(const kernel_move *moves, unsigned count) {
  unsigned index = (blockIdx.x * blockDim.x + threadIdx.x) / GPU_TILE_LANES;
  if (index < count)
    kernel_do_move(moves[index], threadIdx.x % GPU_TILE_LANES, GPU_TILE_LANES);
}

/* A block for each lane. */
extern "C" __global__ void __launch_bounds__(GPU_GROWTH_THREADS)
    taro_grow(const kernel_growth *growths) {
  kernel_begin_growth(growths[blockIdx.x], threadIdx.x, blockDim.x);
  barrier();
  kernel_end_growth(growths[blockIdx.x], threadIdx.x, blockDim.x);
}

/* The grid's second dimension shares out the rows and the pages. */
extern "C" __global__ void taro_digest(const kernel_lane *lanes, unsigned count, kernel_digest d,
                                       unsigned long long *sums) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    atomicAdd(&sums[index], kernel_do_digest(d, lanes[index], blockIdx.y, gridDim.y));
}
