/* Comparing a harness's run with Verilator's.
 *
 * Each sampled lane hashes its ports after every eval, on both sides. Verilator's process stops
 * where our lane did. If the hashes differ, both sides run again and show the evals between the
 * last two marks. */
#include "sim/verilator/witness/comparison.h"

#include <inttypes.h>
#include <sys/param.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/run/simulation.h"
#include "sim/verilator/departures.h"
#include "sim/verilator/witness/judge.h"

enum { MOST_SHOWN_BYTES = 64 << 20 };

typedef struct {
  const taro_compare_request *request;
  taro_comparison *out;
  taro_error *error;
  arena arena;
  const char *scratch;
  taro_options *options;
  taro_sim *sim;
  runner_source source;
  taro_results *results;
  regex_t ignored;
  bool ignores;
} comparer;

/* A sample, while Verilator runs it. */
typedef struct {
  arena arena;
  uint64_t sample;
  const char *our_stem;
  harness_job job;
  judged_lane judged;
} trial;

static void begin_trial(const comparer *c, uint64_t sample, trial *t) {
  uint64_t index = comparison_lane_index(c->out, sample), rest = index;
  const test *of = c->sim->bound.tests;
  for (; rest >= of->lanes; of++)
    rest -= of->lanes;
  uint64_t seed = test_seed(of, rest);
  *t = (trial){.sample = sample, .job = {of, seed}, .judged = {of}};
  const char *name = template_fill(&t->arena, "%t-%s", seed, of->name);
  t->our_stem = arena_printf(&t->arena, "%s/ours/%s", c->scratch, name);
  t->job.stem = arena_printf(&t->arena, "%s/theirs/%s", c->scratch, name);
  if (c->results)
    t->judged.lane = taro_results_lane(c->results, index);
}

static bool ask_ours(const comparer *c, uint64_t sample, const taro_witness *asked) {
  trial t;
  begin_trial(c, sample, &t);
  bool ok = job_write_witness(&t.arena, t.our_stem, asked, c->error);
  arena_free(&t.arena);
  return ok;
}

static bool run_ours(comparer *c) {
  taro_results_destroy(c->results);
  return (c->results = taro_sim_run(c->sim, NULL, c->error)) != NULL;
}

static bool start_trial(const comparer *c, uint64_t sample, trial *t) {
  begin_trial(c, sample, t);
  const taro_witness *ours = t->judged.ours.witness =
      job_read_witness(&t->arena, t->our_stem, c->error);
  if (ours)
    t->job.asked = (taro_witness){ours->first_shown, ours->shown_room, ours->begun,
                                  .stops_inside = ours->begun > ours->evals};
  bool ok = ours && job_prepare(&t->arena, &c->source, &t->job, c->error) &&
            job_start(&t->arena, &c->source, &t->job, c->error);
  if (!ok)
    arena_free(&t->arena);
  return ok;
}

static bool read_text(const comparer *c, arena *a, const char *stem, judged_side *side) {
  size_t size = 0;
  char *text = file_read_raw(a, arena_printf(a, "%s.log", stem), &size, c->error), *kept = text;
  for (char *line = text, *end; text && c->ignores && line < text + size; line = end) {
    const char *stop = memchr(line, '\n', (size_t)(text + size - line)) ?: text + size;
    end = line + (stop - line) + (stop < text + size);
    regmatch_t whole = {0, (regoff_t)(stop - line)};
    if (regexec(&c->ignored, line, 1, &whole, REG_STARTEND) != 0)
      kept = (char *)memmove(kept, line, (size_t)(end - line)) + (end - line);
  }
  side->text = text;
  side->text_size = c->ignores ? (size_t)(kept - text) : size;
  return text;
}

static bool await_trial(const comparer *c, trial *t) {
  judged_lane *l = &t->judged;
  l->status = process_wait(&t->job.process, &t->arena).status;
  return (l->theirs.witness = job_read_witness(&t->arena, t->job.stem, c->error)) &&
         read_text(c, &t->arena, t->our_stem, &l->ours) &&
         read_text(c, &t->arena, t->job.stem, &l->theirs);
}

/* The first lane that differs, and the evals in which its ports may. */
typedef struct {
  uint64_t sample, first, end;
  bool is_certain;
} suspect;

static void judge(const comparer *c, const trial *t, suspect *first) {
  const judged_lane *l = &t->judged;
  suspect found = {t->sample, .is_certain = l->ours.witness->evals == l->theirs.witness->evals};
  taro_difference d = {.seed = l->lane.seed};
  bool ports_agree = judge_marks(l->ours.witness, l->theirs.witness, &found.first, &found.end);
  c->out->lane_cycles += l->lane.cycles;
  c->out->evals += l->ours.witness->evals;
  c->out->verdicts[l->lane.verdict]++;
  if ((judge_text_and_ending(l, &d) && (ports_agree || !found.is_certain)) || c->out->differing++)
    return;
  snprintf(d.test, sizeof d.test, "%s", l->test->is_listed ? l->test->name : "");
  found.first = ports_agree ? found.end : found.first;
  c->out->first = d;
  *first = found;
}

