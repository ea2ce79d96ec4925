#include "sim/run/simulation.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "sim/base/clock.h"
#include "sim/base/process.h"
#include "sim/bind/conditions.h"
#include "sim/bind/data_files.h"
#include "sim/bind/drives.h"
#include "sim/bind/power_up.h"
#include "sim/bind/presets.h"
#include "sim/engine/hangs.h"
#include "sim/engine/procedures.h"
#include "sim/engine/time_zero.h"
#include "sim/options/verilator_plusarg.h"
#include "sim/run/backends.h"
#include "sim/run/inputs.h"
#include "sim/run/resolved.h"

void simulation_note(taro_sim *sim, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  arrlast(sim->notes) = arena_strdup(&sim->arena, text);
  arrput(sim->notes, NULL);
  sim->facts.notes = sim->notes;
}

bool simulation_has_effect(const taro_sim *sim, effect_kind kind) {
  array_each (e, sim->design->netlist->effects) {
    if (e->kind == kind)
      return true;
  }
  return false;
}

bool simulation_can_end(const taro_sim *sim) {
  return simulation_has_effect(sim, EFFECT_FINISH) || simulation_has_effect(sim, EFFECT_FAIL) ||
         sim->main.binding.clock_count == 0 || sim->recordings;
}

/* An option that would do nothing is refused. */
static bool check_needs(const taro_options *options, taro_error *error) {
  static const option_id needs[][2] = {{OPTION_COVER_SET, OPTION_COVERAGE},
                                       {OPTION_TESTBENCH_ARG, OPTION_TESTBENCH}};
  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
    if (options_find(options, needs[i][0]) && !options_find(options, needs[i][1]))
      return error_set(error, TARO_BAD_INPUT, "--%s needs --%s", taro_option_at(needs[i][0])->name,
                       taro_option_at(needs[i][1])->name);
  return true;
}

static bool open_testbench(taro_sim *sim, taro_error *error) {
  const char *path = options_text(sim->options, OPTION_TESTBENCH);
  if (path && !testbench_open(&sim->testbench, &sim->arena, sim->netlist, path,
                              options_text(sim->options, OPTION_TESTBENCH_ARG), error))
    return false;
  sim->can_stop_lanes = sim->testbench.calls.check != NULL;
  if (sim->can_stop_lanes)
    adapt_stamp_effects(&sim->adapted);
  return true;
}

static bool bind_coverage(taro_sim *sim, taro_error *error) {
  if (!options_find(sim->options, OPTION_COVERAGE))
    return true;
  if (!sim->netlist->cover_points)
    return error_set(error, TARO_BAD_INPUT,
                     "--coverage: the design has no coverage points; import its sources with "
                     "--cover line,toggle,user");
  if (sim->can_stop_lanes && options_count(sim->options, OPTION_WINDOW, 0) != 1)
    simulation_note(sim, "warning: a lane that the testbench ends is covered to the end of its "
                         "window, unless --window 1 is given");
  sim->cover = cover_plan_make(sim->netlist, &sim->main.binding);
  sim->main.binding.cover = &sim->cover;
  return true;
}

static bool declare_files(taro_sim *sim, taro_error *error) {
  inputs_declare(sim);
  array_each (file, sim->options->files)
    guard_declare(&sim->guard, file->use, file->role, file->path);
  return guard_check(&sim->guard, error);
}

static void describe(taro_sim *sim) {
  const taro_options *options = sim->options;
  array_each (t, sim->tests) {
    sim->facts.lanes += t->lanes;
    array_each (plusarg, t->plusargs)
      sim->facts.quiet |= verilator_plusarg_is_quiet(*plusarg);
  }
  sim->facts.streams = sim->testbench.library || sim->recordings;
  sim->facts.seed = sim->tests->first_seed;
  sim->facts.cycles =
      array_count(sim->tests) == 1 ? sim->tests->cycles : options_count(options, OPTION_CYCLES, 0);
  sim->facts.threads = (unsigned)options_count(options, OPTION_THREADS, process_cores());
  array_each (s, options->settings) {
    if (taro_option_at(s->id)->group == TARO_OPTIONS_STIMULUS && s->id != OPTION_LANES &&
        s->id != OPTION_SEED)
      arrput(sim->option_words, setting_word(&sim->arena, s));
  }
  if (!sim->tests->cycles && !sim->tests->conditions && !sim->can_stop_lanes &&
      sim->main.binding.clock_count && !sim->recordings && !sim->hangs.can_finish &&
      simulation_has_effect(sim, EFFECT_FAIL))
    simulation_note(sim, "warning: without --cycles or $finish, only a failure ends a lane");
}

