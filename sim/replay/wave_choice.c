/* Turns the options of a run into requests for waves, and makes the views of --show. */
#include <inttypes.h>
#include <string.h>

#include "sim/base/template.h"
#include "sim/replay/wave_set.h"
#include "sim/replay/wave_view.h"

enum { SHOWN_CYCLES = 16, MOST_SHOWN_CYCLES = 1024 };

struct wave_show {
  wave_view *view;
  const char *heading;
};

typedef struct {
  wave_set *set;
  const taro_options *options;
  uint64_t from, to;
  const bool *shown; /* the signals of --show; may be NULL */
  struct {
    const char *key;
    option_id value;
  } * paths; /* of each file so far, with its option */
  taro_error *error;
} chooser;

static bool choose_path(chooser *c, option_id option, const lane_span *span, uint64_t index,
                        const char **path) {
  const setting *s = options_find(c->options, option);
  if (!s)
    return true;
  *path = template_fill(&c->set->arena, s->value, span_seed(span, index), span->test->name);
  ptrdiff_t other = shgeti(c->paths, *path);
  if (other >= 0 && c->paths[other].value == option) {
    error_set(c->error, TARO_BAD_INPUT, "it names one file for several lanes: put %s in it",
              template_uses(s->value, 's') ? "%t, for the test," : "%s, for the seed,");
    return setting_blame(s, c->error);
  }
  shput(c->paths, *path, option);
  guard_declare(&c->set->primary->sim->guard, GUARD_OUTPUT,
                option == OPTION_VCD ? "--vcd" : "--fst", *path);
  return true;
}

/* The last cycles of the range, or its first if only its start is given. */
static wave_watcher *add_view(chooser *c, const lane_span *span, uint64_t index) {
  wave_set *set = c->set;
  bool has_start = options_find(c->options, OPTION_WAVE_FROM) != NULL;
  bool has_end = c->to != UINT64_MAX;
  uint64_t columns = has_start && has_end ? c->to - c->from + 1 : SHOWN_CYCLES;
  wave_view *view =
      wave_view_create(set->primary->sim->netlist, c->shown,
                       columns < MOST_SHOWN_CYCLES ? (uint32_t)columns : MOST_SHOWN_CYCLES,
                       has_start && !has_end ? c->from + columns - 1 : c->to, 0);
  const char *test_name = options_list_tests(c->options)
                              ? arena_printf(&set->arena, "test %s, ", span->test->name)
                              : "";
  struct wave_show show = {
      view, arena_printf(&set->arena, "%sseed %" PRIu64 ":\n", test_name, span_seed(span, index))};
  arrput(set->shows, show);
  return wave_view_watcher(view);
}

static bool add_lane(chooser *c, const lane_span *span, uint64_t index) {
  array_each (other, c->set->lanes) {
    if (other->request.index == index)
      return true;
  }
  wave_request request = {index, c->from, .to = c->to};
  if (!choose_path(c, OPTION_VCD, span, index, &request.vcd) ||
      !choose_path(c, OPTION_FST, span, index, &request.fst))
    return false;
  request.watcher = c->shown ? add_view(c, span, index) : NULL;
  wave_lane_add(c->set, &request);
  return true;
}

static bool find_seed(const lane_span *span, uint64_t seed, uint64_t *index) {
  uint64_t offset = span->seeds ? 0 : seed - span->first_seed;
  while (span->seeds && offset < span->count && span->seeds[offset] != seed)
    offset++;
  *index = span->first + offset;
  return offset < span->count;
}

static bool add_seed(chooser *c, const setting *s, const char *word) {
  uint64_t seed = 0, index = 0;
  bool is_number = taro_parse_count(word, &seed), found = false;
  array_each (span, c->set->primary->results->spans) {
    if (!is_number || !find_seed(span, seed, &index))
      continue;
    found = true;
    if (!add_lane(c, span, index))
      return false;
  }
  if (found ||
      (is_number && options_find(c->options, OPTION_SHARD))) /* another shard may have it */
    return true;
  if (is_number)
    error_set(c->error, TARO_BAD_INPUT, "no lane has the seed %" PRIu64, seed);
  else
    error_set(c->error, TARO_BAD_INPUT, "expected seeds such as 3,17");
  return setting_blame(s, c->error);
}

static bool add_lanes(chooser *c) {
  const setting *seeds = options_find(c->options, OPTION_WAVE_SEEDS);
  const taro_results *results = c->set->primary->results;
  if (!seeds)
    return results->summary.lanes == 0 || add_lane(c, results->spans, 0);
  for (char *rest = arena_strdup(&c->set->arena, seeds->value); rest;)
    if (!add_seed(c, seeds, strsep(&rest, ",")))
      return false;
  return true;
}

/* An option that would do nothing is refused. */
static bool refuse_idle_options(const taro_options *options, taro_error *error) {
  static const option_id idle[] = {OPTION_WAVE_SEEDS, OPTION_WAVE_FROM, OPTION_WAVE_TO};
  for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
    if (options_find(options, idle[i]))
      return error_set(error, TARO_BAD_INPUT, "--%s needs --vcd, --fst or --show",
                       taro_option_at(idle[i])->name);
  return true;
}

bool wave_choice_make(wave_set *set, taro_error *error) {
  taro_sim *sim = set->primary->sim;
  const taro_options *options = sim->options;
  bool has_files = options_find(options, OPTION_VCD) || options_find(options, OPTION_FST);
  bool has_show = options_find(options, OPTION_SHOW) != NULL;
  bool dumps = set->primary->run->dumps && !options_find(options, OPTION_NO_DUMP) &&
               simulation_has_effect(sim, EFFECT_DUMP);
  if (dumps && has_files)
    simulation_note(sim, "--vcd and --fst take the place of the design's $dumpvars");
  set->follows_dumps = dumps && !has_files;
  if (!has_files && !has_show && !dumps) /* the waves of failures will take --wave-scope */
    return refuse_idle_options(options, error) &&
           (!options_find(options, OPTION_WAVE_SCOPE) ||
            wave_plan_choose(&set->arena, sim, OPTION_WAVE_SCOPE, error));
  chooser c = {set, options, options_count(options, OPTION_WAVE_FROM, 0),
               options_count(options, OPTION_WAVE_TO, UINT64_MAX), .error = error};
  if (c.from > c.to)
    return error_set(error, TARO_BAD_INPUT, "--wave-from is after --wave-to");
  if (has_show && !(c.shown = wave_plan_choose(&set->arena, sim, OPTION_SHOW, error)))
    return false;
  bool ok = add_lanes(&c);
  shfree(c.paths);
  return ok;
}

void wave_choice_end(wave_set *set, bool shows) {
  array_each (show, set->shows) {
    if (shows)
      results_add_view(set->primary->results, show->heading, wave_view_text(show->view));
    wave_view_destroy(show->view);
  }
  arrfree(set->shows);
}
