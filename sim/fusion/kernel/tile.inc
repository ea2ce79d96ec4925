/* How a tile of a sliced kernel gets through a window, on either target.
 *
 * Between runs of steps the flops lie in the lanes' private rows, as in word form. A run ends as
 * soon as one of its lanes stops, so that lane's rows keep its state as it was then, and the tile
 * goes on without it. */

INLINE bit is_chosen(place p, int is_midway) {
#ifdef ROW_FRESH
  if (is_midway)
    return is_ready(p) & NOT(BIT(LOAD(p, ROW_FRESH), 0));
#endif
  return is_ready(p);
}

/* Returns whether the last step was taken, which only a shortcut's may not be. */
INLINE int take_steps(tile t, const kernel_path *path, unsigned budget) {
  unsigned steps = 0;
  int fits;
  import_flops(t, path);
  do {
    fits = take_step(t, path, steps % 2 * CELL_TURN);
    steps += fits;
  } while (!has_stopped(t) && fits && steps < budget);
  if (steps)
    export_flops(t, path, steps % 2 * CELL_TURN);
  return fits;
}

/* Where a shortcut does not fit, each lane goes the long way to the start of its next cycle. */
INLINE void run_tile(tile t) {
#ifdef ROW_FRESH
  const int usual = 1;
#else
  const int usual = 0;
#endif
  for (int path = usual, is_midway = 0;;) {
    /* A step is at most a cycle, so no chosen lane's window ends within the budget. */
    unsigned budget = choose_lanes(t, is_midway);
    if (!budget && !is_midway)
      return;
    int fits = budget && take_steps(t, &t.program->paths[path], budget);
    is_midway = budget && path != usual;
    path = !budget || (fits && !is_midway) ? usual : 0;
  }
}
