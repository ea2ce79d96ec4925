/* Shares out a design's domains among the variants of its step. */
#include "sim/step/events/domains.h"

#include "sim/netlist/build.h"

/* A domain is small up to a share of the design, and so are all small domains together. Every event
 * pays for them, but is spared a change of variant. A trivial one costs no more than its test. */
enum { TRIVIAL_SIZE = 8, SMALL_SIZE = 150, SMALL_SHARE = 40, SMALL_TOGETHER = 3 };

/* A region's next variant starts with a domain that is this much larger than all before it. */
enum { SIZE_RATIO = 2, MOST_REGION_VARIANTS = (MOST_VARIANTS - 3) / 2 };

typedef struct {
  domain_plan *plan;
  const netlist *design;
  const binding *binding;
  bool has_main;
} sharer;

/* The waveform of a root that is one of the binding's clocks, or NULL. */
static const waveform *waveform_of(const sharer *s, node_id root) {
  const node *x = &s->design->nodes[root];
  return domains_is_clock(s->plan, x) ? &s->binding->clocks[s->binding->drives[x->index].clock]
                                      : NULL;
}

static bool is_main(const sharer *s, const domain *d) {
  return s->has_main && d->region == REGION_NBA && !d->falls &&
         waveform_of(s, d->root) == s->binding->clocks;
}

static bool meets_main_rise(const waveform *main, const waveform *w, bool falls) {
  uint64_t grid = waveform_common_period(main, w);
  return waveform_rise(main, 0) % grid == (waveform_rise(w, 0) + (falls ? w->high : 0)) % grid;
}

/* For each node: whether it can change between the main clock's rise and the first NBAs after it,
 * as a divided clock cannot. */
static const bool *find_early(const sharer *s, arena *a) {
  const netlist *n = s->design;
  bool *states = arena_new(a, bool, array_count(n->states));
  bool *early = arena_new(a, bool, array_count(n->nodes));
  array_each (u, n->updates)
    states[u->state] |= u->region == REGION_ACTIVE;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    early[id] = x->op == OP_STATE   ? states[x->index]
                : x->op == OP_INPUT ? s->plan->is_clock[x->index]
                                    : early[x->args[0]] || early[x->args[1]] || early[x->args[2]];
  }
  return early;
}

static bool comes_with_main(const sharer *s, const domain *d, const bool *early) {
  if (d->region != REGION_NBA || d->is_reset)
    return false;
  const waveform *w = waveform_of(s, d->root);
  return w ? meets_main_rise(s->binding->clocks, w, d->falls) : !d->root || early[d->root];
}

static void choose_small(const sharer *s, uint32_t small_size) {
  uint32_t trivial = small_size ? 0 : TRIVIAL_SIZE;
  small_size = small_size ?: max_u32(SMALL_SIZE, s->plan->size / SMALL_SHARE);
  uint64_t left = (uint64_t)SMALL_TOGETHER * small_size;
  array_each (d, s->plan->domains) {
    if (is_main(s, d) || d->size > small_size || (d->size > left && d->size > trivial))
      continue;
    left -= d->size > trivial ? d->size : 0;
    d->variants = UINT32_MAX;
  }
}

static uint32_t add_variant(domain_plan *plan, variant_kind kind, region first) {
  plan->variants[plan->variant_count] = (step_variant){kind, first};
  return plan->variant_count++;
}

/* Returns the size of the last, which has all of them. */
static uint64_t add_region_variants(const sharer *s, region r) {
  domain_plan *plan = s->plan;
  uint32_t first = r == REGION_ACTIVE ? 1 : plan->variant_count;
  uint64_t size = 0;
  array_each (d, plan->domains) {
    if (d->region != r || d->variants || d->is_reset || is_main(s, d))
      continue;
    if (d->size > SIZE_RATIO * size && plan->variant_count - first < MOST_REGION_VARIANTS)
      add_variant(plan, VARIANT_DOMAIN, r);
    size += d->size;
    d->variants = 1U << (plan->variant_count - 1);
  }
  array_each (d, plan->domains)
    if (d->region == r && d->variants && d->variants != UINT32_MAX)
      d->variants = ((1U << plan->variant_count) - d->variants) | (uint32_t)d->asks << plan->asking;
  return size;
}

/* It counts as one of REGION_ACTIVE's. */
static void add_asking_variant(const sharer *s) {
  domain_plan *plan = s->plan;
  const netlist *n = s->design;
  array_each (d, plan->domains)
    if (d->asks)
      plan->asking = plan->asking ?: add_variant(plan, VARIANT_DOMAIN, REGION_ACTIVE);
  bool *follows = plan->follows_reply =
      arena_new(&plan->triggers.arena, bool, array_count(n->nodes));
  for (node_id id = 1; plan->asking && id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    follows[id] = follows[x->args[0]] || follows[x->args[1]] || follows[x->args[2]] ||
                  (x->op == OP_READ && n->memories[x->index].origin == ORIGIN_REPLY);
  }
}

