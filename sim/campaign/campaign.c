/* Takes a campaign through its stages, from the options to the reports. */
#include "sim/campaign/campaign.h"

#include <string.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/campaign/more_room.h"
#include "sim/campaign/shortcuts.h"
#include "sim/campaign/trials.h"
#include "sim/replay/failures.h"
#include "sim/run/growth.h"

static bool is_for_reports(option_id id) {
  return id == OPTION_SHARD || id == OPTION_RESUME || id == OPTION_RESULTS || id == OPTION_HTML;
}

static bool check_options(const campaign *c, taro_error *error) {
  unsigned refused = TARO_OPTIONS_OUTPUT | TARO_OPTIONS_REGRESSION | TARO_OPTIONS_VARIATION |
                     (c->of_mutants ? TARO_OPTIONS_FAULTS : TARO_OPTIONS_MUTANTS);
  array_each (s, c->settings.all)
    if ((taro_option_at(s->id)->group & refused && !is_for_reports(s->id)) ||
        s->id == OPTION_STAGGER)
      return error_set(error, TARO_BAD_INPUT, "this campaign takes no --%s",
                       taro_option_at(s->id)->name);
  if (c->settings.resumes && !account_home(c))
    return settings_refuse_alone(settings_find(c->settings.all, OPTION_RESUME),
                                 "--results or --html, with a plain file", error);
  return !design_has_harness(c->varied.plain) ||
         error_set(error, TARO_BAD_INPUT, "a campaign cannot run a design with a harness");
}

/* The references are few, so they run where that suits, whatever the trials run on. */
taro_sim *campaign_create_sim(campaign *c, const varied_design *v, variation_purpose purpose,
                              taro_error *error) {
  bool is_reference = purpose == PURPOSE_REFERENCE;
  const design *d = is_reference && !c->of_mutants ? v->plain : varied_chosen(v);
  taro_options_destroy(c->own_options[!is_reference]);
  taro_options *own = c->own_options[!is_reference] = options_copy(c->options, error);
  for (size_t i = arrlenu(own->settings); i-- > 0;) {
    option_id id = own->settings[i].id;
    bool shapes_kernel = taro_option_at(id)->group == TARO_OPTIONS_ENGINE && id != OPTION_THREADS &&
                         id != OPTION_DEVICE && id != OPTION_PAGE_LIMIT;
    if (is_for_reports(id) || (is_reference && shapes_kernel))
      arrdel(own->settings, i);
  }
  bind_variation variation = c->varied.variation;
  variation.purpose = purpose;
  variation.strikes = is_reference ? NULL : v->variation.strikes;
  variation.plain = v->variation.plain;
  taro_sim *sim = simulation_create(d, &variation, own, error);
  if (sim) {
    guard_declare(&sim->guard, GUARD_OUTPUT, "--results", c->settings.results);
    guard_declare(&sim->guard, GUARD_OUTPUT, "--html", c->settings.html);
  }
  return sim;
}

/* Lanes of one test and seed would share their folder. */
static bool check_design(const taro_sim *sim, taro_error *error) {
  const host_uses *host = &sim->bound.host;
  if (!host->runs_commands && !host->reads_back)
    return simulation_check_code(sim, error);
  location at = {0};
  array_each (e, sim->bound.netlist->effects)
    if (!at.file && effect_calls_host(e->kind) && !call_is_solvers(call_kind_of(e)) &&
        (call_kind_of(e) == CALL_SYSTEM) == host->runs_commands)
      at = e->at;
  return error_set(error, TARO_BAD_INPUT, "%s:%u: a campaign cannot run a design that %s",
                   at.file ?: "design", at.line,
                   host->runs_commands ? "runs commands" : "may read a file that it writes");
}

static void pass_notes(const campaign *c, size_t *passed) {
  const char *const *notes = c->reference_sim->facts.notes;
  for (; notes[*passed]; ++*passed)
    if (c->request->note)
      c->request->note(c->request->context, notes[*passed]);
}

static void describe(campaign *c) {
  taro_findings *f = c->findings;
  f->of_mutants = c->of_mutants;
  f->top = arena_strdup(&f->arena, c->varied.plain->top);
  f->backend = "none";
  f->shard = c->settings.shard;
  f->shards = c->settings.shards;
  f->lists_tests = c->settings.lists_tests;
  arrput(f->replay_words, arena_strdup(&f->arena, c->request->program ?: "taro-sim"));
  for (const char *const *word = c->request->design_words; word && *word; word++, f->design_words++)
    arrput(f->replay_words, arena_strdup(&f->arena, *word));
  array_each (s, c->settings.all)
    if (failures_repeats(s) && s->id != OPTION_CYCLES)
      arrput(f->replay_words, setting_word(&f->arena, s));
}

static bool run_references(campaign *c, const campaign_kind *kind, taro_error *error) {
  size_t notes = 0;
  if (!check_options(c, error) || !kind->vary(c, error) ||
      !(c->reference_sim = campaign_create_sim(c, &c->varied, PURPOSE_REFERENCE, error)) ||
      !check_design(c->reference_sim, error) || !guard_check(&c->reference_sim->guard, error) ||
      !file_check_writable(c->settings.results, error) ||
      !file_check_writable(c->settings.html, error))
    return false;
  c->findings->compares = c->varied.plain->sources && !c->reference_sim->facts.streams;
  if (c->is_restarted) /* the first attempt has given those */
    while (c->reference_sim->facts.notes[notes])
      notes++;
  pass_notes(c, &notes);
  bool ok = references_run(c, error) && guard_check(&c->reference_sim->guard, error);
  if (ok)
    pass_notes(c, &notes);
  return ok && (!run_is_cut(&c->cut) ||
                error_set(error, TARO_MACHINE, "a signal came before the references had run"));
}

