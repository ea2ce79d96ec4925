#include "sim/bind/drives.h"

#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/presets.h"
#include "sim/bind/resets.h"
#include "sim/options/literal.h"
#include "sim/stimulus/recording.h"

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
  taro_sim *sim = b->sim;
  uint32_t index = names_find_input(sim->netlist, setting_target(&sim->arena, s), error);
  if (index == NO_INDEX)
    return false;
  const input_port *input = &sim->netlist->inputs[index];
  drive *d = &b->drives[index];
  if (d->kind == DRIVE_STREAM)
    return s->is_default ||
           error_set(error, TARO_BAD_INPUT, "the testbench drives %s", input->name);
  const char *text = strchr(s->value, '=') + 1;
  return s->id == OPTION_RESET ? parse_reset(text, input, d, error)
                               : drives_parse_set(&sim->arena, text, input, d, error);
}

static bool bind_given(taro_sim *sim, binder *b, taro_error *error) {
  uint32_t count = array_count(sim->netlist->inputs);
  *b = (binder){.sim = sim,
                .drives = arena_new(&sim->arena, drive, count),
                .clocks = arena_new(&sim->arena, waveform, count + 1)};
  b->recorded_clocks = arena_new(&sim->arena, bool, count);
  sim->main.binding = (binding){.drives = b->drives, .clocks = b->clocks};
  if (!recording_wanted(sim, &sim->main.binding.recorded, error))
    return false;
  for (uint32_t i = 0; i < sim->testbench.input_count; i++)
    b->drives[sim->testbench.inputs[i]].kind = DRIVE_STREAM;
  array_each (s, sim->options->settings) {
    if (s->is_default && sim->main.binding.recorded)
      continue;
    if ((s->id == OPTION_RESET || s->id == OPTION_SET) && !bind_held(b, s, error))
      return setting_blame(s, error);
  }
  return clocks_bind_given(b, error);
}

static void note_random_inputs(const binder *b) {
  taro_sim *sim = b->sim;
  const input_port *inputs = sim->netlist->inputs;
  const char *list = NULL;
  for (uint32_t i = 0; i < array_count(inputs); i++)
    if (b->drives[i].kind == DRIVE_RANDOM)
      list = names_append(&sim->arena, list, inputs[i].name);
  if (list)
    simulation_note(sim, "random inputs: %s", list);
  for (uint32_t i = 0; i < array_count(inputs); i++) {
    const char *name = inputs[i].name;
    if (b->drives[i].kind != DRIVE_RANDOM)
      continue;
    if (inputs[i].width == 1 &&
        (names_is_reset(name) || (b->uses[i].directly && b->uses[i].sampled)))
      simulation_note(sim,
                      "warning: %s looks like a reset, but is random in every cycle; hold it with "
                      "--reset %s=LEVEL:N",
                      name, name);
    else if (b->uses[i].directly || (b->uses[i].triggers && names_is_clock(name)))
      simulation_note(sim, "warning: %s looks like a clock, but is random in every cycle", name);
  }
}

bool drives_bind(taro_sim *sim, taro_error *error) {
  binder b;
  if (!bind_given(sim, &b, error) || !presets_bind_inputs(&b, error))
    return false;
  b.uses = edges_find(&sim->arena, sim->netlist);
  if (!clocks_bind_found(&b, error) || (sim->main.binding.recorded && !recording_bind(&b, error)) ||
      !presets_check_inputs(&b, error))
    return false;
  note_random_inputs(&b);
  resets_bind(&sim->adapted, b.drives);
  return true;
}

bool drives_check(const netlist *n, const taro_options *options, taro_error *error) {
  taro_sim trial = {.netlist = n, .options = options};
  binder b;
  bool ok = bind_given(&trial, &b, error);
  arena_free(&trial.arena);
  return ok;
}
