/* Two kinds of signal have an edge at time zero:
 *
 * - One that the reset input changes through logic, such as `rst & ~test_mode`.
 * - Every asynchronous reset that is asserted. The output of a reset synchroniser starts at 0 with
 *   two states, so the input's edge does not make it fall, as it would fall from X. */
#include "sim/bind/resets.h"

#include "sim/bind/async_resets.h"
#include "sim/bind/passes.h"

typedef struct reset_tracker {
  uint32_t state;
  node_id signal;
  bool is_asynchronous, falls;
  uint32_t late_state; /* see delay_edge; NO_INDEX if it has none */
} reset_tracker;

static bool is_asserted(const drive *d) {
  return d->kind == DRIVE_RESET && d->cycles > 0;
}

static bool is_clock(const drive *d) {
  return d->kind == DRIVE_CLOCK;
}

/* For each node, whether such an input feeds it through logic. */
static bool *find_fed(arena *a, const netlist *n, const drive *drives,
                      bool (*is_source)(const drive *)) {
  bool *fed = arena_new(a, bool, array_count(n->nodes));
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    fed[id] = x->op == OP_INPUT ? is_source(&drives[x->index])
                                : fed[x->args[0]] || fed[x->args[1]] || fed[x->args[2]];
  }
  return fed;
}

/* Whether the edge is that of the input itself, or of its inverse, at the end of the reset. */
static bool is_release(const netlist *n, const drive *drives, const signal_edge *e) {
  bool level = !e->falls;
  const node *x = &n->nodes[e->tracked];
  for (; x->op == OP_NOT; x = &n->nodes[x->args[0]])
    level = !level;
  return x->op == OP_INPUT && is_asserted(&drives[x->index]) && level != drives[x->index].level;
}

/* `initial @(posedge rst)` begins to wait in the first delta cycle, so it would miss an edge there.
 * In that delta cycle its tracker takes the signal with the bits of a new state flipped, and that
 * state is cleared. The edge then comes in the second. */
static uint32_t delay_edge(netlist *n, uint32_t update_index) {
  update u = n->updates[update_index];
  uint32_t width = n->states[u.state].width;
  node_id flipped = bind_add_state(n, n->states[u.state].name, width);
  uint32_t index = n->nodes[flipped].index;
  n->updates[update_index].value = netlist_add_binary(n, OP_XOR, u.value, flipped);
  arrput(n->updates,
         ((update){.region = u.region, index, u.enable, netlist_add_const(n, width, 0)}));
  return index;
}

static void add_tracker(bound_design *bound, uint32_t update_index,
                        const signal_edge *asynchronous) {
  netlist *n = bound->netlist;
  update u = n->updates[update_index];
  reset_tracker t = {u.state, u.value, asynchronous != NULL, asynchronous && asynchronous->falls,
                     u.region == REGION_ACTIVE ? delay_edge(n, update_index) : NO_INDEX};
  arrput(bound->reset_trackers, t);
  /* With a constant to start from, the optimiser can still merge trackers that are equal. */
  if (asynchronous && t.late_state == NO_INDEX && n->states[u.state].width == 1)
    n->states[u.state].initial = netlist_add_const(n, 1, t.falls);
  else
    n->states[u.state].loaded = true;
}

void resets_bind(binder *b) {
  const netlist *n = b->netlist;
  const drive *drives = b->drives;
  bool has_reset = false;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    has_reset |= is_asserted(&drives[i]);
  if (!has_reset)
    return;
  arena a = {0};
  const bool *follows_reset = find_fed(&a, n, drives, is_asserted);
  signal_edge *edges = edges_list(n, true);
  signal_edge *resets = async_resets_find(n, edges, find_fed(&a, n, drives, is_clock));
  const signal_edge **asynchronous = arena_new(&a, const signal_edge *, array_count(n->states));
  bool *only_releases = arena_new(&a, bool, array_count(n->states));
  array_each (e, resets)
    asynchronous[e->tracker] = e;
  array_each (e, edges)
    only_releases[e->tracker] = true;
  array_each (e, edges)
    only_releases[e->tracker] &= is_release(n, drives, e);
  for (uint32_t i = 0, count = array_count(n->updates); i < count; i++) {
    const update *u = &n->updates[i];
    if (edges_is_tracking(n, u) &&
        (asynchronous[u->state] || (follows_reset[u->value] && !only_releases[u->state])))
      add_tracker(b->bound, i, asynchronous[u->state]);
  }
  arrfree(edges);
  arrfree(resets);
  arena_free(&a);
}

