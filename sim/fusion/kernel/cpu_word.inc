/* The CPU's entry point in word form. */

void taro_evaluate(const kernel_window *window) {
  for (unsigned lane = 0; lane < window->lanes; lane += TILE_LANES) {
    place p = place_of(window, lane);
    open_window(p);
    /* advance returns as soon as any lane stops, so that lane's state is kept as it was then. */
    while (LANES_OF(p.active = is_ready(p)))
      advance(p);
    write_report(p);
  }
}
