/* How a tile of a sliced kernel gets through a window, on either target.
 *
 * Between runs of steps the flops lie in the lanes' private rows, as in word form. A run ends as
 * soon as one of its lanes stops, so that lane's rows keep its state as it was then, and the tile
 * goes on without it. */

/* The out-of-reset variant is tried again after longer and longer waits, since a reset may last. */
typedef struct {
  unsigned left, next;
} reset_wait;

INLINE unsigned choose_variant(unsigned flags, reset_wait *wait) {
  unsigned variant = 0;
  while (variant < WANTED_VARIANTS && !(flags & RAISED_WANTS << variant))
    variant++;
  if (FASTEST_VARIANT == BUSIEST_VARIANT || variant != BUSIEST_VARIANT)
    return variant;
  if (!wait->left)
    return FASTEST_VARIANT;
  wait->left--;
  return BUSIEST_VARIANT;
}

#define FLAG_IF_WANTED(variant, row) | (any_active_has(t, row) ? RAISED_WANTS << (variant) : 0)

/* `steps` counts those of the launch. Returns whether the launch has time for another run. If there
 * is a VARIANT_SAMPLE, a run ends with it. */
INLINE int take_steps(tile t, reset_wait *wait, unsigned *steps) {
  const kernel_home *home = begin_run(t);
  unsigned flags = 0 WANTS_ROWS(FLAG_IF_WANTED), turn = 0, count = 0;
  int late = 0, ends = 0;
  while (!ends) {
    if (HAS_SAMPLE && (flags & RAISED_STOPS || late)) {
      flags = RAISED_WANTS;
      ends = 1;
    }
    unsigned chosen = choose_variant(flags, wait);
    const kernel_variant *variant = &t.bytecode->variants[chosen];
    if (home != &t.bytecode->homes[variant->home]) {
      if (home)
        export_flops(t, home, turn);
      import_flops(t, home = &t.bytecode->homes[variant->home]);
      turn = 0;
    }
    unsigned raised = take_step(t, variant, turn, ++*steps);
    if (FASTEST_VARIANT != BUSIEST_VARIANT && raised & RAISED_GIVES_UP) {
      wait->left = wait->next;
      wait->next += wait->next < 512 ? wait->next : 0;
      continue;
    }
    flags = raised;
    if (WANTED_VARIANTS && !HAS_SAMPLE)
      count_step(t, chosen == FASTEST_VARIANT ? BUSIEST_VARIANT : chosen, &count);
    turn ^= CELLS && variant->takes_turn ? CELL_TURN : 0;
    late = late || is_late(t);
    ends |= !HAS_SAMPLE && (flags & RAISED_STOPS || late);
  }
  end_run(t, home, turn);
  tally_steps(t, count);
  return !late;
}

INLINE void run_tile(tile t) {
  reset_wait wait = {0, 8};
  unsigned steps = 0;
  while (choose_lanes(t) && take_steps(t, &wait, &steps))
    ;
}