/* Returns its size. */
static uint64_t add_main_variant(const sharer *s) {
  arena scratch = {0};
  const bool *early = find_early(s, &scratch);
  uint32_t index = add_variant(s->plan, VARIANT_CYCLE, REGION_NBA);
  uint64_t size = 0;
  array_each (d, s->plan->domains)
    if (is_main(s, d) || comes_with_main(s, d, early)) {
      d->variants |= 1U << index;
      size += d->size;
    }
  arena_free(&scratch);
  return size;
}

/* A flag only passes on what another domain did. Processes and delays come first, as the likelier
 * causes of many small events. */
static void number_causes(const sharer *s) {
  uint32_t count = 0;
  for (region r = REGION_ACTIVE; r < REGION_COUNT; r++)
    for (uint32_t i = array_count(s->plan->domains); i-- > 0;) {
      domain *d = &s->plan->domains[i];
      bool is_flag = !d->root && s->design->nodes[d->triggers[0]].op == OP_STATE;
      if (d->region == r && !is_flag && !is_main(s, d) && count + 1 < 1 << CAUSE_BITS)
        d->cause = ++count;
    }
}

/* Several processes that are much of the design, as in a testbench with classes, act in different
 * delta cycles in each lane. A tile would go through most variants again and again, and then wait
 * at the main clock for the lane with the longest loop. */
static bool is_crowded(const domain_plan *plan, const binding *b) {
  enum { FEW_PROCESSES = 3, LEAST_SIZE = 600, SHARE = 3 };
  bool may_have_harness = false;
  uint32_t processes = 0;
  array_each (d, plan->domains) {
    processes +=
        d->region == REGION_ACTIVE && plan->triggers.process_of[d->triggers[0]] != NO_INDEX;
    may_have_harness |= d->asks && !b->clock_count;
  }
  return !may_have_harness && processes >= FEW_PROCESSES &&
         plan->active_size >= max_u32(LEAST_SIZE, plan->size / SHARE);
}

static void put_all_in_first(domain_plan *plan) {
  add_variant(plan, VARIANT_EVENTS, REGION_SETTLE);
  add_variant(plan, VARIANT_WHOLE, REGION_SETTLE);
  array_each (d, plan->domains)
    d->variants = UINT32_MAX;
}

domain_plan domains_plan(const netlist *design, const binding *b, uint32_t small_size) {
  domain_plan plan = {.triggers = triggers_find(design)};
  plan.is_clock = arena_new(&plan.triggers.arena, bool, array_count(design->inputs));
  for (uint32_t i = 0; i < array_count(design->inputs); i++)
    plan.is_clock[i] = b->drives[i].kind == DRIVE_CLOCK;
  plan.is_shared = arena_new(&plan.triggers.arena, bool, array_count(design->states));
  bool *is_updated = arena_new(&plan.triggers.arena, bool, array_count(design->states));
  array_each (u, design->updates) {
    plan.is_shared[u->state] = is_updated[u->state];
    is_updated[u->state] = true;
  }
  domains_group(&plan);
  sharer s = {&plan, design, b, .has_main = b->cycle == CYCLE_CLOCK && !b->recorded};
  if (!small_size && is_crowded(&plan, b)) {
    s.has_main = false;
    number_causes(&s);
    put_all_in_first(&plan);
    return plan;
  }
  choose_small(&s, small_size);
  number_causes(&s);
  add_variant(&plan, VARIANT_EVENTS, REGION_SETTLE);
  add_asking_variant(&s);
  uint64_t most = 0;
  for (region r = REGION_ACTIVE; r < REGION_COUNT; r++) {
    uint64_t size = add_region_variants(&s, r);
    plan.busiest = size > most ? plan.variant_count - 1 : plan.busiest;
    most = size > most ? size : most;
  }
  uint32_t whole = add_variant(&plan, VARIANT_WHOLE, REGION_SETTLE);
  array_each (d, plan.domains)
    d->variants |= 1U << whole;
  if (s.has_main && add_main_variant(&s) >= most / SIZE_RATIO)
    plan.busiest = plan.variant_count - 1;
  return plan;
}

void domains_free(domain_plan *plan) {
  array_each (d, plan->domains)
    arrfree(d->triggers);
  arrfree(plan->domains);
  triggers_free(&plan->triggers);
}
