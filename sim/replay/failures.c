/* Replays the earliest failure of each cause, and says how a user can. */
#include "sim/replay/failures.h"

#include <inttypes.h>

#include "sim/base/file.h"
#include "sim/base/quote.h"
#include "sim/base/template.h"
#include "sim/replay/waves.h"

enum { DEFAULT_REPLAYS = 10 };

/* One lane whose seed the user chose, or whose waves the user took, is a replay already. */
static uint64_t count_replays(const run_settings *s, const taro_summary *summary) {
  bool is_replay = summary->lanes == 1 && !s->is_sharded && !s->rerun_failed &&
                   (!s->lists_tests || s->has_lanes || s->vcd || s->fst);
  uint64_t most = s->replays != NOT_GIVEN ? s->replays : is_replay ? 0 : DEFAULT_REPLAYS;
  return most < summary->cause_count ? most : summary->cause_count;
}

static const char *folder_of(const regression *r) {
  return r->settings->out ?: DEFAULT_OUT;
}

/* The usual name may be taken, as when the run's recording is the waves of an earlier failure.
 * Nobody asked for this file, so it gets a number, and the run keeps its verdict. */
static const char *name_waves(arena *a, const regression *r, const taro_lane *lane) {
  static const char role[] = "the waves of a failure";
  const char *stem =
      arena_printf(a, "%s/%s", folder_of(r), template_fill(a, "%t-%s", lane->seed, lane->test));
  const char *path = arena_printf(a, "%s.vcd", stem);
  for (unsigned n = 2; !guard_try(r->guard, GUARD_OUTPUT, role, path, &(taro_error){0}); n++)
    path = arena_printf(a, "%s.%u.vcd", stem, n);
  guard_declare(r->guard, GUARD_OUTPUT, role, path);
  return path;
}

void failures_plan(arena *a, const regression *r) {
  for (uint64_t i = 0; i < count_replays(r->settings, &r->results->summary); i++) {
    taro_cause *cause = &r->results->tally.listed[i];
    cause->waves = name_waves(a, r, &cause->earliest);
  }
}

bool failures_replay(const regression *r, taro_error *error) {
  taro_results *results = r->results;
  uint64_t shown = r->settings->replay_cycles;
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
  bool ok = !requests || (file_make_folder(folder_of(r), 0777, error) &&
                          waves_replay(r, requests, array_count(requests), error));
  arrfree(requests);
  return ok;
}

bool failures_repeats(const setting *s) {
  unsigned groups =
      TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_VARIATION;
  return !s->is_default && s->id != OPTION_LANES && s->id != OPTION_SEED && s->id != OPTION_TEST &&
         (taro_option_at(s->id)->group & groups || s->id == OPTION_PAGE_POOL ||
          s->id == OPTION_PAGE_LIMIT);
}

const char *const *failures_words(arena *a, const run_settings *settings, const taro_lane *lane) {
  const char **words = arena_new(a, const char *, array_count(settings->all) + 4);
  const char **next = words;
  array_each (s, settings->all)
    if (failures_repeats(s))
      *next++ = setting_word(a, s);
  if (!lane)
    return words;
  if (settings->lists_tests)
    *next++ = arena_printf(a, "--test=%s", quote_glob(a, lane->test));
  *next++ = arena_printf(a, "--seed=%" PRIu64, lane->seed);
  *next = "--lanes=1";
  return words;
}
