#include "sim/bind/power_up.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/template.h"
#include "sim/interp/demand.h"
#include "sim/netlist/mix.h"

/* In limbs. A larger memory is paged, and each lane would need all of its pages. */
enum { LARGEST_FILLED = 1 << 16 };

/* Draws are counted from here, which no input's cycle reaches. */
#define FIRST_DRAW (UINT64_C(1) << 62)

bool power_up_fills_state(const taro_sim *sim, uint32_t index) {
  const state *states = sim->design->netlist->states;
  return sim->init != INIT_ZERO && index < array_count(states) && !states[index].initial;
}

bool power_up_fills_memory(const taro_sim *sim, uint32_t index) {
  const memory *m = &sim->netlist->memories[index];
  return sim->init != INIT_ZERO && !m->two_state &&
         m->depth <= LARGEST_FILLED / limb_count(m->width);
}

/* A state that always takes some value tracks it, to find its edges. If it starts with what that
 * value would be with all zeros, it must start with what the value now is, or there is an edge. */
static void find_trackers(taro_sim *sim) {
  const netlist *n = sim->netlist;
  demand values;
  demand_start(&values, n);
  values.image = image_create(n);
  array_each (u, n->updates) {
    const uint32_t *always = netlist_constant(n, u->enable);
    if (!always || !*always || u->region == REGION_SETTLE || !n->states[u->state].initial ||
        netlist_constant(n, u->value))
      continue;
    demand_forget(&values);
    values.read_any_input = false;
    const uint32_t *limbs = demand_limbs(&values, u->value);
    size_t bytes = limb_count(n->states[u->state].width) * sizeof *limbs;
    if (!values.read_any_input && memcmp(limbs, image_state(values.image, u->state), bytes) == 0) {
      arrput(sim->trackers, *u);
      n->states[u->state].loaded = true;
    }
  }
  image_destroy(values.image);
  demand_end(&values);
}

void power_up_bind(taro_sim *sim) {
  const char *how = options_text(sim->options, OPTION_INIT) ?: "zero";
  sim->init = how[0] == 'z' ? INIT_ZERO : how[0] == 'o' ? INIT_ONES : INIT_RANDOM;
  if (sim->init == INIT_ZERO)
    return;
  for (uint32_t i = 0; i < array_count(sim->netlist->states); i++)
    sim->netlist->states[i].loaded |= power_up_fills_state(sim, i);
  array_each (m, sim->netlist->memories)
    if (!m->two_state && !power_up_fills_memory(sim, (uint32_t)(m - sim->netlist->memories)))
      simulation_note(sim, "warning: %s is too large for --init %s, and starts at zero", m->name,
                      how);
  find_trackers(sim);
}

static void fill(const taro_sim *sim, uint64_t seed, uint32_t site, uint64_t address,
                 uint32_t *limbs, uint32_t width) {
  uint32_t count = limb_count(width);
  for (uint32_t i = 0; i < count; i++)
    limbs[i] = sim->init == INIT_ONES ? UINT32_MAX
                                      : mix_draw(seed, site, FIRST_DRAW + address * count + i);
  limbs[count - 1] &= UINT32_MAX >> (32 * count - width);
}

void power_up_fill(const taro_sim *sim, uint64_t seed, image *im) {
  const netlist *n = sim->netlist;
  if (sim->init == INIT_ZERO)
    return;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (power_up_fills_state(sim, i))
      fill(sim, seed, mix_site(n->states[i].name, 0), 0, image_state(im, i), n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    const memory *m = &n->memories[i];
    uint32_t site = mix_site(m->name, 0);
    for (uint64_t address = 0; power_up_fills_memory(sim, i) && address < m->depth; address++)
      fill(sim, seed, site, address, image_word(im, i, address), m->width);
  }
  if (!sim->trackers)
    return;
  demand values;
  demand_start(&values, n);
  values.image = im;
  array_each (u, sim->trackers)
    evaluate_to_limbs(image_state(im, u->state), n->states[u->state].width,
                      demand_value(&values, u->value));
  demand_end(&values);
}

static bool draws(const netlist *n) {
  array_each (x, n->nodes)
    if (x->op == OP_SEED)
      return true;
  return false;
}

static bool stimulus_follows_seed(const taro_sim *sim, const test *t) {
  const drive *drives = t->drives ? t->drives : sim->main.binding.drives;
  bool follows = sim->testbench.library != NULL;
  for (uint32_t i = 0; i < array_count(sim->netlist->inputs); i++)
    follows |= drives[i].kind == DRIVE_RANDOM || drives[i].kind == DRIVE_SEED;
  array_each (plusarg, t->plusargs)
    follows |= template_uses(*plusarg, 's');
  return follows;
}

/* Returns how many lanes differ from the first, and gives the seed of one. */
static uint64_t count_dissent(const taro_results *results, const lane_span *span, uint64_t *seed) {
  const lane_result *lanes = results->lanes + span->first;
  uint64_t count = 0;
  for (uint64_t i = 1; lanes->ended && i < span->count; i++)
    if (lanes[i].ended && lanes[i].signature != lanes->signature && count++ == 0)
      *seed = span_seed(span, span->first + i);
  return count;
}

void power_up_compare_seeds(taro_sim *sim, const taro_results *results) {
  enum { TESTS_NAMED = 5 };
  uint64_t compared = 0;
  uint64_t disagreeing = 0;
  if (sim->init != INIT_RANDOM || results->summary.lanes < 2)
    return;
  bool all_differ = draws(sim->design->netlist);
  array_each (span, results->spans) {
    uint64_t seed = 0;
    if (all_differ || span->count < 2 || stimulus_follows_seed(sim, span->test))
      continue;
    compared++;
    uint64_t count = count_dissent(results, span, &seed);
    if (count && disagreeing++ < TESTS_NAMED)
      simulation_note(sim,
                      "--init random: seeds DISAGREE in test %s, so something is used before it is "
                      "reset: %" PRIu64 " of %" PRIu64 " differ from seed %" PRIu64
                      ", first seed %" PRIu64,
                      span->test->name, count, span->count, span_seed(span, span->first), seed);
  }
  if (!compared)
    simulation_note(sim,
                    "--init random: seeds are not compared, since no two have the same stimulus");
  else if (!disagreeing)
    simulation_note(sim, "--init random: all seeds with the same stimulus agree");
}
