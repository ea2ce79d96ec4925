#include "sim/bind/power_up.h"

#include <string.h>

#include "sim/bind/passes.h"
#include "sim/interp/demand.h"
#include "sim/netlist/mix.h"

/* In limbs. A larger memory is paged, and each lane would need all of its pages. */
enum { LARGEST_FILLED = 1 << 16 };

/* Draws are counted from here, which no input's cycle reaches. */
#define FIRST_DRAW (UINT64_C(1) << 62)

bool power_up_fills_state(const bound_design *bound, uint32_t index) {
  const state *states = bound->design->netlist->states;
  return bound->init != INIT_ZERO && index < array_count(states) && !states[index].initial;
}

bool power_up_fills_memory(const bound_design *bound, uint32_t index) {
  const memory *m = &bound->netlist->memories[index];
  return bound->init != INIT_ZERO && !m->two_state &&
         m->depth <= LARGEST_FILLED / limb_count(m->width);
}

/* For `always @(posedge q)`, a state holds q's previous value, and starts at 0 as q does. If --init
 * makes q start at 1, that state must follow, or there would be an edge at time zero. */
static void find_trackers(bound_design *bound) {
  const netlist *n = bound->netlist;
  demand values;
  demand_start(&values, n);
  values.image = image_create(n);
  array_each (u, n->updates) {
    const uint32_t *always = netlist_constant(n, u->enable);
    if (n->states[u->state].origin != ORIGIN_EDGE || !always || !*always ||
        u->region == REGION_SETTLE || !n->states[u->state].initial || netlist_constant(n, u->value))
      continue;
    demand_forget(&values);
    values.read_any_input = false;
    const uint32_t *limbs = demand_limbs(&values, u->value);
    size_t bytes = limb_count(n->states[u->state].width) * sizeof *limbs;
    if (!values.read_any_input && memcmp(limbs, image_state(values.image, u->state), bytes) == 0) {
      arrput(bound->init_trackers, *u);
      n->states[u->state].loaded = true;
    }
  }
  image_destroy(values.image);
  demand_end(&values);
}

void power_up_bind(binder *b) {
  bound_design *bound = b->bound;
  bound->init = b->settings->init;
  if (bound->init == INIT_ZERO)
    return;
  for (uint32_t i = 0; i < array_count(bound->netlist->states); i++)
    bound->netlist->states[i].loaded |= power_up_fills_state(bound, i);
  array_each (m, bound->netlist->memories)
    if (!m->two_state && !power_up_fills_memory(bound, (uint32_t)(m - bound->netlist->memories)))
      notes_add(b->notes, "warning: %s is too large for --init %s, and starts at zero", m->name,
                settings_init_name(bound->init));
  find_trackers(bound);
}

static void fill(const bound_design *bound, uint64_t seed, uint32_t site, uint64_t address,
                 uint32_t *limbs, uint32_t width) {
  uint32_t count = limb_count(width);
  for (uint32_t i = 0; i < count; i++)
    limbs[i] = bound->init == INIT_ONES ? UINT32_MAX
                                        : mix_draw(seed, site, FIRST_DRAW + address * count + i);
  limbs[count - 1] &= UINT32_MAX >> (32 * count - width);
}

void power_up_fill(const bound_design *bound, uint64_t seed, image *im) {
  const netlist *n = bound->netlist;
  if (bound->init == INIT_ZERO)
    return;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (power_up_fills_state(bound, i))
      fill(bound, seed, mix_site(n->states[i].name, 0), 0, image_state(im, i), n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    const memory *m = &n->memories[i];
    uint32_t site = mix_site(m->name, 0);
    for (uint64_t address = 0; power_up_fills_memory(bound, i) && address < m->depth; address++)
      fill(bound, seed, site, address, image_word(im, i, address), m->width);
  }
  if (!bound->init_trackers)
    return;
  demand values;
  demand_start(&values, n);
  values.image = im;
  array_each (u, bound->init_trackers)
    evaluate_to_limbs(image_state(im, u->state), n->states[u->state].width,
                      demand_value(&values, u->value));
  demand_end(&values);
}
