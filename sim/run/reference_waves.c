/* Beside the waves of a run with a fault or a mutant, writes those of the same run without. */
#include <string.h>

#include "sim/base/text.h"
#include "sim/run/simulation.h"

/* w.vcd.gz becomes w.reference.vcd.gz. */
static const char *name_beside(arena *a, const char *path) {
  size_t length = strlen(path);
  length -= ends_with(path, length, ".gz") ? strlen(".gz") : 0;
  length -= ends_with(path, length, ".vcd") || ends_with(path, length, ".fst") ? strlen(".vcd") : 0;
  return arena_printf(a, "%.*s.reference%s", (int)length, path, path + length);
}

static bool is_kept(option_id id) {
  bool shapes_waves =
      id == OPTION_VCD || id == OPTION_FST || (id >= OPTION_WAVE_SEEDS && id <= OPTION_WAVE_SCOPE);
  bool chooses_lanes = id == OPTION_SHARD || id == OPTION_ONLY || id == OPTION_RERUN_FAILED;
  unsigned dropped = TARO_OPTIONS_OUTPUT | TARO_OPTIONS_REGRESSION | TARO_OPTIONS_VARIATION;
  return shapes_waves || chooses_lanes || !(taro_option_at(id)->group & dropped);
}

static taro_options *plain_options(taro_sim *sim, taro_error *error) {
  taro_options *own = options_copy(sim->watchers, error);
  array_clear(own->settings);
  array_each (given, sim->settings.all) {
    setting s = *given;
    if (s.id == OPTION_VCD || s.id == OPTION_FST)
      s.value = name_beside(&sim->arena, s.value);
    if (is_kept(s.id))
      arrput(own->settings, s);
    else if (s.id == OPTION_RESULTS || s.id == OPTION_JUNIT || s.id == OPTION_HTML)
      taro_options_declare_file(own, TARO_FILE_WRITTEN, "a report", s.value);
  }
  return own;
}

bool taro_sim_write_reference_waves(taro_sim *sim, const volatile int *signal, taro_error *error) {
  if (!sim->replayed.plain || (!sim->settings.vcd && !sim->settings.fst))
    return true;
  if (sim->bound.host.runs_commands) {
    notes_add(&sim->notes, "the reference gets no waves, since its run would repeat $system");
    return true;
  }
  taro_options *own = plain_options(sim, error);
  taro_sim *plain = simulation_create(sim->replayed.plain, NULL, own, error);
  taro_results *results = NULL;
  if (plain) {
    plain->outputs = sim->outputs;
    plain->settings.drops_files = true;
    results = taro_sim_run(plain, &(taro_run){.summary_only = true, .signal = signal}, error);
  }
  array_each (s, results ? own->settings : NULL)
    if (s->id == OPTION_VCD || s->id == OPTION_FST)
      notes_add(&sim->notes, "waves of the reference: %s", s->value);
  bool ok = results;
  taro_results_destroy(results);
  taro_sim_destroy(plain);
  taro_options_destroy(own);
  return ok || error_prefix(error, "the waves of the reference: ");
}
