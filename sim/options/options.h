/* The options of a run: checked as they are set, but not yet bound to a design. */
#ifndef TARO_OPTIONS_OPTIONS_H
#define TARO_OPTIONS_OPTIONS_H

#include "sim/base/arena.h"
#include "sim/base/array.h"
#include "sim/base/error.h"
#include "sim/base/guard.h"
#include "sim/netlist/file/design.h"
#include "taro/sim.h"

/* Seeds stay exact in any reader of JSON. */
#define SEED_LIMIT (UINT64_C(1) << 53)
#define LANE_LIMIT (UINT64_C(1) << 32)

/* Where files go without --out. */
#define DEFAULT_OUT "taro-out"

typedef enum {
  OPTION_CYCLES,
  OPTION_LANES,
  OPTION_SEED,
  OPTION_CLOCK,
  OPTION_RESET,
  OPTION_SET,
  OPTION_PLUSARG,
  OPTION_ARG,
  OPTION_TIME_LIMIT,
  OPTION_INIT,
  OPTION_PASS,
  OPTION_FAIL,
  OPTION_PASS_TEXT,
  OPTION_FAIL_TEXT,
  OPTION_STOP_PASSES,
  OPTION_LOAD,
  OPTION_TESTS,
  OPTION_PROGRAMS,
  OPTION_TEST,
  OPTION_ALLOW_LIMIT,
  OPTION_SHARD,
  OPTION_ONLY,
  OPTION_RERUN_FAILED,
  OPTION_RESUME,
  OPTION_TRUST_INPUTS,
  OPTION_MAX_FAILURES,
  OPTION_REPLAYS,
  OPTION_REPLAY_CYCLES,
  OPTION_HOST_CODE,
  OPTION_ALLOW_SYSTEM,
  OPTION_FAULT,
  OPTION_MUTANT,
  OPTION_TESTBENCH,
  OPTION_TESTBENCH_ARG,
  OPTION_STIMULUS,
  OPTION_STIMULUS_SCOPE,
  OPTION_STIMULUS_CHECK,
  OPTION_STIMULUS_DATA,
  OPTION_BACKEND,
  OPTION_THREADS,
  OPTION_DEVICE,
  OPTION_FORM,
  OPTION_TILE_LANES,
  OPTION_TILE_SPREAD,
  OPTION_PARTITION_SIZE,
  OPTION_PAGE_POOL,
  OPTION_PAGE_LIMIT,
  OPTION_BATCH,
  OPTION_WINDOW,
  OPTION_RING,
  OPTION_STAGGER,
  OPTION_BLOCKING,
  OPTION_RESULTS,
  OPTION_JUNIT,
  OPTION_HTML,
  OPTION_COVERAGE,
  OPTION_COVER_SET,
  OPTION_OUT,
  OPTION_KEEP,
  OPTION_VCD,
  OPTION_FST,
  OPTION_SHOW,
  OPTION_NO_DUMP,
  OPTION_WAVE_SEEDS,
  OPTION_WAVE_FROM,
  OPTION_WAVE_TO,
  OPTION_WAVE_SCOPE,
  OPTION_TIMELINE,
  OPTION_INJECT,
  OPTION_SITES,
  OPTION_AT,
  OPTION_ALARM,
  OPTION_FILES,
  OPTION_OBSERVE,
  OPTION_SAMPLE,
  OPTION_NO_SHORTCUTS,
  OPTION_COUNT
} option_id;

typedef struct {
  option_id id;
  const char *value; /* "" for a flag */
  uint64_t count;    /* the value, of an option that takes a number */
  bool is_default;   /* it came from the design */
} setting;

struct taro_options {
  arena arena;
  setting *settings;   /* as given, less those overridden; plusargs in the order of search */
  guarded_file *files; /* the caller's own: an stb_ds array */
  bool has_zero_x;     /* see verilator_plusarg_read */
  void (*compiling)(void *context, unsigned done, unsigned count, double seconds);
  void *compiling_context;
  FILE *warnings;
};

/* Starts from the defaults that the design keeps, if it is not NULL. */
taro_options *options_create(const design *from, taro_error *error);

/* The original must outlive the copy. */
taro_options *options_copy(const taro_options *options, taro_error *error);

/* The I and N of --shard I/N. */
bool options_parse_shard(const char *text, uint64_t *shard, uint64_t *shards);

/* The FROM:TO of --at. Either may be left out, and one number is both. */
bool options_parse_cycles(const char *text, uint64_t *from, uint64_t *to);

/* The option's last setting in an stb_ds array, or NULL. */
const setting *settings_find(const setting *settings, option_id id);

/* The input, signal or memory that a setting names. */
char *setting_target(arena *a, const setting *s);

/* As "--name=value". */
const char *setting_word(arena *a, const setting *s);

/* Puts the option and its value before the error's message, and returns false. */
bool setting_blame(const setting *s, taro_error *error);

#endif
