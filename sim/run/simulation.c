#include "sim/run/simulation.h"

#include <assert.h>
#include <errno.h>

#include "sim/base/clock.h"
#include "sim/base/process.h"
#include "sim/bind/bind.h"
#include "sim/bind/descriptors.h"
#include "sim/bind/expose.h"
#include "sim/dpi/glue.h"
#include "sim/host/host.h"
#include "sim/options/verilator_plusarg.h"
#include "sim/regress/test_list.h"
#include "sim/run/backends.h"
#include "sim/run/inputs.h"

/* A design without its code can still be looked at. */
static bool read_code(taro_sim *sim, const code_image **code, taro_error *error) {
  const design *d = sim->bound.design;
  const char *path = sim->settings.host_code ?: d->library;
  if (!glue_check(d, error) || (path && (!(*code = code_image_read(&sim->arena, path, error)) ||
                                         !code_image_fits(*code, d, error))))
    return false;
  if (path && (*code)->is_program)
    notes_add(&sim->notes,
              "the C code %s, so each lane runs it in a process of its own, which is slower",
              (*code)->hindrance ?: "cannot be shared");
  return true;
}

/* A stored design may come from anyone. */
static bool check_commands(const taro_sim *sim, taro_error *error) {
  const design *d = sim->bound.design;
  array_each (e, d->opened && !sim->settings.allows_system ? d->netlist->effects : NULL)
    if (effect_calls_host(e->kind) && call_kind_of(e) == CALL_SYSTEM)
      return error_set(error, TARO_BAD_INPUT,
                       "%s:%u: the design runs commands with $system: give --allow-system if you "
                       "trust %s",
                       e->at.file ?: "design", e->at.line, d->opened);
  return true;
}

bool simulation_check_code(const taro_sim *sim, taro_error *error) {
  if (!check_commands(sim, error))
    return false;
  const dpi_function *f = design_first_import(sim->bound.design);
  if (design_has_harness(sim->bound.design) && !sim->bound.host.code)
    return error_set(error, TARO_BAD_INPUT,
                     "the design needs its harness: give --host-code the .so file that `import` "
                     "wrote beside it");
  return !f || sim->bound.host.code ||
         error_set(
             error, TARO_BAD_INPUT,
             "%s:%u: the import %s needs its C code: give --host-code the .so file that `import` "
             "wrote beside the design",
             f->at.file ?: "design", f->at.line, f->name);
}

static bool vary(taro_sim *sim, taro_error *error) {
  const run_settings *s = &sim->settings;
  array_each (given, s->all)
    if (taro_option_at(given->id)->group >= TARO_OPTIONS_FAULTS)
      return settings_refuse_alone(given, "a campaign", error);
  if (!s->faults && !s->mutant)
    return true;
  if (design_has_harness(sim->bound.design))
    return error_set(error, TARO_BAD_INPUT, "a design with a harness takes no --fault or --mutant");
  sim->replayed = varied_begin(sim->bound.design, PURPOSE_REPLAY);
  if (!varied_add_replay(&sim->replayed, s, error))
    return false;
  sim->bound.design = varied_chosen(&sim->replayed);
  array_each (m, sim->bound.design->mutants)
    notes_add(&sim->notes, "mutant %u: %s:%u: %s", m->id, m->file, m->start.line, m->mutator);
  return true;
}

static bool bind_sim(taro_sim *sim, const bind_variation *variation, taro_error *error) {
  const run_settings *s = &sim->settings;
  if (!variation && !vary(sim, error))
    return false;
  variation = sim->replayed.plain ? &sim->replayed.variation : variation;
  const netlist *n = sim->bound.design->netlist;
  testbench *tb = &sim->stimulus.testbench;
  data_files *files = &sim->first->files;
  const code_image *code = NULL;
  if (!read_code(sim, &code, error) ||
      !test_list_create(&sim->bound.tests, &sim->left_out, &sim->arena, sim->bound.design, s,
                        error) ||
      (s->testbench && !sim->grown &&
       !testbench_open(tb, &sim->arena, n, s->testbench, s->testbench_argument, error)))
    return false;
  files->test_count = array_count(sim->bound.tests);
  binder b = {&sim->bound,     .settings = s,           files, &sim->notes, tb->inputs,
              tb->input_count, tb->calls.check != NULL, code,  variation};
  return bind_design(&b, error) && recording_begin(&sim->stimulus.recordings, &sim->notes, error);
}

