/* What the GPU's kernels have in either form. */

INLINE place place_of(const kernel_window *window, unsigned lane) {
  size_t tile = lane / GPU_TILE_LANES;
  return place{window->tiles + tile * ROWS * GPU_TILE_LANES + lane % GPU_TILE_LANES, window, lane};
}

INLINE void write_report(place p) {
  BUFFER(p, report, 0) = !LOAD(p, ROW_LIVE);
  for (unsigned row = 1; row < REPORT_ROWS; row++)
    BUFFER(p, report, row) = LOAD(p, ROW_LIVE + row);
}

/* The grid's second dimension shares out the rows. */
extern "C" __global__ void taro_load(const __grid_constant__ kernel_window window,
                                     const kernel_start *starts, unsigned count,
                                     const unsigned *images, page_pool empty) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count)
    return;
  const kernel_start *start = &starts[index];
  const unsigned *image = images + start->image * ROWS;
  place p = place_of(&window, start->lane);
  for (size_t row = blockIdx.y; row < ROWS; row += gridDim.y)
    STORE(p, row, row < 4 ? start->head[row] : image[row]);
  empty.image = start->pages;
  if (window.pool_bytes)
    page_start(kernel_pool(&window, start->lane), empty, blockIdx.y, gridDim.y);
}
