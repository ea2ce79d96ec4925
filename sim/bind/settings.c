#include "sim/bind/settings.h"

#include <string.h>

#include "sim/base/process.h"

enum { DEFAULT_REPLAY_CYCLES = 200, DEFAULT_TIME_LIMIT = 10 };

static const setting *find(const run_settings *s, option_id id) {
  return settings_find(s->all, id);
}

static const char *text(const run_settings *s, option_id id) {
  return find(s, id) ? find(s, id)->value : NULL;
}

static bool has_text(const run_settings *s, option_id id, const char *value) {
  return strcmp(text(s, id) ?: "", value) == 0;
}

static uint64_t count(const run_settings *s, option_id id, uint64_t otherwise) {
  return find(s, id) ? find(s, id)->count : otherwise;
}

static setting *list(const run_settings *s, option_id first, option_id last) {
  setting *found = NULL;
  array_each (given, s->all)
    if (given->id >= first && given->id <= last)
      arrput(found, *given);
  return found;
}

const char *settings_init_name(init_kind init) {
  return (const char *[]){"zero", "ones", "random"}[init];
}

static void read_stimulus(run_settings *s) {
  s->lanes = count(s, OPTION_LANES, 1);
  s->seed = count(s, OPTION_SEED, 1);
  s->cycles = count(s, OPTION_CYCLES, 0);
  s->has_lanes = find(s, OPTION_LANES);
  s->run_gives_lanes = s->has_lanes && !find(s, OPTION_LANES)->is_default;
  s->run_gives_seed = find(s, OPTION_SEED) && !find(s, OPTION_SEED)->is_default;
  s->import_gives_cycles = s->cycles && find(s, OPTION_CYCLES)->is_default;
  s->clocks = list(s, OPTION_CLOCK, OPTION_CLOCK);
  s->plusargs = list(s, OPTION_PLUSARG, OPTION_PLUSARG);
  s->arguments = list(s, OPTION_ARG, OPTION_ARG);
  s->loads = list(s, OPTION_LOAD, OPTION_LOAD);
  s->held = list(s, OPTION_RESET, OPTION_SET);
  s->conditions = list(s, OPTION_PASS, OPTION_FAIL_TEXT);
  s->has_pass = find(s, OPTION_PASS) || find(s, OPTION_PASS_TEXT);
  s->stop_passes = find(s, OPTION_STOP_PASSES);
  s->allow_limit = find(s, OPTION_ALLOW_LIMIT);
  for (init_kind init = INIT_ZERO; init <= INIT_RANDOM; init++)
    s->init = has_text(s, OPTION_INIT, settings_init_name(init)) ? init : s->init;
  s->host_code = text(s, OPTION_HOST_CODE);
  s->allows_system = find(s, OPTION_ALLOW_SYSTEM);
  s->time_limit = (unsigned)count(s, OPTION_TIME_LIMIT, DEFAULT_TIME_LIMIT);
  s->testbench = text(s, OPTION_TESTBENCH);
  s->testbench_argument = text(s, OPTION_TESTBENCH_ARG);
  s->recording = text(s, OPTION_STIMULUS);
  s->recording_scope = text(s, OPTION_STIMULUS_SCOPE);
  s->checks_recording = find(s, OPTION_STIMULUS_CHECK);
  s->data_follows_clock = !has_text(s, OPTION_STIMULUS_DATA, "before");
  s->recording_option = find(s, OPTION_STIMULUS_SCOPE) ?: find(s, OPTION_STIMULUS_CHECK);
  s->recording_option = s->recording_option ?: find(s, OPTION_STIMULUS_DATA);
}

static void read_selection(run_settings *s) {
  s->test_file = text(s, OPTION_TESTS);
  s->programs = find(s, OPTION_PROGRAMS);
  s->only = find(s, OPTION_ONLY);
  s->rerun_failed = find(s, OPTION_RERUN_FAILED);
  s->test_globs = list(s, OPTION_TEST, OPTION_TEST);
  s->lists_tests = s->test_file || s->programs;
  s->is_sharded = find(s, OPTION_SHARD);
  options_parse_shard(text(s, OPTION_SHARD) ?: "0/1", &s->shard, &s->shards);
  s->resumes = find(s, OPTION_RESUME);
  s->trusts_inputs = find(s, OPTION_TRUST_INPUTS);
  s->max_failures = count(s, OPTION_MAX_FAILURES, UINT64_MAX);
}

static void read_campaign(run_settings *s) {
  s->faults = list(s, OPTION_FAULT, OPTION_FAULT);
  s->sites = list(s, OPTION_SITES, OPTION_SITES);
  s->alarms = list(s, OPTION_ALARM, OPTION_ALARM);
  s->mutated_files = list(s, OPTION_FILES, OPTION_FILES);
  s->observed = list(s, OPTION_OBSERVE, OPTION_OBSERVE);
  s->mutant = find(s, OPTION_MUTANT);
  s->inject = find(s, OPTION_INJECT);
  s->at = find(s, OPTION_AT);
  s->sample = count(s, OPTION_SAMPLE, 0);
  s->takes_shortcuts = !find(s, OPTION_NO_SHORTCUTS);
}

