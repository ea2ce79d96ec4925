/* The entry points of a kernel for one lane. */

const unsigned taro_tile_lanes = TILE_LANES;
const char taro_instructions[] = INSTRUCTIONS;

void taro_evaluate(const kernel_window *window) {
  place p = {window->tiles, window};
  open_window(p);
  while (is_ready(p))
    advance(p);
  for (size_t row = 0; row < REPORT_ROWS; row++)
    window->report[row] = LOAD(p, ROW_LIVE + row) ^ (row == 0);
}
