/* Takes at least one step in each active lane. A tile takes the shortcut together. If its check
 * fails, each lane takes general steps up to the start of its next cycle. */
INLINE void advance(place p) {
#ifdef ROW_FRESH
  if (shortcut(p))
    return;
  do
    general(p);
  while (KEEP_ACTIVE(p, is_ready(p) & NOT(BIT(LOAD(p, ROW_FRESH), 0))));
#else
  general(p);
#endif
}