static void read_engine(run_settings *s) {
  s->backend = text(s, OPTION_BACKEND) ?: "auto";
  s->threads = (unsigned)count(s, OPTION_THREADS, process_cores());
  s->request = (backend_request){.partition_size = (uint32_t)count(s, OPTION_PARTITION_SIZE, 0),
                                 .page_bytes = count(s, OPTION_PAGE_POOL, 0) << 10,
                                 .page_limit = count(s, OPTION_PAGE_LIMIT, 0) << 10,
                                 .device = (int)count(s, OPTION_DEVICE, 0),
                                 .blocking = find(s, OPTION_BLOCKING),
                                 .form = has_text(s, OPTION_FORM, "word")     ? FORM_WORD
                                         : has_text(s, OPTION_FORM, "sliced") ? FORM_SLICED
                                                                              : FORM_AUTO,
                                 .tile_lanes = (uint32_t)count(s, OPTION_TILE_LANES, 0),
                                 .tile_spread = (uint32_t)count(s, OPTION_TILE_SPREAD, 0),
                                 .processors = s->threads,
                                 .compiling.threads = s->threads};
  s->leaves_form_open = s->request.form == FORM_AUTO && !s->request.tile_lanes &&
                        !s->request.tile_spread && !s->request.partition_size;
  s->batch = (uint32_t)count(s, OPTION_BATCH, 0);
  s->window = (uint32_t)count(s, OPTION_WINDOW, 0);
  s->stagger = (uint32_t)count(s, OPTION_STAGGER, 0);
  s->ring = (uint32_t)count(s, OPTION_RING, 0);
}

static void read_outputs(run_settings *s) {
  s->results = text(s, OPTION_RESULTS);
  s->junit = text(s, OPTION_JUNIT);
  s->html = text(s, OPTION_HTML);
  s->coverage = text(s, OPTION_COVERAGE);
  s->cover_set = text(s, OPTION_COVER_SET);
  s->out = text(s, OPTION_OUT);
  s->timeline = text(s, OPTION_TIMELINE);
  s->names_reports = s->results || s->junit || s->html || s->coverage || s->cover_set || s->out;
  s->keeps_only_failed = has_text(s, OPTION_KEEP, "failed");
  s->vcd = find(s, OPTION_VCD);
  s->fst = find(s, OPTION_FST);
  s->wave_seeds = find(s, OPTION_WAVE_SEEDS);
  s->wave_option = s->wave_seeds ?: find(s, OPTION_WAVE_FROM) ?: find(s, OPTION_WAVE_TO);
  s->shown = list(s, OPTION_SHOW, OPTION_SHOW);
  s->wave_scopes = list(s, OPTION_WAVE_SCOPE, OPTION_WAVE_SCOPE);
  s->no_dump = find(s, OPTION_NO_DUMP);
  s->wave_from = count(s, OPTION_WAVE_FROM, NOT_GIVEN);
  s->wave_to = count(s, OPTION_WAVE_TO, NOT_GIVEN);
  s->replays = count(s, OPTION_REPLAYS, NOT_GIVEN);
  s->replay_cycles = count(s, OPTION_REPLAY_CYCLES, DEFAULT_REPLAY_CYCLES);
}

run_settings settings_read(const taro_options *options) {
  run_settings s = {.has_zero_x = options->has_zero_x};
  array_each (given, options->settings)
    arrput(s.all, *given);
  read_stimulus(&s);
  read_selection(&s);
  read_campaign(&s);
  read_engine(&s);
  read_outputs(&s);
  return s;
}

void settings_free(run_settings *s) {
  setting *lists[] = {s->all,        s->clocks,     s->plusargs, s->loads,         s->held,
                      s->conditions, s->test_globs, s->shown,    s->wave_scopes,   s->arguments,
                      s->faults,     s->sites,      s->alarms,   s->mutated_files, s->observed};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    arrfree(lists[i]);
}

bool settings_refuse_alone(const setting *given, const char *needs, taro_error *error) {
  return error_set(error, TARO_BAD_INPUT, "--%s needs %s", taro_option_at(given->id)->name, needs);
}

bool settings_check(const run_settings *s, taro_error *error) {
  if (s->cover_set && !s->coverage)
    return settings_refuse_alone(find(s, OPTION_COVER_SET), "--coverage", error);
  if (s->testbench_argument && !s->testbench)
    return settings_refuse_alone(find(s, OPTION_TESTBENCH_ARG), "--testbench", error);
  if (s->test_file && s->programs)
    return error_set(error, TARO_BAD_INPUT, "--tests and --programs each make the list: give one");
  return s->lists_tests || !s->test_globs ||
         settings_refuse_alone(s->test_globs, "--tests or --programs", error);
}
