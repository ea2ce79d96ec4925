/* Where a GPU drives a display, a watchdog ends a launch that lasts a few seconds. No number of
 * cycles is safe, since one `while` loop in a testbench can take millions of steps in one cycle. So
 * a kernel for such a GPU looks at the clock after each step, and stops at its launch's deadline.
 * The back end then launches it again. Without HAS_DEADLINE, all of this folds away. */

INLINE unsigned long long now() {
  unsigned long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

INLINE bool has_time(place p) {
#if HAS_DEADLINE
  return now() < p.deadline;
#else
  return true;
#endif
}

/* Opens the window, and returns whether the lane takes a step in this launch. The first lane that
 * is ready starts the clock and always takes one, so that every launch makes progress. */
INLINE bool begin_launch(place &p) {
#if ROW_READ
  if (!p.window->continues && LOAD(p, ROW_ASKS) % 2)
    reads_take_cursors(reader_of(p));
#endif
  open_window(p);
#if HAS_DEADLINE
  if (!is_ready(p))
    return false;
  unsigned long long *shared = &p.window->launch->deadline;
  unsigned long long own = now() + p.window->launch_nanoseconds;
  unsigned long long earlier = *(volatile unsigned long long *)shared;
  earlier = earlier ? earlier : atomicCAS(shared, 0, own);
  p.deadline = earlier ? earlier : own;
  return !earlier || has_time(p);
#else
  return is_ready(p);
#endif
}

INLINE void end_launch(place p) {
#if ROW_READ
  if (!LOAD(p, ROW_LIVE))
    reads_give_positions(reader_of(p));
#endif
#if HAS_DEADLINE
  if (is_ready(p))
    p.window->launch->unfinished = 1;
#endif
}
