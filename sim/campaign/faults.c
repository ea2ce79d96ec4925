/* The faults of a campaign are numbered by reference, then by cycle, then by bit. So those that
 * start from one checkpoint run together, and the longest go first. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "sim/campaign/campaign.h"

static bool vary(campaign *c, taro_error *error) {
  const run_settings *s = &c->settings;
  if (!s->inject)
    return error_set(error, TARO_BAD_INPUT,
                     "say which faults to inject: --inject flip or --inject stuck");
  c->flips = strcmp(s->inject->value, "flip") == 0;
  return (c->flips || !s->at || settings_refuse_alone(s->at, "--inject flip", error)) &&
         observed_choose(c, c->varied.plain->netlist, error) &&
         varied_add_faults(&c->varied, s, c->flips, error);
}

/* The cycles of a reference's flips, or the two levels at which a bit may be stuck. */
typedef struct {
  uint64_t first, count;
} occasions;

static occasions occasions_of(const campaign *c, const reference *r) {
  uint64_t from = 0, to = 0;
  options_parse_cycles(c->settings.at ? c->settings.at->value : ":", &from, &to);
  return !c->flips           ? (occasions){0, 2}
         : from >= r->cycles ? (occasions){0, 0}
                             : (occasions){from, MIN(to, r->cycles - 1) - from + 1};
}

static bool count_faults(campaign *c, uint64_t bits, taro_error *error) {
  uint64_t count = 0, longest = 0;
  array_each (r, c->references) {
    count += occasions_of(c, r).count;
    longest = MAX(longest, r->cycles);
  }
  if (__builtin_mul_overflow(count, bits, &c->findings->population) ||
      c->findings->population > SEED_LIMIT)
    return error_set(error, TARO_BAD_INPUT,
                     "there are more than 2^53 faults: narrow --sites or --at");
  if (count)
    return true;
  error_set(error, TARO_BAD_INPUT, "no cycle is left for a flip: the test ends after %" PRIu64,
            longest);
  return c->settings.at ? setting_blame(c->settings.at, error) : false;
}

/* Gives each chosen site its place among the findings'. */
static uint32_t *list_sites(campaign *c, const site_choice *choice) {
  taro_findings *f = c->findings;
  uint32_t *places = arena_new(&f->arena, uint32_t, array_count(choice->table->sites));
  memset(places, 0xff, array_count(choice->table->sites) * sizeof *places);
  array_each (piece, choice->pieces) {
    if (places[piece->site] != NO_INDEX)
      continue;
    fault_site site = choice->table->sites[piece->site].site;
    site.instance = arena_strdup(&f->arena, site.instance);
    site.name = arena_strdup(&f->arena, site.name);
    site.at.file = site.at.file ? arena_strdup(&f->arena, site.at.file) : NULL;
    places[piece->site] = array_count(f->sites);
    arrput(f->sites, site);
  }
  return places;
}

static bool plan(campaign *c, taro_error *error) {
  const site_choice *choice = &c->varied.variation.strikes->choice;
  taro_findings *f = c->findings;
  uint64_t *numbers = NULL, before = 0;
  if (!count_faults(c, choice->bits, error) || !sample_draw(c, &numbers, error))
    return false;
  const uint32_t *places = list_sites(c, choice);
  const reference *r = c->references;
  occasions own = occasions_of(c, r);
  array_each (number, numbers) {
    for (; *number - before >= own.count * choice->bits; own = occasions_of(c, ++r))
      before += own.count * choice->bits;
    uint64_t at = *number - before, bit = c->flips ? at % choice->bits : at / 2;
    const site_piece *piece = choice_find_piece(choice, bit);
    fault made = {places[piece->site], c->flips ? FAULT_FLIP : FAULT_STUCK0 + at % 2,
                  piece->first + bit - piece->before, c->flips ? own.first + at / choice->bits : 0};
    trial t = {(uint32_t)(r - c->references), .subject = array_count(f->faults)};
    strike_encode(choice, piece, &made, t.limbs);
    arrput(c->trials, t);
    arrput(f->faults,
           ((fault_finding){f->shard + t.subject * f->shards, made, .reference = t.reference}));
  }
  arrfree(numbers);
  return true;
}

static void conclude(campaign *c) {
  fault_finding *faults = c->findings->faults;
  size_t kept = 0;
  array_each (t, c->trials) {
    const outcome *o = &c->outcomes[t - c->trials];
    if (t->subject == NO_INDEX || o->kind == OUTCOME_OPEN)
      continue;
    fault_finding *found = &faults[kept++];
    *found = faults[t->subject];
    found->observed_at = o->differs[MONITOR_OUTER];
    found->detected_at = MIN(o->alarm, o->failure);
    found->class = found->detected_at != NEVER   ? FAULT_DETECTED
                   : o->kind == OUTCOME_HUNG     ? FAULT_HUNG
                   : found->observed_at != NEVER ? FAULT_SILENT
                                                 : FAULT_MASKED;
  }
  arrsetlen(c->findings->faults, kept);
}

const campaign_kind fault_campaign = {vary, plan, conclude};
