/* Replays the earliest failure of each cause, and says how a user can. */
#include <inttypes.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/replay/waves.h"

enum { USUAL_REPLAYS = 10, USUAL_REPLAY_CYCLES = 200 };

/* One lane whose seed the user chose, or whose waves the user took, is a replay already. */
static uint64_t count_replays(const taro_sim *sim, const taro_summary *summary) {
  const taro_options *options = sim->options;
  bool is_replay = summary->lanes == 1 && !options_find(options, OPTION_SHARD) &&
                   !options_find(options, OPTION_RERUN_FAILED) &&
                   (!options_list_tests(options) || options_find(options, OPTION_LANES) ||
                    options_find(options, OPTION_VCD) || options_find(options, OPTION_FST));
  uint64_t most = options_count(options, OPTION_REPLAYS, is_replay ? 0 : USUAL_REPLAYS);
  return most < summary->cause_count ? most : summary->cause_count;
}

static const char *folder_of(const taro_sim *sim) {
  return options_text(sim->options, OPTION_OUT) ?: DEFAULT_OUT;
}

/* The usual name may be taken, as when the run's recording is the waves of an earlier failure.
 * Nobody asked for this file, so it gets a number, and the run keeps its verdict. */
static const char *name_waves(taro_sim *sim, const taro_lane *lane) {
  static const char role[] = "the waves of a failure";
  arena *a = &sim->arena;
  const char *stem =
      arena_printf(a, "%s/%s", folder_of(sim), template_fill(a, "%t-%s", lane->seed, lane->test));
  const char *path = arena_printf(a, "%s.vcd", stem);
  for (unsigned n = 2; !guard_try(&sim->guard, GUARD_OUTPUT, role, path, &(taro_error){0}); n++)
    path = arena_printf(a, "%s.%u.vcd", stem, n);
  guard_declare(&sim->guard, GUARD_OUTPUT, role, path);
  return path;
}

void taro_sim_plan_replays(taro_sim *sim, taro_results *results) {
  for (uint64_t i = 0; i < count_replays(sim, &results->summary); i++) {
    taro_cause *cause = &results->tally.listed[i];
    cause->waves = name_waves(sim, &cause->earliest);
  }
}

bool taro_sim_replay_failures(taro_sim *sim, taro_results *results, taro_error *error) {
  uint64_t shown = options_count(sim->options, OPTION_REPLAY_CYCLES, USUAL_REPLAY_CYCLES);
  wave_request *requests = NULL;
  array_each (cause, results->tally.listed) {
    uint64_t cycles = cause->earliest.cycles;
    if (!cause->waves)
      break;
    results->lanes[cause->index].cycles = cycles; /* the results may not have kept the lane */
    results->lanes[cause->index].signature = cause->earliest.signature;
    wave_request request = {cause->index, cycles > shown ? cycles - shown : 0, UINT64_MAX,
                            .vcd = cause->waves};
    arrput(requests, request);
  }
  job ended = {.sim = sim, .results = results};
  bool ok = !requests || (file_make_folder(folder_of(sim), 0777, error) &&
                          waves_replay(&ended, requests, array_count(requests), error));
  arrfree(requests);
  return ok;
}

static bool shapes_lane(const setting *s) {
  unsigned groups = TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_TESTBENCH;
  return !s->is_default && s->id != OPTION_LANES && s->id != OPTION_SEED && s->id != OPTION_TEST &&
         (taro_option_at(s->id)->group & groups || s->id == OPTION_PAGE_POOL ||
          s->id == OPTION_PAGE_LIMIT);
}

/* A glob that matches only this name. */
static const char *as_glob(arena *a, const char *name) {
  char *glob = arena_alloc(a, 2 * strlen(name) + 1);
  for (char *out = glob; *name; *out++ = *name++)
    if (strchr("*?[\\", *name))
      *out++ = '\\';
  return glob;
}

const char *const *taro_sim_replay_words(taro_sim *sim, const taro_lane *lane) {
  arena *a = &sim->arena;
  const char **words = arena_new(a, const char *, array_count(sim->options->settings) + 4);
  const char **next = words;
  array_each (s, sim->options->settings)
    if (shapes_lane(s))
      *next++ = setting_word(a, s);
  if (options_list_tests(sim->options))
    *next++ = arena_printf(a, "--test=%s", as_glob(a, lane->test));
  *next++ = arena_printf(a, "--seed=%" PRIu64, lane->seed);
  *next = "--lanes=1";
  return words;
}