static bool is_leaf(const node *x) {
  return x->op == OP_INPUT || x->op == OP_STATE;
}

/* Verilator's nets start at 0, and settle only after it has noted their levels. But it takes a
 * copy, an inverse or a bit of a variable for that variable. */
void resets_bind_gated(binder *b, uint32_t clock) {
  const netlist *n = b->bound->design->netlist;
  arena a = {0};
  drive *drives = arena_new(&a, drive, array_count(n->inputs) + 1);
  if (clock != NO_INDEX)
    drives[clock].kind = DRIVE_CLOCK;
  signal_edge *edges = edges_list(n, true);
  signal_edge *resets = async_resets_find(n, edges, find_fed(&a, n, drives, is_clock));
  array_each (e, resets) {
    const node *x = &n->nodes[e->tracked];
    bool is_plain = is_leaf(x->op == OP_NOT || x->op == OP_SLICE ? &n->nodes[x->args[0]] : x);
    if (!e->falls && !is_plain && x->width == 1)
      b->netlist->states[e->tracker].initial = netlist_add_const(b->netlist, 1, 0);
  }
  arrfree(edges);
  arrfree(resets);
  arena_free(&a);
}

static bool is_fixed(const reset_tracker *t) {
  return t->is_asynchronous && t->late_state == NO_INDEX;
}

void resets_mark_read(const bound_design *bound, bool *is_read) {
  array_each (t, bound->reset_trackers)
    is_read[t->signal] |= !is_fixed(t);
}

/* The signals of the trackers that are not fixed, one after another, as an stb_ds array. */
static uint32_t *sample(const bound_design *bound, const uint32_t *const *inputs, image *im,
                        bool *read_inputs, demand *values) {
  uint32_t *limbs = NULL;
  array_each (t, bound->reset_trackers) {
    if (is_fixed(t))
      continue;
    if (!limbs)
      demand_reuse(values, bound->netlist, im);
    values->inputs = inputs;
    values->read_inputs = read_inputs;
    demand_append(values, t->signal, &limbs);
  }
  return limbs;
}

/* `now` and `before` have the signal with the reset asserted and released, unless it is fixed. */
static void start_tracker(const netlist *n, const reset_tracker *t, const uint32_t *now,
                          const uint32_t *before, image *im) {
  uint32_t width = n->states[t->state].width, count = limb_count(width);
  uint32_t *limbs = image_state(im, t->state);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t ones = i + 1 < count ? UINT32_MAX : UINT32_MAX >> (32 * count - width);
    uint32_t released = !t->is_asynchronous ? before[i] : t->falls ? ones : 0;
    uint32_t changes = is_fixed(t) ? ones : now[i] ^ released;
    limbs[i] ^= (limbs[i] ^ (t->late_state == NO_INDEX ? released : now[i])) & changes;
    if (t->late_state != NO_INDEX)
      image_state(im, t->late_state)[i] = changes;
  }
}

void resets_apply(const bound_design *bound, const drive *drives, const uint32_t *const *inputs,
                  image *im, bool *read_inputs, demand *values) {
  static const uint32_t levels[] = {0, 1};
  const netlist *n = bound->netlist;
  if (!bound->reset_trackers)
    return;
  const uint32_t **released = NULL;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    arrput(released, is_asserted(&drives[i]) ? &levels[!drives[i].level] : inputs[i]);
  uint32_t *now = sample(bound, inputs, im, read_inputs, values);
  uint32_t *before = sample(bound, released, im, read_inputs, values);
  size_t at = 0;
  array_each (t, bound->reset_trackers) {
    if (is_fixed(t)) {
      start_tracker(n, t, NULL, NULL, im);
      continue;
    }
    start_tracker(n, t, now + at, before + at, im);
    at += limb_count(n->states[t->state].width);
  }
  arrfree(now);
  arrfree(before);
  arrfree(released);
}
