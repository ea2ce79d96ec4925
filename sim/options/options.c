#include "sim/options/options.h"

#include <inttypes.h>
#include <string.h>

#include "sim/options/verilator_plusarg.h"

typedef struct {
  taro_option shown;
  uint64_t least, most; /* `most` is 0 unless it takes a number */
  bool repeats;
} option_rule;

#define STIMULUS TARO_OPTIONS_STIMULUS
#define TESTBENCH TARO_OPTIONS_TESTBENCH
#define TESTS TARO_OPTIONS_TESTS
#define REGRESSION TARO_OPTIONS_REGRESSION
#define ENGINE TARO_OPTIONS_ENGINE
#define OUTPUT TARO_OPTIONS_OUTPUT

static const option_rule rules[OPTION_COUNT] = {
    [OPTION_CYCLES] = {{"cycles", "N", "stop each lane after N cycles (default: at $finish)",
                        STIMULUS},
                       .least = 1,
                       .most = SEED_LIMIT - 1},
    [OPTION_LANES] = {{"lanes", "L", "how many stimuli to simulate (default: 1)", STIMULUS},
                      .least = 1,
                      .most = LANE_LIMIT},
    [OPTION_SEED] = {{"seed", "S", "lane i has the seed S+i (default: 1)", STIMULUS},
                     .most = SEED_LIMIT - 1},
    [OPTION_CLOCK] = {{"clock", "NAME[:PERIOD[:PHASE]]", "a clock; the first counts the cycles",
                       STIMULUS},
                      .repeats = true},
    [OPTION_RESET] = {{"reset", "NAME=LEVEL:N", "hold an input at LEVEL for the first N cycles",
                       STIMULUS},
                      .repeats = true},
    [OPTION_SET] = {{"set", "NAME=VALUE", "hold an input at a value, or at the lane's `seed`",
                     STIMULUS},
                    .repeats = true},
    [OPTION_PLUSARG] = {{"plusarg", "TEXT", "the same as +TEXT; %s is the lane's seed", STIMULUS},
                        .repeats = true},
    [OPTION_ARG] = {{"arg", "WORD", "for a harness's main(), as are all words after --", STIMULUS},
                    .repeats = true},
    [OPTION_TIME_LIMIT] = {{"time-limit", "S",
                            "fail a harness after S s without an eval (default: 10)", STIMULUS},
                           .least = 1,
                           .most = 1000000},
    [OPTION_INIT] = {{"init", "zero|ones|random", "what the design leaves uninitialised",
                      STIMULUS}},
    [OPTION_PASS] = {{"pass", "SIGNAL=VALUE", "a lane passes once the signal has that value",
                      STIMULUS},
                     .repeats = true},
    [OPTION_FAIL] = {{"fail", "SIGNAL=VALUE", "a lane fails once the signal has that value",
                      STIMULUS},
                     .repeats = true},
    [OPTION_PASS_TEXT] = {{"pass-text", "REGEX", "a lane passes once it prints such a line",
                           STIMULUS},
                          .repeats = true},
    [OPTION_FAIL_TEXT] = {{"fail-text", "REGEX", "a lane fails once it prints such a line",
                           STIMULUS},
                          .repeats = true},
    [OPTION_STOP_PASSES] = {{"stop-passes", NULL, "$stop ends a lane as $finish does", STIMULUS}},
    [OPTION_LOAD] = {{"load", "MEMORY=FILE[@BASE]", "fill a memory from hex, binary or ELF", TESTS},
                     .repeats = true},
    [OPTION_TESTS] = {{"tests", "FILE", "a list of tests, each with its own seeds", TESTS}},
    [OPTION_PROGRAMS] = {{"programs", "[TO=]GLOB[@BASE]",
                          "a test for each file; TO is a memory, file or +plusarg", TESTS}},
    [OPTION_TEST] = {{"test", "GLOB", "run only the tests of that name", TESTS}, .repeats = true},
    [OPTION_ALLOW_LIMIT] = {{"allow-limit", NULL, "no lane fails by reaching --cycles", TESTS}},
    [OPTION_SHARD] = {{"shard", "I/N", "run the Ith of N parts, from 0", REGRESSION}},
    [OPTION_ONLY] = {{"only", "FILE", "run the lanes that a --cover-set or --results lists",
                      REGRESSION}},
    [OPTION_RERUN_FAILED] = {{"rerun-failed", "RESULTS", "run the lanes that failed there",
                              REGRESSION}},
    [OPTION_RESUME] = {{"resume", NULL, "go on where the same command was cut off", REGRESSION}},
    [OPTION_TRUST_INPUTS] = {{"trust-inputs", NULL,
                              "let --resume take inputs that it cannot check as unchanged",
                              REGRESSION}},
    [OPTION_MAX_FAILURES] = {{"max-failures", "N", "stop once N lanes have failed", REGRESSION},
                             .least = 1,
                             .most = LANE_LIMIT},
    [OPTION_REPLAYS] = {{"replays", "N", "write the waves of N causes of failure (default: 10)",
                         REGRESSION},
                        .most = 1000},
    [OPTION_REPLAY_CYCLES] = {{"replay-cycles", "N", "how many cycles those show (default: 200)",
                               REGRESSION},
                              .least = 1,
                              .most = SEED_LIMIT},
    [OPTION_HOST_CODE] = {{"host-code", "FILE.so", "the C code for DPI, as import has built it",
                           TESTS}},
    [OPTION_ALLOW_SYSTEM] = {{"allow-system", NULL, "let a design.json run commands with $system",
                              TESTS}},
    [OPTION_FAULT] = {{"fault", "SITE:KIND[@CYCLE]",
                       "inject flip@CYCLE, stuck0 or stuck1 at one bit", TARO_OPTIONS_VARIATION},
                      .repeats = true},
    [OPTION_MUTANT] = {{"mutant", "ID", "read the sources with that edit made",
                        TARO_OPTIONS_VARIATION},
                       .least = 1,
                       .most = UINT32_MAX},
    [OPTION_TESTBENCH] = {{"testbench", "LIB.so", "stimulus and checking in C", TESTBENCH}},
    [OPTION_TESTBENCH_ARG] = {{"testbench-arg", "TEXT", "passed to the testbench", TESTBENCH}},
    [OPTION_STIMULUS] = {{"stimulus", "FILE.vcd", "drive the inputs from a recording", TESTBENCH}},
    [OPTION_STIMULUS_SCOPE] = {{"stimulus-scope", "PATH", "where it has the ports (default: found)",
                                TESTBENCH}},
    [OPTION_STIMULUS_CHECK] = {{"stimulus-check", NULL, "fail where an output differs from it",
                                TESTBENCH}},
    [OPTION_STIMULUS_DATA] = {{"stimulus-data", "WHEN",
                               "data at a clock's edge: after it (default) or before", TESTBENCH}},
    [OPTION_BACKEND] = {{"backend", "auto|gpu|cpu|interp", "what simulates (default: auto)",
                         ENGINE}},
    [OPTION_THREADS] = {{"threads", "N", "CPU workers (default: one a core)", ENGINE},
                        .least = 1,
                        .most = 1024},
    [OPTION_DEVICE] = {{"device", "N", "which GPU (default: 0)", ENGINE}, .most = 1023},
    [OPTION_FORM] = {{"form", "auto|word|sliced", "the kernel's form (default: auto)", ENGINE}},
    [OPTION_TILE_LANES] = {{"tile-lanes", "L", "32, 64 or 128 lanes in a sliced tile on the GPU",
                            ENGINE},
                           .least = 32,
                           .most = 128},
    [OPTION_TILE_SPREAD] = {{"tile-spread", "N", "the multiprocessors that share such a tile",
                             ENGINE},
                            .least = 1,
                            .most = 32},
    [OPTION_PARTITION_SIZE] = {{"partition-size", "N", "the most operations in a partition",
                                ENGINE},
                               .least = 1,
                               .most = UINT32_MAX},
    [OPTION_PAGE_POOL] = {{"page-pool", "KIB",
                           "each lane's first pool for writes to large memories", ENGINE},
                          .least = 1,
                          .most = 1 << 26},
    [OPTION_PAGE_LIMIT] = {{"page-limit", "KIB", "how far those pools may grow, all together",
                            ENGINE},
                           .least = 1,
                           .most = UINT64_C(1) << 40},
    [OPTION_BATCH] = {{"batch", "L", "lanes in a batch", ENGINE}, .least = 1, .most = 1 << 24},
    [OPTION_WINDOW] = {{"window", "N", "cycles in a window", ENGINE}, .least = 1, .most = 1 << 24},
    [OPTION_RING] = {{"ring", "N", "windows in a batch's ring", ENGINE}, .least = 1, .most = 64},
    [OPTION_STAGGER] = {{"stagger", "N", "start neighbouring lanes N cycles apart, for benchmarks",
                         ENGINE},
                        .most = 1 << 24},
    [OPTION_BLOCKING] = {{"blocking", NULL, "a baseline: workers wait for the GPU", ENGINE}},
    [OPTION_RESULTS] = {{"results", "FILE", "write every lane's result as JSON", OUTPUT}},
    [OPTION_JUNIT] = {{"junit", "FILE", "write the verdicts as JUnit XML", OUTPUT}},
    [OPTION_HTML] = {{"html", "FILE", "write a report as one HTML page", OUTPUT}},
    [OPTION_COVERAGE] = {{"coverage", "FILE", "write coverage, for verilator_coverage", OUTPUT}},
    [OPTION_COVER_SET] = {{"cover-set", "FILE", "list a few lanes that cover as much as all",
                           OUTPUT}},
    [OPTION_OUT] = {{"out", "DIR", "where each lane's log and own files go", OUTPUT}},
    [OPTION_KEEP] = {{"keep", "all|failed", "whose logs and own files to write (default: all)",
                      OUTPUT}},
    [OPTION_VCD] = {{"vcd", "FILE", "write waves; %s is the seed and %t the test", OUTPUT}},
    [OPTION_FST] = {{"fst", "FILE", "the same, as FST", OUTPUT}},
    [OPTION_SHOW] = {{"show", "GLOB", "draw the last cycles of these signals as text", OUTPUT},
                     .repeats = true},
    [OPTION_NO_DUMP] = {{"no-dump", NULL, "ignore the design's $dumpvars", OUTPUT}},
    [OPTION_WAVE_SEEDS] = {{"wave-seeds", "A,B", "whose waves (default: the first lane's)",
                            OUTPUT}},
    [OPTION_WAVE_FROM] = {{"wave-from", "N", "the first cycle of the waves, from 0", OUTPUT},
                          .most = SEED_LIMIT},
    [OPTION_WAVE_TO] = {{"wave-to", "N", "the last cycle of the waves", OUTPUT},
                        .most = SEED_LIMIT},
    [OPTION_WAVE_SCOPE] = {{"wave-scope", "GLOB", "only these scopes or signals", OUTPUT},
                           .repeats = true},
    [OPTION_TIMELINE] = {{"timeline", "FILE", "write the tasks' schedule, for Perfetto", OUTPUT}},
    [OPTION_INJECT] = {{"inject", "flip|stuck", "the kind of fault", TARO_OPTIONS_FAULTS}},
    [OPTION_SITES] = {{"sites", "GLOB", "registers, memories or wires (default: all registers)",
                       TARO_OPTIONS_FAULTS},
                      .repeats = true},
    [OPTION_AT] = {{"at", "FROM:TO", "the cycles of the flips, from 0 (default: all)",
                    TARO_OPTIONS_FAULTS}},
    [OPTION_ALARM] = {{"alarm", "SIGNAL[=VALUE]",
                       "a fault is detected once this is not zero, or has that value",
                       TARO_OPTIONS_FAULTS},
                      .repeats = true},
    [OPTION_FILES] = {{"files", "GLOB", "mutate only these source files", TARO_OPTIONS_MUTANTS},
                      .repeats = true},
    [OPTION_OBSERVE] = {{"observe", "GLOB",
                         "signals, or $display (default: the outputs and $display)",
                         TARO_OPTIONS_CAMPAIGN},
                        .repeats = true},
    [OPTION_SAMPLE] = {{"sample", "N", "run only N, drawn by --seed", TARO_OPTIONS_CAMPAIGN},
                       .least = 1,
                       .most = LANE_LIMIT},
    [OPTION_NO_SHORTCUTS] = {{"no-shortcuts", NULL, "run every lane from time zero to its end",
                              TARO_OPTIONS_CAMPAIGN}},
};