/* With one process for each thread. Each that starts is waited for, even after a failure. */
static bool run_theirs(comparer *c, suspect *first) {
  uint64_t count = c->out->compared, slots = taro_sim_describe(c->sim)->threads, started = 0;
  trial *trials = arena_new(&c->arena, trial, slots);
  bool ok = true;
  for (uint64_t ended = 0;; ended++) {
    while (ok && started < count && started - ended < slots) {
      ok = start_trial(c, started, &trials[started % slots]);
      started += ok;
    }
    if (ended == started)
      return ok;
    trial *t = &trials[ended % slots];
    if ((ok = await_trial(c, t) && ok))
      judge(c, t, first);
    file_remove_tree(t->job.stem);
    arena_free(&t->arena);
  }
}

/* All lanes run again on our side, since a fault may need the lane's neighbours. */
static bool locate(comparer *c, suspect s) {
  const design *d = c->source.recipe.design;
  taro_difference *out = &c->out->first;
  uint64_t most = MOST_SHOWN_BYTES / judge_eval_bytes(d) ?: 1;
  bool agrees = true, ok = true;
  for (uint64_t first = s.first; ok && agrees && first < s.end; first += most) {
    trial t;
    taro_witness asked = {first, .shown_room = MIN(most, s.end - first) * judge_eval_bytes(d)};
    if (!ask_ours(c, s.sample, &asked) || !run_ours(c) || !start_trial(c, s.sample, &t))
      return false;
    ok = await_trial(c, &t);
    agrees = !ok || judge_shown_evals(d, t.judged.ours.witness, t.judged.theirs.witness, out);
    arena_free(&t.arena);
  }
  if (!*out->signal) {
    snprintf(out->signal, sizeof out->signal, "a port, in evals %" PRIu64 " to %" PRIu64,
             s.first + 1, s.end);
    snprintf(out->ours, sizeof out->ours, "differed once, and agreed in a second run");
    snprintf(out->verilator, sizeof out->verilator, "the same: the harness may not repeat itself");
  }
  const model *m = &c->source.model;
  departures_list(m->departures, m->departure_count, NULL, out->known, sizeof out->known);
  return ok;
}

static bool check_request(comparer *c) {
  const taro_compare_request *r = c->request;
  const char *other = r->perturb ? "perturb" : r->signals ? "signals" : r->show ? "show" : NULL;
  if (other)
    return error_set(c->error, TARO_BAD_INPUT, "with a harness, compare takes no --%s", other);
  c->ignores = r->ignore && regcomp(&c->ignored, r->ignore, REG_EXTENDED | REG_NOSUB) == 0;
  return c->ignores || !r->ignore ||
         error_set(c->error, TARO_BAD_INPUT, "--ignore %s: expected a regular expression",
                   r->ignore);
}

/* Both sides start from zeros, whatever randReset says. */
static bool create_sim(comparer *c, const taro_design *opened) {
  arena *a = &c->arena;
  const setting *init = settings_find(c->options->settings, OPTION_INIT);
  const char *cache = file_cache_folder(a, "verilator", c->error);
  if (!cache || !(c->scratch = file_make_scratch(a, file_resolve(a, cache), c->error)))
    return false;
  const char *ours = arena_printf(a, "%s/ours", c->scratch);
  if (!file_make_folder(ours, 0700, c->error) ||
      !file_make_folder(arena_printf(a, "%s/theirs", c->scratch), 0700, c->error) ||
      !taro_options_set(c->options, "out", ours, c->error) ||
      !taro_options_set(c->options, "no-dump", NULL, c->error) ||
      ((!init || init->is_default) && !taro_options_set(c->options, "init", "zero", c->error)) ||
      !(c->source.sim = c->sim = taro_sim_create(opened, c->options, c->error)))
    return false;
  c->sim->bound.host.witnesses = arena_printf(a, "%s/%%t-%%s.witness", template_quote(a, ours));
  return true;
}

static bool compare(comparer *c) {
  runner_source *source = &c->source;
  if (!model_recipe_of(&c->arena, c->sim, MODEL_COMPARE, &source->recipe, c->error) ||
      !taro_sim_compile(c->sim, c->error) ||
      !model_open(&c->arena, &source->recipe, c->request->model, &source->model, c->error))
    return false;
  const taro_sim_facts *facts = taro_sim_describe(c->sim);
  *c->out = (taro_comparison){facts->backend, source->model.origin, facts->lanes,
                              .compared = MIN(c->request->sample ?: facts->lanes, facts->lanes)};
  for (uint64_t sample = 0; sample < c->out->compared; sample++)
    if (!ask_ours(c, sample, &(taro_witness){0}))
      return false;
  suspect first = {0};
  return run_ours(c) && run_theirs(c, &first) && (!c->out->differing || locate(c, first));
}

bool comparison_of_harness(const taro_design *opened, const taro_options *options,
                           const taro_compare_request *request, taro_comparison *out,
                           taro_error *error) {
  comparer c = {request, out, error, .options = options_copy(options, error)};
  bool ok = check_request(&c) && create_sim(&c, opened) && compare(&c);
  if (c.ignores)
    regfree(&c.ignored);
  taro_results_destroy(c.results);
  taro_sim_destroy(c.sim);
  taro_options_destroy(c.options);
  if (c.scratch)
    file_remove_tree(c.scratch);
  arena_free(&c.arena);
  return ok;
}