taro_sim *taro_sim_create(const taro_design *from, const taro_options *options, taro_error *error) {
  arena a = {0};
  taro_sim *sim = arena_new(&a, taro_sim, 1);
  *sim = (taro_sim){
      .arena = a, .design = from->design, .options = options, .outputs = from->facts.outputs};
  arrput(sim->notes, NULL);
  sim->facts.notes = sim->notes;
  guard_begin(&sim->guard);
  data_files_begin(&sim->files);
  adapt_begin(&sim->adapted, from->design->netlist);
  sim->netlist = &sim->adapted.netlist;
  if (!process_check_locale(error) || !check_needs(options, error) ||
      !test_list_create(&sim->tests, &sim->left_out, &sim->arena, sim->netlist, options, error) ||
      !open_testbench(sim, error) || !drives_bind(sim, error) || !presets_bind_files(sim, error) ||
      !conditions_bind(sim, error) || !bind_coverage(sim, error) || !declare_files(sim, error)) {
    taro_sim_destroy(sim);
    return NULL;
  }
  location delay = sim->netlist->ignored_delay;
  if (delay.file)
    simulation_note(sim, "warning: %s:%u: `specify` delays are ignored", delay.file, delay.line);
  power_up_bind(sim);
  hangs_bind(sim);
  sim->process_writes = time_zero_find_writes(&sim->arena, sim->netlist);
  describe(sim);
  return sim;
}

void taro_sim_destroy(taro_sim *sim) {
  if (!sim)
    return;
  backends_close(sim);
  taro_scheduler_destroy(sim->scheduler);
  test_list_destroy(sim->tests);
  test_list_destroy(sim->left_out);
  conditions_end(sim);
  hangs_end(sim);
  cover_plan_free(&sim->cover);
  arrfree(sim->trackers);
  arrfree(sim->main.binding.watched);
  arrfree(sim->main.binding.exposed_states);
  arrfree(sim->main.binding.exposed_memories);
  testbench_close(&sim->testbench);
  adapt_end(&sim->adapted);
  data_files_end(&sim->files);
  guard_end(&sim->guard);
  arrfree(sim->notes);
  arrfree(sim->option_words);
  arena a = sim->arena;
  arena_free(&a);
}

void taro_sim_observe(taro_sim *sim, void (*observe)(const taro_window *window), void *context) {
  assert(!sim->scheduler || sim->observe);
  sim->observe = observe;
  sim->observer = context;
}

bool simulation_prepare(taro_sim *sim, taro_error *error) {
  if (sim->prepared)
    return true;
  if (sim->observe && sim->recordings)
    return error_set(error, TARO_BAD_INPUT, "a run from a recording cannot be observed");
  double start = clock_seconds();
  sim->memory_uses = memory_uses_find(&sim->arena, sim->netlist, &sim->main.binding);
  bool ok = presets_check_programs(sim, error) && procedures_share_setup(sim, error);
  data_files_note(sim);
  if (!ok)
    return false;
  if (procedures_may_halt(sim))
    adapt_allow_halt(&sim->adapted);
  sim->main.binding.same_memories = array_count(sim->tests) == 1 && sim->tests->image;
  sim->main.binding.trace = sim->can_stop_lanes || sim->observe;
  sim->facts.compile_seconds = clock_seconds() - start;
  sim->prepared = true;
  return true;
}

bool taro_sim_compile(taro_sim *sim, taro_error *error) {
  if (sim->scheduler)
    return true;
  if (!simulation_prepare(sim, error))
    return false;
  double start = clock_seconds();
  if (!sim->main.backend && !backends_open(sim, error))
    return false;
  sim->scheduler = taro_scheduler_create(&(taro_scheduler_options){.workers = sim->facts.threads});
  sim->facts.compile_seconds += clock_seconds() - start - sim->facts.start_seconds;
  return sim->scheduler || error_from_errno(error, errno, "start", "the workers");
}

const taro_sim_facts *taro_sim_describe(const taro_sim *sim) {
  return &sim->facts;
}

const design *resolved_design(const taro_sim *sim) {
  return sim->design;
}

const binding *resolved_binding(const taro_sim *sim) {
  return &sim->main.binding;
}

const char *resolved_clock_name(const taro_sim *sim) {
  return sim->clock_name;
}

const design_file *resolved_files(const taro_sim *sim) {
  return sim->files.used;
}

const char *const *resolved_plusargs(const taro_sim *sim) {
  return sim->tests->plusargs;
}

size_t resolved_test_count(const taro_sim *sim) {
  return arrlenu(sim->tests);
}