const taro_option *taro_option_at(size_t index) {
  return index < OPTION_COUNT ? &rules[index].shown : NULL;
}

static option_id find_rule(const char *name) {
  option_id id = 0;
  while (id < OPTION_COUNT && strcmp(rules[id].shown.name, name) != 0)
    id++;
  return id;
}

static bool names_input(option_id id) {
  return id == OPTION_CLOCK || id == OPTION_RESET || id == OPTION_SET;
}

char *setting_target(arena *a, const setting *s) {
  return arena_copy(a, s->value, strcspn(s->value, s->id == OPTION_CLOCK ? ":" : "="));
}

const char *setting_word(arena *a, const setting *s) {
  const taro_option *shown = &rules[s->id].shown;
  return arena_printf(a, "--%s%s%s", shown->name, shown->argument ? "=" : "", s->value);
}

bool setting_blame(const setting *s, taro_error *error) {
  const char *origin = s->is_default ? " (given at import)" : "";
  if (s->id == OPTION_PLUSARG && *s->value)
    return error_prefix(error, "+%s%s: ", s->value + (*s->value == '+'), origin);
  return error_prefix(error, "--%s %s%s: ", rules[s->id].shown.name, s->value, origin);
}

bool options_parse_shard(const char *text, uint64_t *shard, uint64_t *shards) {
  char first[32];
  size_t length = strcspn(text, "/");
  snprintf(first, sizeof first, "%.*s", (int)length, text);
  return text[length] && length < sizeof first && taro_parse_count(first, shard) &&
         taro_parse_count(text + length + 1, shards) && *shard < *shards && *shards <= LANE_LIMIT;
}

