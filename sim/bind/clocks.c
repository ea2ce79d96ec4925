/* A binding's clocks: those that the options name, those that the design makes, and the one input
 * that must be a clock where none is named. */
#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/passes.h"
#include "sim/options/literal.h"

#define DEFAULT_PERIOD "10"
enum { SURELY = 5 }; /* the greatest likelihood of being a clock */

static void add_clock(binder *b, uint32_t input, waveform wave) {
  binding *clocking = &b->bound->binding;
  if (input != NO_INDEX)
    b->drives[input] = (drive){.kind = DRIVE_CLOCK, .clock = clocking->clock_count};
  b->clocks[clocking->clock_count++] = wave;
}

/* The recordings drive it, and it is only counted. */
static void add_recorded_clock(binder *b, uint32_t input) {
  binding *clocking = &b->bound->binding;
  b->drives[input].kind = DRIVE_STREAM;
  b->bound->recorded_clocks[input] = true;
  if (clocking->clock_count > 0 || clocking->cycle == CYCLE_SIGNAL)
    return;
  clocking->cycle = CYCLE_SIGNAL;
  clocking->counted = netlist_add_leaf(b->netlist, OP_INPUT, input);
}

/* `timing` is PERIOD[:PHASE], or NULL. The clock starts low, and the phase delays its edges. */
static bool add_timed_clock(binder *b, uint32_t input, char *timing, taro_error *error) {
  const netlist *n = b->netlist;
  if (b->bound->binding.recorded && !timing) {
    add_recorded_clock(b, input);
    return true;
  }
  const char *period_text = timing ? strsep(&timing, ":") : DEFAULT_PERIOD;
  uint64_t period = 0;
  uint64_t phase = 0;
  if (!literal_ticks(period_text, n, &period, error) ||
      (timing && !literal_ticks(timing, n, &phase, error)))
    return false;
  if (period < 2)
    return error_set(error, TARO_BAD_INPUT, "a period is at least %s, twice the time precision",
                     literal_time_text(&b->bound->arena, n, 2));
  uint64_t low = period - period / 2;
  add_clock(b, input, (waveform){.first = low + phase, .high = period / 2, .low = low});
  return true;
}

static bool bind_input(binder *b, uint32_t index, char *timing, taro_error *error) {
  const input_port *input = &b->netlist->inputs[index];
  if (input->width != 1)
    return error_set(error, TARO_BAD_INPUT, "%s has %u bits, and a clock has one", input->name,
                     input->width);
  if (b->drives[index].kind != DRIVE_RANDOM)
    return error_set(error, TARO_BAD_INPUT, "%s is already driven", input->name);
  if (!input->generated)
    return add_timed_clock(b, index, timing, error);
  add_clock(b, index, input->wave);
  return !timing || error_set(error, TARO_BAD_INPUT, "the design sets this clock's period");
}

static bool bind_counted(binder *b, node_id value, bool has_timing, taro_error *error) {
  uint32_t width = netlist_width(b->netlist, value);
  if (width != 1)
    return error_set(error, TARO_BAD_INPUT, "it has %u bits, and a clock has one", width);
  if (has_timing || b->bound->clock_name)
    return error_set(error, TARO_BAD_INPUT,
                     "an internal signal is only counted, so it must come first, with no period");
  if (netlist_constant(b->netlist, value))
    return error_set(error, TARO_BAD_INPUT, "this signal never changes");
  b->bound->binding.cycle = CYCLE_SIGNAL;
  b->bound->binding.counted = value;
  return true;
}

static bool bind_named(binder *b, const char *name, char *timing, taro_error *error) {
  const netlist *n = b->netlist;
  array_each (input, n->inputs) {
    if (strcmp(input->name, name) == 0)
      return bind_input(b, (uint32_t)(input - n->inputs), timing, error);
  }
  const named_signal *signal = names_find_signal(n, name);
  if (!signal)
    return names_find_input(n, name, error) != NO_INDEX;
  const netlist *plain = b->variation ? b->variation->plain : n; /* a tap is no logic */
  const named_signal *untapped = names_find_signal(plain, name);
  const node *x = untapped ? &plain->nodes[untapped->value] : &n->nodes[signal->value];
  return x->op == OP_INPUT ? bind_input(b, x->index, timing, error)
                           : bind_counted(b, signal->value, timing != NULL, error);
}

bool clocks_bind_given(binder *b, taro_error *error) {
  array_each (s, b->settings->clocks) {
    char *timing = arena_strdup(&b->bound->arena, s->value);
    const char *name = strsep(&timing, ":");
    if (!bind_named(b, name, s->is_default && b->bound->binding.recorded ? NULL : timing, error))
      return setting_blame(s, error);
    b->bound->clock_name = b->bound->clock_name ?: name;
  }
  return true;
}