/* A campaign that ended well has left its results instead of its journal. */
static bool take_earlier_results(campaign *c) {
  const taro_findings *own = c->findings;
  taro_findings *earlier = c->settings.resumes && c->settings.results
                               ? findings_read(c->settings.results, &(taro_error){0})
                               : NULL;
  bool holds = earlier && !earlier->cut && strcmp(earlier->run_hash, own->run_hash) == 0 &&
               earlier->shard == own->shard && earlier->shards == own->shards;
  taro_findings_destroy(holds ? c->findings : earlier);
  c->findings = holds ? earlier : c->findings;
  return holds;
}

static bool run_trials(campaign *c, const campaign_kind *kind, account *a, taro_error *error) {
  if (!kind->plan(c, error))
    return false;
  trials_add_controls(c);
  shortcuts_choose_window(c);
  if (!account_open(a, c, error))
    return false;
  if (a->ended < a->trials) {
    bool ok = (c->sim = campaign_create_sim(c, &c->varied, PURPOSE_CAMPAIGN, error)) &&
              trials_run(a, error);
    if (!account_save(a, ok ? error : &(taro_error){0}) || !ok ||
        (c->sim && !guard_check(&c->sim->guard, error)))
      return false;
    c->findings->backend = (c->sim ? c->sim->facts.backend : NULL) ?: c->findings->backend;
  }
  kind->conclude(c);
  taro_findings *f = c->findings;
  f->lane_cycles = a->lane_cycles;
  if (arrlenu(f->faults) + arrlenu(f->mutants) < f->planned)
    f->cut = run_is_cut(&c->cut) ? "a signal came" : c->lacks_room ?: "lanes outgrew --page-limit";
  return true;
}

static void end_campaign(campaign *c) {
  shortcuts_free(c);
  taro_sim_destroy(c->sim);
  taro_sim_destroy(c->reference_sim);
  taro_options_destroy(c->own_options[0]);
  taro_options_destroy(c->own_options[1]);
  array_each (r, c->references) {
    for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++)
      arrfree(r->samples[kind]);
    arrfree(r->text);
    arrfree(r->reaches);
  }
  array_each (o, c->outcomes)
    free(o->message);
  arrfree(c->references);
  arrfree(c->trials);
  arrfree(c->outcomes);
  arrfree(c->killers);
  outgrowth_free(&c->outgrown);
  more_room_free(c);
  varied_end(&c->varied);
  settings_free(&c->settings);
}

/* `error` says that a reference needs more room. If there can be none, it then says why. */
static design *widen_references(campaign *c, const design *from, taro_error *error) {
  const design *ran = c->reference_sim->bound.design;
  design *grown = growth_import(from, ran, &c->outgrown, error);
  arena *a = &c->findings->arena;
  struct room more = ran->rooms[*c->outgrown.rooms - 1];
  const char *complaint = room_complaint(a, &more);
  more.size = room_grown(&more);
  if (!grown)
    error_prefix(error, "without a %s, %s, so import the design with %s. It cannot be done now: ",
                 c->of_mutants ? "mutant" : "fault", complaint, room_option(a, &more));
  else if (c->request->note)
    c->request->note(
        c->request->context,
        arena_printf(a, "a reference outgrew its room, so the campaign starts again with%s",
                     growth_options(a, from, grown)));
  return grown;
}

/* Takes the design in `*grown` in place of `from`, unless it is NULL. If a reference outgrows that,
 * it fails, and leaves the next one to try there. Otherwise it leaves NULL. */
static taro_findings *attempt(const campaign_kind *kind, const design *from, design **grown,
                              const taro_options *options, const taro_campaign *request,
                              taro_error *error) {
  double began = clock_seconds();
  design *own = *grown;
  campaign c = {request,
                options,
                settings_read(options),
                kind == &mutant_campaign,
                .is_restarted = own != NULL,
                .varied = varied_begin(own ?: from, PURPOSE_CAMPAIGN),
                .findings = findings_create()};
  c.cut.signal = c.request->signal;
  describe(&c);
  account a = {0};
  bool ok = run_references(&c, kind, error);
  *grown =
      !ok && c.outgrown.rooms && !run_is_cut(&c.cut) ? widen_references(&c, from, error) : NULL;
  if (ok && !take_earlier_results(&c)) {
    ok = run_trials(&c, kind, &a, error);
    c.findings->seconds = clock_seconds() - began;
  }
  ok = ok && findings_write_json(c.findings, c.settings.results, error) &&
       findings_write_html(c.findings, c.settings.html, error);
  account_close(&a, !ok || c.findings->cut);
  end_campaign(&c);
  design_destroy(own);
  if (ok)
    return c.findings;
  taro_findings_destroy(c.findings);
  return NULL;
}

static taro_findings *run(const campaign_kind *kind, const taro_design *from,
                          const taro_options *options, const taro_campaign *request,
                          taro_error *error) {
  static const taro_campaign plain = {0};
  design *grown = NULL;
  taro_findings *findings;
  do
    findings = attempt(kind, from->design, &grown, options, request ?: &plain, error);
  while (grown);
  return findings;
}

taro_findings *taro_run_faults(const taro_design *from, const taro_options *options,
                               const taro_campaign *request, taro_error *error) {
  return run(&fault_campaign, from, options, request, error);
}

taro_findings *taro_run_mutants(const taro_design *from, const taro_options *options,
                                const taro_campaign *request, taro_error *error) {
  return run(&mutant_campaign, from, options, request, error);
}