static bool declare_files(taro_sim *sim, const taro_options *options, taro_error *error) {
  inputs_declare(sim);
  array_each (file, options->files)
    guard_declare(&sim->guard, file->use, file->role, file->path);
  return guard_check(&sim->guard, error);
}

static void describe(taro_sim *sim) {
  const test *tests = sim->bound.tests;
  array_each (t, tests) {
    sim->facts.lanes += t->lanes;
    array_each (plusarg, t->plusargs)
      sim->facts.quiet |= verilator_plusarg_is_quiet(*plusarg);
  }
  sim->facts.streams = sim->settings.testbench || sim->bound.binding.recorded;
  sim->facts.seed = tests->first_seed;
  sim->facts.cycles = array_count(tests) == 1 ? tests->cycles : sim->settings.cycles;
  sim->facts.threads = sim->settings.threads;
}

static taro_sim *begin(const design *d, run_settings settings, const taro_options *watchers) {
  arena a = {0};
  taro_sim *sim = arena_new(&a, taro_sim, 1);
  *sim = (taro_sim){settings, .bound.design = d, .first = sim, .watchers = watchers, .arena = a};
  sim->stimulus.recordings = (recording_set){&sim->bound, sim->settings.data_follows_clock,
                                             .lock = PTHREAD_MUTEX_INITIALIZER};
  notes_begin(&sim->notes, &sim->facts.notes);
  guard_begin(&sim->guard);
  data_files_begin(&sim->files, d, &sim->guard, &sim->notes);
  return sim;
}

/* Destroys the simulation if it fails. */
static taro_sim *open_host(taro_sim *sim, taro_error *error) {
  describe(sim);
  if (!(sim->host = host_open(&sim->bound, sim->facts.lanes == 1, sim->first->host, error))) {
    taro_sim_destroy(sim);
    return NULL;
  }
  procedures_begin(&sim->compiled.prepared, &sim->bound, &sim->first->files, sim->host);
  return sim;
}

taro_sim *simulation_create(const design *d, const bind_variation *variation,
                            const taro_options *options, taro_error *error) {
  taro_sim *sim = begin(d, settings_read(options), options);
  if (!process_check_locale(error) || !settings_check(&sim->settings, error) ||
      !bind_sim(sim, variation, error) || !declare_files(sim, options, error)) {
    taro_sim_destroy(sim);
    return NULL;
  }
  if (sim->settings.keeps_only_failed && sim->bound.host.runs_commands) {
    notes_add(&sim->notes, "--keep failed: all is kept, since a second run would repeat $system");
    sim->settings.keeps_only_failed = false;
  }
  return open_host(sim, error);
}

/* The list of tests has been read again. */
static bool check_same_tests(const test *first, const test *again, taro_error *error) {
  digest sums[2] = {0};
  for (int i = 0; i < 2; i++)
    array_each (t, i ? again : first) {
      digest_add(&sums[i], t->name);
      test_digest(t, true, &sums[i]);
    }
  return memcmp(&sums[0], &sums[1], sizeof *sums) == 0 ||
         error_set(error, TARO_BAD_INPUT, "the tests have changed since the run began");
}

/* Its own notes are dropped, since they repeat those of the first. */
taro_sim *simulation_create_roomier(taro_sim *first, design *grown, taro_error *error) {
  taro_sim *sim = begin(grown, first->settings, first->watchers);
  sim->first = first;
  sim->grown = grown;
  sim->outputs = first->outputs;
  sim->stimulus.testbench = first->stimulus.testbench;
  sim->stimulus.observe = first->stimulus.observe;
  sim->stimulus.observer = first->stimulus.observer;
  if (bind_sim(sim, NULL, error) && check_same_tests(first->bound.tests, sim->bound.tests, error))
    return open_host(sim, error);
  taro_sim_destroy(sim);
  return NULL;
}

