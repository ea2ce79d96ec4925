/* Serves requests from cursors: see reads.h. */

INLINE reading_lane reader_of(place p) {
  return reading_lane{p.window, p.lane, &LOAD(p, ROW_REPLY), &LOAD(p, ROW_CURSORS), GPU_TILE_LANES};
}

/* For the states of a loop in word form. */
INLINE void serve_read(place p, word &read, bit &asks, bit &live, word &recorded) {
  unsigned rows = ANY(asks) ? reads_serve(reader_of(p), read, recorded) : 0;
  read = 0;
  recorded -= rows;
  live |= B(rows);
  asks &= B(!rows);
}

/* For a lane whose states are in its rows. */
OUTLINE void serve_read_in_rows(place p) {
  bit asks = BIT(LOAD(p, ROW_ASKS), 0), live = BIT(LOAD(p, ROW_LIVE), 0);
  serve_read(p, LOAD(p, ROW_READ), asks, live, LOAD(p, ROW_RECORDED));
  STORE(p, ROW_ASKS, WORD(asks));
  STORE(p, ROW_LIVE, WORD(live));
}
