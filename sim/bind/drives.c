/* Decides what drives each input that is no clock. */
#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/passes.h"
#include "sim/options/literal.h"

static bool parse_reset(const char *text, const input_port *input, drive *d, taro_error *error) {
  if (input->width != 1)
    return error_set(error, TARO_BAD_INPUT, "%s has %u bits, and a reset has one", input->name,
                     input->width);
  *d = (drive){.kind = DRIVE_RESET, .level = text[0] == '1'};
  if ((text[0] != '0' && text[0] != '1') || text[1] != ':' ||
      !taro_parse_count(text + 2, &d->cycles))
    return error_set(error, TARO_BAD_INPUT, "expected NAME=LEVEL:N, such as %s=1:4", input->name);
  return true;
}

bool drives_parse_set(arena *a, const char *text, const input_port *input, drive *d,
                      taro_error *error) {
  if (strcmp(text, "seed") == 0) {
    *d = (drive){.kind = DRIVE_SEED};
    return true;
  }
  uint32_t *limbs = arena_new(a, uint32_t, limb_count(input->width));
  *d = (drive){.kind = DRIVE_CONSTANT, .value = limbs};
  return literal_value(text, input->width, limbs, error);
}

static bool bind_held(binder *b, const setting *s, taro_error *error) {
  uint32_t index = names_find_input(b->netlist, setting_target(&b->bound->arena, s), error);
  if (index == NO_INDEX)
    return false;
  const input_port *input = &b->netlist->inputs[index];
  drive *d = &b->drives[index];
  if (d->kind == DRIVE_STREAM)
    return s->is_default ||
           error_set(error, TARO_BAD_INPUT, "the testbench drives %s", input->name);
  const char *text = strchr(s->value, '=') + 1;
  return s->id == OPTION_RESET ? parse_reset(text, input, d, error)
                               : drives_parse_set(&b->bound->arena, text, input, d, error);
}

/* Either all tests have a recording, or none. */
static bool check_recordings(const binder *b, bool is_recorded, taro_error *error) {
  const test *first = b->bound->tests;
  array_each (t, b->bound->tests) {
    if (!t->recording == is_recorded)
      return error_set(error, TARO_BAD_INPUT,
                       "test '%s' has a \"stimulus\" and test '%s' has none: run them apart, with "
                       "--test",
                       (is_recorded ? first : t)->name, (is_recorded ? t : first)->name);
  }
  if (!is_recorded && b->settings->recording_option)
    return settings_refuse_alone(b->settings->recording_option, "--stimulus", error);
  return !is_recorded || !b->settings->testbench ||
         error_set(error, TARO_BAD_INPUT, "a recording and a --testbench cannot drive one run");
}

bool drives_bind_given(binder *b, taro_error *error) {
  bound_design *bound = b->bound;
  uint32_t count = array_count(b->netlist->inputs);
  bool is_recorded = bound->tests && bound->tests->recording;
  b->drives = arena_new(&bound->arena, drive, count);
  b->clocks = arena_new(&bound->arena, waveform, count + 1);
  bound->recorded_clocks = arena_new(&bound->arena, bool, count);
  bound->binding.drives = b->drives;
  bound->binding.clocks = b->clocks;
  bound->binding.recorded = is_recorded;
  bound->binding.checked = b->settings->checks_recording;
  if (!check_recordings(b, is_recorded, error))
    return false;
  for (uint32_t i = 0; i < b->streamed_count; i++)
    b->drives[b->streamed[i]].kind = DRIVE_STREAM;
  array_each (s, b->settings->held)
    if (!(s->is_default && is_recorded) && !bind_held(b, s, error))
      return setting_blame(s, error);
  return true;
}

static void note_random_inputs(const binder *b) {
  const input_port *inputs = b->netlist->inputs;
  const char *list = NULL;
  for (uint32_t i = 0; i < array_count(inputs); i++)
    if (b->drives[i].kind == DRIVE_RANDOM)
      list = names_append(&b->bound->arena, list, inputs[i].name);
  if (list)
    notes_add(b->notes, "random inputs: %s", list);
  for (uint32_t i = 0; i < array_count(inputs); i++) {
    const char *name = inputs[i].name;
    if (b->drives[i].kind != DRIVE_RANDOM)
      continue;
    if (inputs[i].width == 1 &&
        (names_is_reset(name) || (b->uses[i].directly && b->uses[i].sampled)))
      notes_add(b->notes,
                "warning: %s looks like a reset, but is random in every cycle; hold it with "
                "--reset %s=LEVEL:N",
                name, name);
    else if (b->uses[i].directly || (b->uses[i].triggers && names_is_clock(name)))
      notes_add(b->notes, "warning: %s looks like a clock, but is random in every cycle", name);
  }
}

void drives_bind_rest(binder *b) {
  for (uint32_t i = 0; b->bound->binding.recorded && i < array_count(b->netlist->inputs); i++)
    if (b->drives[i].kind == DRIVE_RANDOM)
      b->drives[i].kind = DRIVE_STREAM;
  note_random_inputs(b);
}
