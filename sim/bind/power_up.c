#include "sim/bind/power_up.h"

#include <string.h>

#include "sim/bind/passes.h"
#include "sim/netlist/mix.h"

/* In limbs. A larger memory is paged, and each lane would need all of its pages. */
enum { LARGEST_FILLED = 1 << 16 };

/* As drawn_bits, since hashing a long name takes far longer than a draw. A later one goes over an
 * earlier. */
typedef struct filled_state {
  uint32_t state, site, lsb, width;
  uint64_t first;
} filled_state;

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
  for (uint32_t i = 0; i < array_count(bound->netlist->states); i++) {
    state *s = &bound->netlist->states[i];
    if (!power_up_fills_state(bound, i))
      continue;
    s->loaded = true;
    arrput(bound->filled_states, ((filled_state){i, mix_site(s->name, 0), .width = s->width}));
  }
  array_each (d, bound->init == INIT_RANDOM ? bound->design->plain_draws : NULL)
    if (power_up_fills_state(bound, d->state))
      arrput(bound->filled_states,
             ((filled_state){d->state, mix_site(d->name, 0), d->lsb, d->width, d->first}));
  array_each (m, bound->netlist->memories)
    if (!m->two_state && !power_up_fills_memory(bound, (uint32_t)(m - bound->netlist->memories)))
      notes_add(b->notes, "warning: %s is too large for --init %s, and starts at zero", m->name,
                settings_init_name(bound->init));
  find_trackers(bound);
}

static void fill(init_kind init, uint64_t seed, uint32_t site, uint64_t address, uint32_t *limbs,
                 uint32_t width) {
  uint32_t count = limb_count(width);
  for (uint32_t i = 0; i < count; i++)
    limbs[i] = init == INIT_ONES ? UINT32_MAX : mix_power_up(seed, site, address * count + i);
  limbs[count - 1] &= UINT32_MAX >> (32 * count - width);
}

static void draw_part(uint64_t seed, const filled_state *f, uint32_t *limbs) {
  for (uint32_t i = 0, drawn = 0; i < f->width; i++) {
    uint64_t from = f->first + i;
    uint32_t to = f->lsb + i;
    drawn = !i || from % 32 == 0 ? mix_power_up(seed, f->site, from / 32) : drawn;
    limbs[to / 32] = (limbs[to / 32] & ~(1U << to % 32)) | (drawn >> from % 32 & 1) << to % 32;
  }
}

static void fill_memories(const bound_design *bound, init_kind init, uint64_t seed, image *im) {
  const netlist *n = bound->netlist;
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    const memory *m = &n->memories[i];
    if (!power_up_fills_memory(bound, i))
      continue;
    uint32_t site = mix_site(m->name, 0);
    for (uint64_t address = 0; address < m->depth; address++)
      fill(init, seed, site, address, image_word(im, i, address), m->width);
  }
}

void power_up_fill_states(const bound_design *bound, uint64_t seed, image *im, demand *values) {
  const netlist *n = bound->netlist;
  array_each (f, bound->filled_states)
    if (f->width == n->states[f->state].width && !f->first)
      fill(bound->init, seed, f->site, 0, image_state(im, f->state), f->width);
    else
      draw_part(seed, f, image_state(im, f->state));
  if (!bound->init_trackers)
    return;
  array_each (u, bound->init_trackers) /* the image may have been filled for another seed */
    memcpy(image_state(im, u->state), netlist_constant(n, n->states[u->state].initial),
           limb_count(n->states[u->state].width) * sizeof(uint32_t));
  demand_reuse(values, n, im);
  array_each (u, bound->init_trackers)
    evaluate_to_limbs(image_state(im, u->state), n->states[u->state].width,
                      demand_value(values, u->value));
}

void power_up_fill(const bound_design *bound, uint64_t seed, image *im) {
  demand values = {0};
  if (bound->tables)
    image_assign(im, bound->tables);
  fill_memories(bound, bound->init, seed, im);
  power_up_fill_states(bound, seed, im, &values);
  demand_end(&values);
}

image *power_up_find_drawn(const bound_design *bound, bool *states) {
  if (bound->init != INIT_RANDOM)
    return NULL;
  array_each (f, bound->filled_states)
    states[f->state] = true;
  array_each (u, bound->init_trackers)
    states[u->state] = true;
  image *drawn = image_create(bound->netlist);
  fill_memories(bound, INIT_ONES, 0, drawn);
  return drawn;
}
