/* The CPU's entry points. */

const unsigned taro_tile_lanes = TILE_LANES;
const char taro_instructions[] = INSTRUCTIONS;

void taro_evaluate(const kernel_window *window) {
  for (unsigned lane = 0; lane < window->lanes; lane += TILE_LANES) {
    place p = {(word *)(window->tiles + (size_t)lane * ROWS), window, lane};
    open_window(p);
    /* advance returns as soon as any lane stops, and so that lane's state is kept as it was then.
     */
    while (LANES_OF(p.active = is_ready(p)))
      advance(p);
    for (size_t row = 0; row < REPORT_ROWS; row++)
      for (unsigned i = 0; i < TILE_LANES && lane + i < window->lanes; i++)
        window->report[row * window->lanes + lane + i] = LOAD(p, ROW_LIVE + row)[i] ^ (row == 0);
  }
}
