/* The entry points of a kernel that takes one lane at a time. */

const unsigned taro_tile_lanes = TILE_LANES;
const char taro_instructions[] = INSTRUCTIONS;

void taro_evaluate(const kernel_window *window) {
  for (unsigned lane = 0; lane < window->lanes; lane++) {
    place p = {window->tiles + lane * ROWS, window, lane};
    open_window(p);
    if (is_ready(p))
      advance(p);
    TALLY_CAUSES(window, LOAD(p, ROW_CAUSES));
    for (size_t row = 0; row < REPORT_ROWS; row++)
      READ_BUFFER(p, report, row) = reported(p, row);
  }
}
