/* `assign #1 clk = oscillator` gives a clock's waveform again, later, if it swallows no pulse. */
#include "sim/frontend/clock/generator.h"

/* NULL unless the variable is a clock from time zero on. */
static const waveform *waveform_of(const lowering *l, played_clock *buffers, const variable *v) {
  array_each (clock, l->clocks)
    if (clock->played.variable == v && v->width == 1 && clock->kind == DRIVER_LOGIC)
      return &clock->played.wave;
  array_each (buffer, buffers)
    if (buffer->variable == v)
      return &buffer->wave;
  return NULL;
}

/* The wire starts low, so its source must too. */
static void try_wire(const outset *o, const ast *process, played_clock **buffers) {
  lowering *l = o->l;
  const ast *s = ast_child(process, LIST_stmtsp), *own = ast_child(s, LIST_timingControlp);
  const waveform *source = waveform_of(l, *buffers, variable_named(l, ast_child(s, LIST_rhsp)));
  variable *v = variable_named(l, ast_child(s, LIST_lhsp));
  const variable_outset *facts = source ? outset_of(o, v) : NULL;
  if (!facts || source->level || ast_next(s) || v->width != 1 || v->drivers || v->start ||
      array_count(facts->sites) != 1 || (own && net_delay(l, s)) || waveform_of(l, *buffers, v))
    return;
  folder constants = outset_folder(o);
  const ast *delay = own ?: net_delay(l, s);
  uint64_t rise = 0, fall = 0;
  if (!player_find_ticks(&constants, delay, false, &rise) || !rise || rise >= source->high ||
      !player_find_ticks(&constants, delay, true, &fall) || !fall || fall >= source->low)
    return;
  waveform wave = {false, source->first + rise, source->high - rise + fall,
                   source->low - fall + rise};
  arrput(*buffers, ((played_clock){v, .wave = wave}));
}

static bool waits_for_changes(const ast *process) {
  const ast *list = ast_child(process, LIST_sentreep);
  return !list || ast_any_child(item, list, ast_text_is(item, FIELD_edgeType, "CHANGED"));
}

static bool sees_first_values(ast **by_kind[PROCESS_KINDS]) {
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    array_each (process, by_kind[kind])
      if (ast_has(*process, FLAG_WAKES) && waits_for_changes(*process))
        return true;
  return false;
}

played_clock *buffer_find_all(const outset *o, ast **by_kind[PROCESS_KINDS]) {
  ast **wires = sees_first_values(by_kind) ? NULL : by_kind[PROCESS_DELAYED_WIRE];
  played_clock *buffers = NULL;
  for (size_t before = SIZE_MAX; arrlenu(buffers) != before;) { /* one may feed another */
    before = arrlenu(buffers);
    array_each (process, wires)
      try_wire(o, *process, &buffers);
  }
  if (arrlenu(buffers) < arrlenu(wires))
    arrfree(buffers);
  return buffers;
}
