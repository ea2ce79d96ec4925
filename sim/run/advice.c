#include "sim/run/advice.h"

#include <math.h>
#include <stdlib.h>

#include "sim/backend/profile.h"

/* What a share of the kernel's time went to. */
typedef struct {
  const profile_domain *domain; /* NULL for what no domain accounts for */
  uint32_t variant;
  double cost, steps;
} share;

typedef struct {
  arena *arena;
  const profile_key *key;
  const kernel_tally *tally;
  share *shares; /* an stb_ds array, from the dearest */
  double cost;
} profile;

static void add_share(profile *p, const profile_domain *d, uint32_t variant, double part) {
  double steps = (double)p->tally->steps[variant] * part;
  if (steps > 0)
    arrput(p->shares, ((share){d, variant, steps * p->key->costs[variant], steps}));
  p->cost += steps * p->key->costs[variant];
}

/* Small events are charged to their causes. */
static void share_events(profile *p) {
  double sampled = 0;
  for (uint32_t cause = 0; cause < 1U << CAUSE_BITS; cause++)
    sampled += (double)p->tally->causes[cause];
  array_each (d, p->key->domains)
    if (d->cause && sampled > 0)
      add_share(p, d, 0, (double)p->tally->causes[d->cause] / sampled);
  add_share(p, NULL, 0, sampled > 0 ? (double)p->tally->causes[0] / sampled : 1);
}

/* Any other variant is charged to its own domains, by their sizes. */
static void share_variant(profile *p, uint32_t variant) {
  double size = 0;
  array_each (d, p->key->domains)
    size += d->variant == variant ? d->size : 0;
  array_each (d, p->key->domains)
    if (d->variant == variant)
      add_share(p, d, variant, d->size / size);
  if (size == 0)
    add_share(p, NULL, variant, 1);
}

static int dearest_first(const void *a, const void *b) {
  const share *x = a;
  const share *y = b;
  return (x->cost < y->cost) - (x->cost > y->cost);
}

static const char *name_of(const profile *p, const share *s) {
  static const char *const unnamed[] = {[VARIANT_EVENTS] = "time steps in which no domain acts",
                                        [VARIANT_DOMAIN] = "large domains",
                                        [VARIANT_WHOLE] = "large domains that act together",
                                        [VARIANT_CYCLE] = "the main clock"};
  const profile_domain *d = s->domain;
  if (!d)
    return unnamed[p->key->variants[s->variant].kind];
  const char *file = p->key->texts + d->file;
  return *file ? arena_printf(p->arena, "%s:%u: %s", file, d->line, p->key->texts + d->name)
               : p->key->texts + d->name;
}

static const char *print_profile(const profile *p) {
  static const char *const kinds[] = {[VARIANT_EVENTS] = "small events",
                                      [VARIANT_DOMAIN] = "its own steps",
                                      [VARIANT_WHOLE] = "whole design",
                                      [VARIANT_CYCLE] = "each cycle"};
  const char *text = "share  runs in        domain\n";
  array_each (s, p->shares)
    if (s->cost >= 0.0005 * p->cost)
      text = arena_printf(p->arena, "%s%4.1f%%  %-13s  %s\n", text,
                          fmin(100 * s->cost / p->cost, 99.9),
                          kinds[p->key->variants[s->variant].kind], name_of(p, s));
  return text;
}

/* Returns its text, or NULL if no step was taken. */
static const char *make_profile(profile *p) {
  share_events(p);
  for (uint32_t variant = 1; variant < p->key->variant_count; variant++)
    share_variant(p, variant);
  if (!p->shares)
    return NULL;
  qsort(p->shares, arrlenu(p->shares), sizeof *p->shares, dearest_first);
  return print_profile(p);
}

static bool is_useful(const profile *p, const share *s) {
  step_variant own = p->key->variants[s->variant];
  return own.kind == VARIANT_CYCLE || (s->variant == p->key->busiest && own.first != REGION_ACTIVE);
}

static const char *remedy_for(const profile *p, const share *s) {
  step_variant own = p->key->variants[s->variant];
  if (own.kind == VARIANT_WHOLE)
    return "each such edge evaluates the whole design, so make a frequent reset synchronous";
  if (own.kind == VARIANT_DOMAIN && own.first == REGION_NBA)
    return "if this is the design's main clock, name it first with --clock";
  if (!s->domain || strstr(p->key->texts + s->domain->name, "edge "))
    return "each edge of a faster clock takes a step, so slow it down, or leave it out";
  return "each delay takes a step, and so does each round of a loop with a varying bound or over "
         "more than 1,024 words, so give the clock a constant period, wait on the clock, and keep "
         "such loops out of every cycle";
}

/* The main clock's domain is the work that was asked for. */
static const char *advise_on_events(const profile *p, double kernel_share) {
  double lost = 0;
  const share *dearest = NULL;
  array_each (s, p->shares)
    if (!is_useful(p, s)) {
      lost += s->cost / p->cost * kernel_share;
      /* A process's later delta cycles are charged to no domain. */
      if (!dearest || (!dearest->domain && s->domain && s->cost > dearest->cost / 10))
        dearest = s;
    }
  if (!dearest || lost <= 0.5)
    return NULL;
  return arena_printf(
      p->arena,
      "%s: events beside the main clock took %.0f%% of the run, and this caused the most; %s",
      name_of(p, dearest), 100 * lost, remedy_for(p, dearest));
}

/* Only the main clock's step takes in the events around it. The model understates what those cost
 * otherwise, since a GPU also spills registers between the steps. */
static const char *advise_on_main_clock(const profile *p, double kernel_share) {
  const share *dearest = p->shares;
  if (!dearest || !dearest->domain || !dearest->domain->is_clock || !is_useful(p, dearest) ||
      p->key->variants[dearest->variant].kind != VARIANT_DOMAIN ||
      (1 - dearest->cost / p->cost) * kernel_share <= 0.25)
    return NULL;
  return arena_printf(p->arena,
                      "%s: this clock has the most logic, but another is the main clock; name it "
                      "first with --clock, and cycles will count its periods",
                      name_of(p, dearest));
}

static const char *advise_on_host(arena *a, location at, double share_of_run, const char *what,
                                  const char *remedy) {
  if (!at.file || share_of_run <= 0.5)
    return NULL;
  return arena_printf(a, "%s:%u: %s took %.0f%% of the run; %s", at.file, at.line, what,
                      fmin(100 * share_of_run, 100), remedy);
}

void advice_give(arena *a, const lane_run *run, const kernel_tally *tally, taro_summary *summary) {
  const prepared_design *prepared = run->prepared;
  double seconds = summary->batches * summary->simulate_seconds;
  profile p = {a, run->target->backend->profile, .tally = tally};
  summary->profile = p.key && p.key->variant_count > 1 ? make_profile(&p) : NULL;
  double kernel = run->target->on_device ? run->device_seconds / summary->simulate_seconds
                                         : summary->phase_seconds[TARO_PHASE_KERNEL] / seconds;
  summary->advice =
      summary->advice
          ?: advise_on_events(&p, fmin(kernel, 1))
          ?: advise_on_main_clock(&p, fmin(kernel, 1))
          ?: advise_on_host(a, prepared->lane_setup_at,
                            summary->phase_seconds[TARO_PHASE_SETUP] / seconds,
                            "time-zero code that depends on the lane, from here on,",
                            "keep large loops and fills independent of the seed")
          ?: advise_on_host(a, prepared->final_at, run->final_seconds / seconds, "the final blocks",
                            "have them read fewer words of large memories");
  arrfree(p.shares);
}
