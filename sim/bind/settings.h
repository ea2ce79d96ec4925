/* The options of a simulation, read once into typed fields. */
#ifndef TARO_BIND_SETTINGS_H
#define TARO_BIND_SETTINGS_H

#include "sim/backend/backend.h"
#include "sim/bind/bound.h"
#include "sim/options/options.h"

#define NOT_GIVEN UINT64_MAX

/* A text or a setting that was not given is NULL. Lists are stb_ds arrays, in the order given. An
 * option stays a `setting` where an error may have to quote it. Strings are the options' own. */
typedef struct {
  setting *all; /* to repeat them as words */

  /* Lanes and their stimulus. */
  uint64_t lanes, seed;
  uint64_t cycles;                      /* 0 for no limit */
  bool has_lanes;                       /* from the run or from the import */
  bool run_gives_lanes, run_gives_seed; /* not from the import */
  bool import_gives_cycles;
  setting *clocks, *plusargs, *arguments, *loads;
  setting *held;       /* --reset and --set */
  setting *conditions; /* --pass, --fail, --pass-text and --fail-text */
  bool has_pass, stop_passes, allow_limit;
  init_kind init;
  bool has_zero_x; /* see verilator_plusarg_read */
  const char *host_code;
  bool allows_system;
  unsigned time_limit;
  const char *testbench, *testbench_argument;
  const char *recording, *recording_scope;
  bool checks_recording, data_follows_clock;
  const setting *recording_option; /* any that needs a recording */

  /* Faults, mutants and campaigns. */
  setting *faults, *sites, *alarms, *mutated_files, *observed;
  const setting *mutant, *inject, *at;
  uint64_t sample; /* 0 for all */
  bool takes_shortcuts;

  /* Tests, and which of their lanes run. */
  const char *test_file;
  const setting *programs, *only, *rerun_failed;
  setting *test_globs;
  bool lists_tests, is_sharded, resumes, trusts_inputs;
  uint64_t shard, shards;
  uint64_t max_failures;

  /* How they run. */
  const char *backend;
  backend_request request; /* as far as the options fill it */
  bool leaves_form_open;
  unsigned threads;
  uint32_t batch, window, ring; /* 0 to have them chosen */
  uint32_t stagger;

  /* What is written. */
  const char *results, *junit, *html, *coverage, *cover_set, *out, *timeline;
  bool names_reports; /* any of those but the timeline */
  bool keeps_only_failed;
  bool drops_files; /* no option sets it: the run repeats one that has written them */
  const setting *vcd, *fst, *wave_seeds;
  const setting *wave_option; /* any that needs waves or --show */
  setting *shown, *wave_scopes;
  bool no_dump;
  uint64_t wave_from, wave_to, replays; /* each may be NOT_GIVEN */
  uint64_t replay_cycles;
} run_settings;

run_settings settings_read(const taro_options *options);
void settings_free(run_settings *s);

/* Refuses an option that would do nothing without another. */
bool settings_check(const run_settings *s, taro_error *error);

/* The error for such an option. Returns false. */
bool settings_refuse_alone(const setting *given, const char *needs, taro_error *error);

const char *settings_init_name(init_kind init);

#endif