bool options_parse_cycles(const char *text, uint64_t *from, uint64_t *to) {
  char first[32];
  size_t length = strcspn(text, ":");
  snprintf(first, sizeof first, "%.*s", (int)length, text);
  const char *last = text[length] ? text + length + 1 : first;
  *from = 0;
  *to = UINT64_MAX;
  return length < sizeof first && (!length || taro_parse_count(first, from)) &&
         (!*last || taro_parse_count(last, to)) && *from <= *to;
}

static bool check_value(setting *s, taro_error *error) {
  const option_rule *rule = &rules[s->id];
  if (rule->most &&
      (!taro_parse_count(s->value, &s->count) || s->count < rule->least || s->count > rule->most))
    return error_set(error, TARO_BAD_INPUT, "expected a whole number from %" PRIu64 " to %" PRIu64,
                     rule->least, rule->most);
  if (s->id == OPTION_BACKEND && strcmp(s->value, "auto") != 0 && strcmp(s->value, "gpu") != 0 &&
      strcmp(s->value, "cpu") != 0 && strcmp(s->value, "interp") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected auto, gpu, cpu or interp");
  if (s->id == OPTION_FORM && strcmp(s->value, "auto") != 0 && strcmp(s->value, "word") != 0 &&
      strcmp(s->value, "sliced") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected auto, word or sliced");
  if (s->id == OPTION_TILE_LANES && (s->count & (s->count - 1)))
    return error_set(error, TARO_BAD_INPUT, "expected 32, 64 or 128");
  if (s->id == OPTION_STIMULUS_DATA && strcmp(s->value, "after") != 0 &&
      strcmp(s->value, "before") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected after or before");
  if (s->id == OPTION_KEEP && strcmp(s->value, "all") != 0 && strcmp(s->value, "failed") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected all or failed");
  if (s->id == OPTION_INIT && strcmp(s->value, "zero") != 0 && strcmp(s->value, "ones") != 0 &&
      strcmp(s->value, "random") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected zero, ones or random");
  if (s->id == OPTION_SHARD && !options_parse_shard(s->value, &(uint64_t){0}, &(uint64_t){0}))
    return error_set(error, TARO_BAD_INPUT, "expected I/N, with I from 0 to N-1");
  if (s->id == OPTION_INJECT && strcmp(s->value, "flip") != 0 && strcmp(s->value, "stuck") != 0)
    return error_set(error, TARO_BAD_INPUT, "expected flip or stuck");
  if (s->id == OPTION_AT && !options_parse_cycles(s->value, &(uint64_t){0}, &(uint64_t){0}))
    return error_set(error, TARO_BAD_INPUT, "expected FROM:TO, with FROM at most TO");
  bool is_pair = s->id == OPTION_RESET || s->id == OPTION_SET || s->id == OPTION_PASS ||
                 s->id == OPTION_FAIL || s->id == OPTION_LOAD;
  bool lacks_value =
      rule->shown.argument && !*s->value && s->id != OPTION_TESTBENCH_ARG && s->id != OPTION_ARG;
  if (lacks_value || (is_pair && !strchr(s->value, '=')))
    return error_set(error, TARO_BAD_INPUT, "expected %s", rule->shown.argument);
  return true;
}

static bool overrides(arena *a, const setting *later, const setting *earlier) {
  if (later->id == earlier->id && !rules[later->id].repeats)
    return true;
  bool go_together =
      later->id == OPTION_CLOCK || (later->id >= OPTION_PASS && later->id <= OPTION_FAIL_TEXT);
  if (go_together && later->id == earlier->id && earlier->is_default && !later->is_default)
    return true;
  return names_input(later->id) && names_input(earlier->id) &&
         strcmp(setting_target(a, later), setting_target(a, earlier)) == 0;
}

/* The first plusarg that matches is the one read, so the run's go before the design's. */
static void keep_setting(taro_options *options, setting s) {
  for (uint32_t i = array_count(options->settings); i-- > 0;)
    if (overrides(&options->arena, &s, &options->settings[i]))
      arrdel(options->settings, i);
  uint32_t place = array_count(options->settings);
  for (uint32_t i = place; s.id == OPTION_PLUSARG && !s.is_default && i-- > 0;)
    if (options->settings[i].id == OPTION_PLUSARG && options->settings[i].is_default)
      place = i;
  arrins(options->settings, place, s);
}

static bool add_setting(taro_options *options, const char *name, const char *value, bool is_default,
                        taro_error *error) {
  setting s = {.id = find_rule(name), .is_default = is_default};
  if (s.id == OPTION_COUNT) {
    taro_guess guess = {.word = name};
    for (size_t i = 0; i < OPTION_COUNT; i++)
      taro_guess_offer(&guess, rules[i].shown.name);
    if (!guess.best)
      return error_set(error, TARO_BAD_INPUT, "unknown option --%s", name);
    return error_set(error, TARO_BAD_INPUT, "unknown option --%s; did you mean '%s'?", name,
                     guess.best);
  }
  s.value = arena_strdup(&options->arena, value && rules[s.id].shown.argument ? value : "");
  s.id = s.id == OPTION_ARG && *s.value == '+' && s.value[1] ? OPTION_PLUSARG : s.id;
  setting implied = {.id = OPTION_COUNT};
  if (!check_value(&s, error) ||
      (s.id == OPTION_PLUSARG &&
       !verilator_plusarg_read(s.value, options->has_zero_x, &implied, error)))
    return setting_blame(&s, error);
  keep_setting(options, s);
  implied.is_default = is_default;
  if (implied.id != OPTION_COUNT)
    keep_setting(options, implied);
  return true;
}

bool taro_options_set(taro_options *options, const char *name, const char *value,
                      taro_error *error) {
  return add_setting(options, name, value, false, error);
}

/* A design may come from anyone, so its defaults cannot name a library to load or a file to write.
 * Each is "--name=value", or "--name" and then its value. */
static bool add_defaults(taro_options *options, const char **words, taro_error *error) {
  for (uint32_t i = 0; i < array_count(words); i++) {
    char *name = arena_strdup(&options->arena, words[i] + strspn(words[i], "-"));
    char *value = name;
    strsep(&value, "=");
    option_id id = find_rule(name);
    if (id == OPTION_COUNT || !(rules[id].shown.group & (STIMULUS | ENGINE)))
      return error_set(error, TARO_BAD_INPUT, "the design's defaults cannot hold '%s'", words[i]);
    bool follows = !value && rules[id].shown.argument && i + 1 < array_count(words);
    if (!add_setting(options, name, follows ? words[++i] : value, true, error))
      return false;
  }
  return true;
}

taro_options *options_create(const design *from, taro_error *error) {
  arena a = {0};
  taro_options *options = arena_new(&a, taro_options, 1);
  options->arena = a;
  options->has_zero_x = from && verilator_plusarg_has_zero_x(from->verilator_arguments);
  if (!from || add_defaults(options, from->defaults, error))
    return options;
  taro_options_destroy(options);
  return NULL;
}

taro_options *options_copy(const taro_options *options, taro_error *error) {
  taro_options *copy = options_create(NULL, error);
  array_each (s, options->settings)
    arrput(copy->settings, *s);
  array_each (file, options->files)
    arrput(copy->files, *file);
  copy->has_zero_x = options->has_zero_x;
  taro_options_watch_compiling(copy, options->compiling, options->compiling_context);
  taro_options_watch_warnings(copy, options->warnings);
  return copy;
}

void taro_options_declare_file(taro_options *options, taro_file_use use, const char *role,
                               const char *path) {
  if (!path)
    return;
  guarded_file file = {use == TARO_FILE_READ ? GUARD_INPUT : GUARD_OUTPUT,
                       arena_strdup(&options->arena, role),
                       .path = arena_strdup(&options->arena, path)};
  arrput(options->files, file);
}

void taro_options_watch_compiling(taro_options *options,
                                  void (*progress)(void *, unsigned, unsigned, double),
                                  void *context) {
  options->compiling = progress;
  options->compiling_context = context;
}

void taro_options_watch_warnings(taro_options *options, FILE *stream) {
  options->warnings = stream;
}

void taro_options_destroy(taro_options *options) {
  if (!options)
    return;
  arrfree(options->settings);
  arrfree(options->files);
  arena a = options->arena;
  arena_free(&a);
}

const setting *settings_find(const setting *settings, option_id id) {
  for (uint32_t i = array_count(settings); i-- > 0;)
    if (settings[i].id == id)
      return &settings[i];
  return NULL;
}

const char *taro_options_get(const taro_options *options, const char *name) {
  const setting *s = settings_find(options->settings, find_rule(name));
  return s ? s->value : NULL;
}

const char *taro_version(void) {
  return TARO_VERSION;
}
