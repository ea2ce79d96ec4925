#include "sim/slice/slice.h"

/* A pattern stands for at least one gate in so many. */
enum { PATTERN_SHARE = 200 };

/* A memory of at most so many bits takes fewer gates as flops than its jobs would take time. */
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
  for (uint32_t first = 0, end = 0; first < array_count(n->memories); first = end) {
    /* A memory's limbs share their ports, so all of them become flops or none. */
    role r = s->memory_roles[first];
    uint32_t width = n->memories[end++].width;
    while (end < array_count(n->memories) && s->memory_roles[end].kind == r.kind &&
           s->memory_roles[end].index == r.index)
      width += n->memories[end++].width;
    uint64_t depth = n->memories[first].depth;
    bool is_small = r.kind == ROLE_DESIGN && !r.paged && depth <= FLOP_BITS / width;
    for (uint32_t i = first; i < end; i++)
      arrput(sliced->memory_flops,
             is_small ? add_flops(sliced, (uint32_t)depth * n->memories[i].width) : NO_INDEX);
  }
}

/* The updates of each path's flops, while they wait to be found useful. */
typedef struct {
  sliced_step *sliced;
  uint32_t paths;
  uint32_t *updates[2];
  bool *reached[2];
  uint32_t *stack; /* twice a gate, plus its path */
} flop_finder;

static void keep_flops(flop_finder *f, uint32_t first, uint64_t count) {
  for (uint32_t path = 0; first != NO_INDEX && path < f->paths; path++)
    for (uint32_t flop = first; flop < first + count; flop++) {
      uint32_t id = f->updates[path][flop];
      f->sliced->paths[path].gates[id].is_sink = id != 0;
      arrput(f->stack, 2 * id + path);
    }
}

/* An update is a sink if the host, a sink of either path, or such an update, reads its flop. */
static void keep_useful_flops(const step *s, sliced_step *sliced) {
  const netlist *n = s->logic;
  arena scratch = {0};
  flop_finder f = {.sliced = sliced, .paths = s->paths};
  for (uint32_t path = 0; path < s->paths; path++) {
    const gate *gates = sliced->paths[path].gates;
    f.updates[path] = arena_new(&scratch, uint32_t, sliced->flop_count);
    f.reached[path] = arena_new(&scratch, bool, array_count(gates));
    for (uint32_t id = 0; id < array_count(gates); id++)
      if (gates[id].kind == GATE_UPDATE)
        f.updates[path][gates[id].index] = id;
      else if (gates[id].is_sink)
        arrput(f.stack, 2 * id + path);
  }
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (s->state_roles[i].observed || s->state_roles[i].kind == ROLE_FRESH)
      keep_flops(&f, sliced->state_flops[i], n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    if (s->memory_roles[i].observed)
      keep_flops(&f, sliced->memory_flops[i], n->memories[i].depth * n->memories[i].width);
  while (array_count(f.stack)) {
    uint32_t path = arrlast(f.stack) & 1;
    uint32_t id = arrpop(f.stack) >> 1;
    const network *w = &sliced->paths[path];
    if (f.reached[path][id])
      continue;
    f.reached[path][id] = true;
    if (w->gates[id].kind == GATE_FLOP)
      keep_flops(&f, w->gates[id].index, 1);
    for (uint32_t i = 0; i < w->gates[id].reads; i++)
      arrput(f.stack, (network_args(w, id)[i] & ~1U) + path);
  }
  arrfree(f.stack);
  arena_free(&scratch);
}

sliced_step slice_step(const step *s, bool shallow) {
  sliced_step sliced = {0};
  number_flops(s, &sliced);
  for (step_path path = 0; path < s->paths; path++)
    slice_blast(s, path, shallow, &sliced);
  keep_useful_flops(s, &sliced);
  for (step_path path = 0; path < s->paths; path++)
    network_sweep(&sliced.paths[path]);
  sliced.path_count = s->paths + network_calm(&sliced.paths[s->paths - 1], &sliced.paths[s->paths]);
  for (network *w = sliced.paths; w < sliced.paths + sliced.path_count; w++) {
    if (shallow) {
      network_balance(w);
      network_sweep(w);
    }
    network_map(w);
    network_sweep(w);
  }
  uint32_t least = array_count(sliced.paths[sliced.path_count - 1].gates) / PATTERN_SHARE;
  sliced.patterns = pattern_group(sliced.paths, sliced.path_count, least + 1);
  return sliced;
}

void slice_destroy(sliced_step *sliced) {
  arrfree(sliced->state_flops);
  arrfree(sliced->memory_flops);
  arrfree(sliced->patterns);
  jobs_destroy(sliced->jobs);
  for (uint32_t path = 0; path < sliced->path_count; path++)
    network_destroy(&sliced->paths[path]);
}
