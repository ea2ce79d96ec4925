#include "sim/slice/slice.h"

/* A tree becomes a pattern only if it occurs at least once in this many gates. */
enum { PATTERN_SHARE = 200 };

/* A memory of at most so many bits is faster as flops than behind word tasks. */
enum { FLOP_BITS = 256 };

static uint32_t add_flops(sliced_step *sliced, uint32_t count) {
  sliced->flop_count += count;
  return sliced->flop_count - count;
}

static void number_flops(const step *s, sliced_step *sliced) {
  const netlist *n = s->logic;
  uint32_t recorded = step_find_state(s, ROLE_REPORT, REPORT_RECORDS);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    arrput(sliced->state_flops, i == recorded ? NO_INDEX : add_flops(sliced, n->states[i].width));
  bool has_requests = false;
  array_each (r, s->memory_roles)
    has_requests |= r->replies;
  for (uint32_t first = 0, end = 0; first < array_count(n->memories); first = end) {
    /* A memory's limbs share their ports, so all of them become flops or none. */
    role r = s->memory_roles[first];
    uint32_t width = n->memories[end++].width;
    while (end < array_count(n->memories) && s->memory_roles[end].kind == r.kind &&
           s->memory_roles[end].index == r.index)
      width += n->memories[end++].width;
    uint64_t depth = n->memories[first].depth;
    /* The host reads the counts of a lane that it ends, whose flops the GPU may be holding. */
    bool stays = role_is_buffer(r) || r.paged || (r.covers && has_requests);
    bool is_small = !stays && depth <= FLOP_BITS / width;
    for (uint32_t i = first; i < end; i++)
      arrput(sliced->memory_flops, is_small && !s->memory_roles[i].packed_in
                                       ? add_flops(sliced, (uint32_t)depth * n->memories[i].width)
                                       : NO_INDEX);
  }
}

typedef struct {
  uint32_t variant, id;
} variant_gate;

/* Finds the flops that something depends on. `updates` has each flop's GATE_UPDATE, for each
 * variant. */
typedef struct {
  sliced_step *sliced;
  uint32_t variants;
  uint32_t *updates[MOST_VARIANTS];
  bool *reached[MOST_VARIANTS];
  variant_gate *stack;
} flop_finder;

static void keep_flops(flop_finder *f, uint32_t first, uint64_t count) {
  for (uint32_t variant = 0; first != NO_INDEX && variant < f->variants; variant++)
    for (uint32_t flop = first; flop < first + count; flop++) {
      uint32_t id = f->updates[variant][flop];
      f->sliced->variants[variant].gates[id].is_sink = id != 0;
      arrput(f->stack, ((variant_gate){variant, id}));
    }
}

/* An update is a sink if the host, a sink of any variant, or such an update, reads its flop. */
static void keep_useful_flops(const step *s, sliced_step *sliced) {
  const netlist *n = s->logic;
  arena scratch = {0};
  flop_finder f = {.sliced = sliced, .variants = s->variant_count};
  for (uint32_t variant = 0; variant < s->variant_count; variant++) {
    const gate *gates = sliced->variants[variant].gates;
    f.updates[variant] = arena_new(&scratch, uint32_t, sliced->flop_count);
    f.reached[variant] = arena_new(&scratch, bool, array_count(gates));
    for (uint32_t id = 0; id < array_count(gates); id++)
      if (gates[id].kind == GATE_UPDATE)
        f.updates[variant][gates[id].index] = id;
      else if (gates[id].is_sink)
        arrput(f.stack, ((variant_gate){variant, id}));
  }
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (s->state_roles[i].observed)
      keep_flops(&f, sliced->state_flops[i], n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    if (s->memory_roles[i].observed)
      keep_flops(&f, sliced->memory_flops[i], n->memories[i].depth * n->memories[i].width);
  while (array_count(f.stack)) {
    uint32_t variant = arrlast(f.stack).variant;
    uint32_t id = arrpop(f.stack).id;
    const network *w = &sliced->variants[variant];
    if (f.reached[variant][id])
      continue;
    f.reached[variant][id] = true;
    if (w->gates[id].kind == GATE_FLOP)
      keep_flops(&f, w->gates[id].index, 1);
    for (uint32_t i = 0; i < w->gates[id].reads; i++)
      arrput(f.stack, ((variant_gate){variant, network_args(w, id)[i] >> 1}));
  }
  arrfree(f.stack);
  arena_free(&scratch);
}

sliced_step slice_step(const step *s, bool shallow) {
  sliced_step sliced = {0};
  number_flops(s, &sliced);
  for (uint32_t variant = 0; variant < s->variant_count; variant++)
    slice_blast(s, variant, shallow, &sliced);
  keep_useful_flops(s, &sliced);
  for (uint32_t variant = 0; variant < s->variant_count; variant++)
    network_sweep(&sliced.variants[variant]);
  bool has_resets =
      network_out_of_reset(&sliced.variants[s->busiest], &sliced.variants[s->variant_count]);
  sliced.variant_count = s->variant_count + has_resets;
  sliced.fastest = has_resets ? s->variant_count : s->busiest;
  for (network *w = sliced.variants; w < sliced.variants + sliced.variant_count; w++) {
    if (shallow) {
      network_balance(w);
      network_sweep(w);
    }
    network_map(w);
    network_sweep(w);
  }
  uint32_t least = array_count(sliced.variants[sliced.fastest].gates) / PATTERN_SHARE;
  sliced.patterns = pattern_group(sliced.variants, sliced.variant_count, sliced.fastest, least + 1);
  sliced.disguises = shallow ? pattern_find_disguises(sliced.patterns) : NULL;
  return sliced;
}

void slice_destroy(sliced_step *sliced) {
  arrfree(sliced->state_flops);
  arrfree(sliced->memory_flops);
  arrfree(sliced->patterns);
  arrfree(sliced->disguises);
  word_tasks_destroy(sliced->tasks);
  for (uint32_t variant = 0; variant < sliced->variant_count; variant++)
    network_destroy(&sliced->variants[variant]);
}
