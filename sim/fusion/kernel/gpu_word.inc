/* The GPU's entry point in word form. */

extern "C" __global__ void __launch_bounds__(GPU_BLOCK_LANES, 1)
    taro_evaluate(const __grid_constant__ kernel_window window) {
  unsigned lane = blockIdx.x * blockDim.x + threadIdx.x;
  if (lane >= window.lanes)
    return;
  place p = place_of(&window, lane);
  if (begin_launch(p))
    advance(p);
  end_launch(p);
  write_report(p);
}
