#include "sim/campaign/trials.h"

#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/bind/descriptors.h"
#include "sim/campaign/judge.h"
#include "sim/campaign/more_room.h"
#include "sim/campaign/shortcuts.h"
#include "sim/engine/shape.h"

typedef struct {
  lane_source source;
  account *account;
  uint64_t *indexes; /* stb_ds: of trials */
} trial_source;

void trials_add_controls(campaign *c) {
  trial *all = NULL;
  array_each (t, c->trials)
    if (!all || arrlast(all).reference != t->reference)
      arrput(all, ((trial){t->reference, .subject = NO_INDEX}));
  array_each (t, c->trials)
    arrput(all, *t);
  arrfree(c->trials);
  c->trials = all;
  for (size_t i = 0; i < arrlenu(all); i++)
    arrput(c->outcomes, (outcome){0});
}

static bool order(const lane_source *source, uint64_t position, lane_order *made) {
  const trial_source *own = (const trial_source *)source;
  const campaign *c = own->account->of;
  uint64_t index = own->indexes[position];
  const reference *r = &c->references[c->trials[index].reference];
  *made = (lane_order){index, &c->sim->bound.tests[r->test], r->seed, r->limit};
  return account_wants(own->account, index);
}

static void depart(const lane_source *source, const lane_order *given, lane_departure *departure) {
  const campaign *c = ((const trial_source *)source)->account->of;
  const trial *t = &c->trials[given->index];
  const checkpoint *from = trial_start(c, t);
  *departure = (lane_departure){{c->sim->bound.parameter_state,
                                 PARAMETER_LIMBS,
                                 {[LIMB_TRACE] = c->references[t->reference].first_sample}},
                                from ? from->copy : NULL,
                                from ? from->transcript : NULL};
  memcpy(departure->parameter.limbs, t->limbs, sizeof t->limbs);
}

static trial_source list_open(account *a, bool controls, bool others) {
  const campaign *c = a->of;
  trial_source s = {{.shortest = UINT64_MAX, .groups = 1, .order = order, depart}, .account = a};
  array_each (t, c->trials) {
    if (c->outcomes[t - c->trials].kind != OUTCOME_OPEN ||
        !(t->subject == NO_INDEX ? controls : others))
      continue;
    arrput(s.indexes, (uint64_t)(t - c->trials));
    s.source.shortest = MIN(s.source.shortest, c->references[t->reference].limit);
    s.source.longest = MAX(s.source.longest, c->references[t->reference].limit);
  }
  s.source.count = s.source.smallest_group = arrlenu(s.indexes);
  return s;
}

/* Frees the source. */
static bool run_lanes(trial_source lanes, bool (*review)(lane_sink *sink, frame *f),
                      taro_error *error) {
  campaign *c = lanes.account->of;
  const run_settings *s = &c->settings;
  lane_run run = simulation_lane_run(c->sim, &lanes.source);
  run.cut = &c->cut;
  stimulus_attach(&c->sim->stimulus, &run);
  judge_attach(lanes.account, review, &run);
  outgrowth_attach(&c->outgrown, false, &run);
  bool ok =
      !lanes.indexes || run_is_cut(&c->cut) ||
      (shape_choose(&run, (shape_request){s->batch, c->window ?: s->window, s->ring}, error) &&
       engine_start(&run, error) && engine_wait(&run, error));
  engine_end(&run);
  arrfree(lanes.indexes);
  return ok;
}

/* The monitors do the work of the signature, and no file is kept. */
static bool compile(campaign *c, uint64_t lanes, taro_error *error) {
  taro_sim *sim = c->sim;
  if (!simulation_prepare(sim, error))
    return false;
  if (!sim->facts.streams)
    array_clear(sim->bound.netlist->outputs);
  descriptors_drop_files(&sim->bound);
  sim->compiled.lanes = lanes;
  sim->compiled.is_on_demand = true;
  return taro_sim_compile(sim, error);
}

/* Those that have joined an open trial are open too, and now run for themselves. */
static bool run_with_more_room(account *a, taro_error *error) {
  campaign *c = a->of;
  const design *d = c->sim->bound.design;
  struct room more = d->rooms[*c->outgrown.rooms - 1];
  more.size = room_grown(&more);
  const char *option = room_option(&c->findings->arena, &more);
  taro_error why;
  if (!more_room_for_trials(c, &why)) {
    c->lacks_room = arena_printf(&c->findings->arena,
                                 "lanes outgrew their room, and the design cannot be given more "
                                 "(%s): import it with %s",
                                 why.message, option);
    return true;
  }
  joins_free(&a->joins);
  a->joins = (joins){0};
  if (!compile(c, a->trials - a->ended + 1, error))
    return run_is_cut(&c->cut);
  return run_lanes(list_open(a, true, true), NULL, error);
}

bool trials_run(account *a, taro_error *error) {
  campaign *c = a->of;
  if (!compile(c, a->trials - a->ended + 1, error))
    return run_is_cut(&c->cut); /* the signal may also have ended the compiler */
  a->started = clock_seconds();
  if (c->window)
    shortcuts_plan(c);
  bool ok =
      (!c->window || run_lanes(list_open(a, true, false), shortcuts_take_checkpoints, error)) &&
      run_lanes(list_open(a, !c->window, true), shortcuts_suit(c) ? shortcuts_end_early : NULL,
                error);
  while (ok && c->outgrown.rooms && !run_is_cut(&c->cut))
    ok = run_with_more_room(a, error);
  return ok;
}
