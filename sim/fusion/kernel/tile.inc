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
INLINE int take_steps(tile t, const kernel_variant *variant, unsigned budget) {
  unsigned steps = 0;
  int fits;
  import_flops(t, variant);
  do {
    fits = take_step(t, variant, steps % 2 * CELL_TURN);
    steps += fits;
  } while (!has_stopped(t) && fits && steps < budget);
  if (steps)
    export_flops(t, variant, steps % 2 * CELL_TURN);
  return fits;
}

/* A variant whose check fails falls back on the one before it. Below CYCLE_VARIANT, each lane then
 * takes general steps up to the start of its next cycle. Above it lies the out-of-reset variant,
 * which is tried again after longer and longer waits, since a reset may last. */
INLINE void run_tile(tile t) {
  unsigned wait = 8;
  for (int variant = VARIANTS - 1, is_midway = 0;;) {
    /* A step is at most a cycle, so no chosen lane's window ends within the budget. */
    unsigned budget = choose_lanes(t, is_midway);
    if (!budget && !is_midway)
      return;
    if (variant == CYCLE_VARIANT && variant < VARIANTS - 1) {
      budget = budget < wait ? budget : wait;
      wait += wait < 512 ? wait : 0;
    }
    int fits = !budget || take_steps(t, &t.bytecode->variants[variant], budget);
    if (budget && fits && is_late(t)) /* only after a step, so that the launch made progress */
      return;
    is_midway = budget && variant < CYCLE_VARIANT;
    variant = !fits ? variant - 1 : is_midway ? variant : VARIANTS - 1;
  }
}
