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
  const run_settings *settings;
  uint64_t from, to;
  const bool *shown; /* the signals of --show; may be NULL */
  struct {
    const char *key;
    const setting *value;
  } * paths; /* of each file so far, with its option */
  taro_error *error;
} chooser;

static bool choose_path(chooser *c, const setting *s, const lane_span *span, uint64_t index,
                        const char **path) {
  if (!s)
    return true;
  *path = template_fill(&c->set->arena, s->value, span_seed(span, index), span->test->name);
  ptrdiff_t other = shgeti(c->paths, *path);
  if (other >= 0 && c->paths[other].value == s) {
    error_set(c->error, TARO_BAD_INPUT, "it names one file for several lanes: put %s in it",
              template_uses(s->value, 's') ? "%t, for the test," : "%s, for the seed,");
    return setting_blame(s, c->error);
  }
  shput(c->paths, *path, s);
  guard_declare(c->set->primary->guard, GUARD_OUTPUT, s->id == OPTION_VCD ? "--vcd" : "--fst",
                *path);
  return true;
}

/* The last cycles of the range, or its first if only its start is given. */
static wave_watcher *add_view(chooser *c, const lane_span *span, uint64_t index) {
  wave_set *set = c->set;
  bool has_start = c->settings->wave_from != NOT_GIVEN;
  bool has_end = c->to != NOT_GIVEN;
  uint64_t columns = has_start && has_end ? c->to - c->from + 1 : SHOWN_CYCLES;
  wave_view *view =
      wave_view_create(set->primary->bound->netlist, c->shown,
                       columns < MOST_SHOWN_CYCLES ? (uint32_t)columns : MOST_SHOWN_CYCLES,
                       has_start && !has_end ? c->from + columns - 1 : c->to, 0);
  const char *test_name =
      span->test->is_listed ? arena_printf(&set->arena, "test %s, ", span->test->name) : "";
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
  if (!choose_path(c, c->settings->vcd, span, index, &request.vcd) ||
      !choose_path(c, c->settings->fst, span, index, &request.fst))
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
  if (found || (is_number && c->settings->is_sharded)) /* another shard may have it */
    return true;
  if (is_number)
    error_set(c->error, TARO_BAD_INPUT, "no lane has the seed %" PRIu64, seed);
  else
    error_set(c->error, TARO_BAD_INPUT, "expected seeds such as 3,17");
  return setting_blame(s, c->error);
}

static bool add_lanes(chooser *c) {
  const setting *seeds = c->settings->wave_seeds;
  const taro_results *results = c->set->primary->results;
  if (!seeds)
    return results->summary.lanes == 0 || add_lane(c, results->spans, 0);
  for (char *rest = arena_strdup(&c->set->arena, seeds->value); rest;)
    if (!add_seed(c, seeds, strsep(&rest, ",")))
      return false;
  return true;
}

/* A replay writes the waves later, so a command could read those of an earlier run. */
static bool refuse_flush(const bound_design *bound, taro_error *error) {
  array_each (e, bound->host.runs_commands ? bound->netlist->effects : NULL)
    if (e->kind == EFFECT_DUMP && strcmp(e->format, "flush") == 0)
      return error_set(error, TARO_BAD_INPUT,
                       "%s:%u: not supported: $dumpflush in a design that runs commands, which "
                       "would not find its waves. If none reads them, give --no-dump",
                       e->at.file ?: "design", e->at.line);
  return true;
}

bool waves_plan(wave_set *set, taro_error *error) {
  const regression *primary = set->primary;
  const run_settings *s = primary->settings;
  const netlist *n = primary->bound->netlist;
  bool has_files = s->vcd || s->fst;
  bool traces = primary->bound->host.code && primary->bound->host.code->uses_traces;
  bool dumps = primary->run->dumps && !s->no_dump &&
               (traces || bound_has_effect(primary->bound, EFFECT_DUMP));
  if (dumps && !refuse_flush(primary->bound, error))
    return false;
  if (dumps && has_files && !traces)
    notes_add(primary->notes, "--vcd and --fst take the place of the design's $dumpvars");
  set->follows_dumps = dumps && !has_files;
  if (!has_files && !s->shown && !dumps) /* the waves of failures will take --wave-scope */
    return s->wave_option
               ? settings_refuse_alone(s->wave_option, "--vcd, --fst or --show", error)
               : !s->wave_scopes || wave_plan_choose(&set->arena, n, s->wave_scopes, error);
  chooser c = {set, s, s->wave_from == NOT_GIVEN ? 0 : s->wave_from, s->wave_to, .error = error};
  if (c.from > c.to)
    return error_set(error, TARO_BAD_INPUT, "--wave-from is after --wave-to");
  if (s->shown && !(c.shown = wave_plan_choose(&set->arena, n, s->shown, error)))
    return false;
  bool ok = add_lanes(&c);
  shfree(c.paths);
  return ok && guard_check(primary->guard, error);
}

void wave_choice_end(wave_set *set, bool shows) {
  array_each (show, set->shows) {
    if (shows)
      results_add_view(set->primary->results, show->heading, wave_view_text(show->view));
    wave_view_destroy(show->view);
  }
  arrfree(set->shows);
}