static bool makes_clocks(const netlist *n) {
  array_each (input, n->inputs) {
    if (input->generated)
      return true;
  }
  return false;
}

/* How likely an undriven input is to be a clock; 0 if it cannot be. */
static int likelihood(const binder *b, uint32_t index) {
  const input_port *input = &b->netlist->inputs[index];
  input_use use = b->uses[index];
  if (input->generated || input->width != 1 || b->drives[index].kind != DRIVE_RANDOM ||
      names_is_reset(input->name))
    return 0;
  bool named = names_is_clock(input->name);
  if (!named && makes_clocks(b->netlist))
    return 0;
  if (!use.triggers) /* of latches, or of logic that nothing reads */
    return named && !use.sampled;
  if (use.sampled && !(named && use.directly))
    return 2 + named;
  return named || use.directly ? SURELY : SURELY - 1;
}

uint32_t clocks_guess_main(const binder *b) {
  uint32_t found = NO_INDEX;
  for (uint32_t i = 0; i < array_count(b->netlist->inputs); i++)
    if (likelihood(b, i) > (found == NO_INDEX ? 0 : likelihood(b, found)))
      found = i;
  return found;
}

static bool find_input_clock(binder *b, taro_error *error) {
  const input_port *inputs = b->netlist->inputs;
  int best = 0;
  uint32_t found = NO_INDEX;
  const char *list = NULL;
  for (uint32_t i = 0; i < array_count(inputs); i++) {
    int rank = likelihood(b, i);
    if (rank == 0 || rank < best)
      continue;
    found = rank > best ? i : NO_INDEX;
    list = names_append(&b->bound->arena, rank > best ? NULL : list, inputs[i].name);
    best = rank;
  }
  if (best == 0)
    return true;
  if (found == NO_INDEX)
    return error_set(error, TARO_BAD_INPUT,
                     "several inputs could be clocks: %s; name each clock with "
                     "--clock NAME[:PERIOD], the main one first",
                     list);
  b->bound->clock_name = b->bound->clock_name ?: inputs[found].name;
  return add_timed_clock(b, found, NULL, error);
}

static void note_clocks(const binder *b) {
  const netlist *n = b->netlist;
  const char *list = NULL;
  for (uint32_t clock = 0; clock < b->bound->binding.clock_count; clock++)
    for (uint32_t i = 0; i < array_count(n->inputs); i++) {
      if (b->drives[i].kind != DRIVE_CLOCK || b->drives[i].clock != clock)
        continue;
      uint64_t period = b->clocks[clock].high + b->clocks[clock].low;
      list = names_append(&b->bound->arena, list,
                          arena_printf(&b->bound->arena, "%s (%s)", n->inputs[i].name,
                                       literal_time_text(&b->bound->arena, n, period)));
    }
  if (b->bound->binding.cycle == CYCLE_POINT)
    notes_add(b->notes,
              "no clock: each time step counts as a cycle, unless --clock names a signal");
  else if (list && !b->settings->clocks)
    notes_add(b->notes, "clock found: %s", list);
}

bool clocks_bind_found(binder *b, taro_error *error) {
  const netlist *n = b->netlist;
  binding *clocking = &b->bound->binding;
  bool has_clock =
      clocking->clock_count > 0 || memchr(b->bound->recorded_clocks, true, arrlenu(n->inputs));
  if (!has_clock && !find_input_clock(b, error))
    return false;
  array_each (input, n->inputs) {
    uint32_t index = (uint32_t)(input - n->inputs);
    if (!input->generated || b->drives[index].kind == DRIVE_CLOCK)
      continue;
    b->bound->clock_name = b->bound->clock_name ?: input->name;
    add_clock(b, index, input->wave);
  }
  for (uint32_t i = 0; clocking->recorded && i < array_count(n->inputs); i++)
    if (likelihood(b, i) == SURELY)
      add_recorded_clock(b, i);
  /* Logic without a clock takes new inputs at the pace of one that drives nothing. */
  bool paced = clocking->clock_count == 0 && n->wake == NO_NODE && array_count(n->inputs) > 0;
  if (paced && !clocking->recorded && !add_timed_clock(b, NO_INDEX, NULL, error))
    return false;
  if (clocking->clock_count == 0 && clocking->cycle != CYCLE_SIGNAL)
    clocking->cycle = CYCLE_POINT;
  note_clocks(b);
  return true;
}
