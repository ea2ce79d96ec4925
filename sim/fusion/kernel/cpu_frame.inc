/* What the CPU's kernels have in either form. */

const unsigned taro_tile_lanes = TILE_LANES;
const char taro_instructions[] = INSTRUCTIONS;

INLINE place place_of(const kernel_window *window, unsigned lane) {
  return (place){(word *)(window->tiles + (size_t)lane * ROWS), window, lane};
}

INLINE void write_report(place p) {
  const kernel_window *window = p.window;
  TALLY_CAUSES(window, LOAD(p, ROW_CAUSES)[0]);
  for (size_t row = 0; row < REPORT_ROWS; row++)
    for (unsigned i = 0; i < TILE_LANES && p.lane + i < window->lanes; i++)
      window->report[row * window->lanes + p.lane + i] = reported(p, row)[i];
}