taro_sim *simulation_of(taro_sim *first, const taro_results *results) {
  array_each (sim, arrlenu(results->spans) ? first->roomier : NULL)
    array_each (t, (*sim)->bound.tests)
      if (t == results->spans->test)
        return *sim;
  return first;
}

taro_sim *taro_sim_create(const taro_design *from, const taro_options *options, taro_error *error) {
  taro_sim *sim = simulation_create(from->design, NULL, options, error);
  if (sim)
    sim->outputs = from->facts.outputs;
  return sim;
}

void taro_sim_destroy(taro_sim *sim) {
  if (!sim)
    return;
  array_each (other, sim->roomier)
    taro_sim_destroy(*other);
  arrfree(sim->roomier);
  run_target_close(&sim->compiled.target);
  taro_scheduler_destroy(sim->compiled.scheduler);
  procedures_end(&sim->compiled.prepared);
  host_close(sim->host);
  test_list_destroy(sim->bound.tests);
  test_list_destroy(sim->left_out);
  bind_free(&sim->bound);
  data_files_end(&sim->files);
  guard_end(&sim->guard);
  notes_end(&sim->notes);
  varied_end(&sim->replayed);
  if (!sim->grown) {
    testbench_close(&sim->stimulus.testbench);
    settings_free(&sim->settings);
  }
  design_destroy(sim->grown);
  arena a = sim->arena;
  arena_free(&a);
}

void taro_sim_observe(taro_sim *sim, void (*observe)(const taro_window *window), void *context) {
  assert(!(sim->compiled.scheduler || sim->roomier) || sim->stimulus.observe);
  sim->stimulus.observe = observe;
  sim->stimulus.observer = context;
  array_each (other, sim->roomier)
    taro_sim_observe(*other, observe, context);
}

bool taro_sim_expose(taro_sim *sim, const char *name, taro_access access, taro_extent *extent,
                     taro_error *error) {
  return expose_add(&sim->bound, sim->compiled.has_setup, name, access, extent, error);
}

bool simulation_prepare(taro_sim *sim, taro_error *error) {
  bound_design *bound = &sim->bound;
  prepared_design *prepared = &sim->compiled.prepared;
  if (sim->compiled.has_setup)
    return true;
  if (sim->stimulus.observe && bound->binding.recorded)
    return error_set(error, TARO_BAD_INPUT, "a run from a recording cannot be observed");
  double start = clock_seconds();
  bool ok =
      bind_memories(bound, error) && procedures_share_setup(prepared, sim->facts.threads, error);
  data_files_note(&sim->first->files);
  if (!ok)
    return false;
  if (procedures_may_halt(prepared))
    bind_halt(bound);
  bound->binding.trace = bound->has_stamps || sim->stimulus.observe;
  if (sim->settings.keeps_only_failed && !bound->host.reads_back)
    descriptors_drop_files(bound);
  sim->facts.compile_seconds = clock_seconds() - start;
  return sim->compiled.has_setup = true;
}

bool taro_sim_compile(taro_sim *sim, taro_error *error) {
  compiled_design *compiled = &sim->compiled;
  if (compiled->scheduler)
    return true;
  if (!simulation_prepare(sim, error))
    return false;
  double start = clock_seconds();
  if (!compiled->target.backend && !backends_open(sim, error))
    return false;
  compiled->scheduler =
      taro_scheduler_create(&(taro_scheduler_options){.workers = sim->facts.threads});
  sim->facts.compile_seconds += clock_seconds() - start - sim->facts.start_seconds;
  return compiled->scheduler || error_from_errno(error, errno, "start", "the workers");
}

const taro_sim_facts *taro_sim_describe(const taro_sim *sim) {
  return &sim->facts;
}

regression simulation_regression(taro_sim *sim, const taro_run *run, taro_results *results) {
  static const taro_run plain = {0};
  taro_sim *first = sim->first;
  sim = results ? simulation_of(first, results) : sim;
  return (regression){&first->settings, &sim->bound,   &sim->compiled.prepared,
                      &sim->stimulus,   &first->guard, &first->notes,
                      &first->facts,    sim->outputs,  first->bound.design,
                      run ?: &plain,    results,       .cut.signal = run ? run->signal : NULL};
}
