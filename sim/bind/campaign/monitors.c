/* A monitor takes one sample of its signals at the end of each cycle: their bits, or above 64 a
 * hash of them. A reference sends its samples to the host as probes. In a campaign those are a
 * memory, the trace, and each lane notes the first cycle in which its own sample differs. */
#include "sim/bind/campaign/passes.h"
#include "sim/bind/names.h"
#include "sim/netlist/known.h"
#include "sim/netlist/mix.h"

/* A trace's depth is a power of two, so that tests of about one length share a kernel. */
enum { LEAST_DEPTH = 1 << 12 };
enum { GROUP_LIMBS = 12 }; /* in sliced form, each group is a word task beside the others */

typedef struct {
  const char *key;
  node_id value;
} named_value;

static named_value *list_values(arena *a, const netlist *n) {
  named_value *values = NULL;
  array_each (s, n->signals)
    shput(values, names_path(a, n, s->scope, s->name), s->value);
  array_each (port, n->outputs)
    shput(values, port->name, port->value);
  return values;
}

/* Splits wide values, and puts narrow ones side by side. */
static node_id *gather_limbs(netlist *n, named_value *values, const char **names) {
  node_id *limbs = NULL, rest = NO_NODE;
  array_each (name, names) {
    node_id value = shget(values, *name);
    for (uint32_t at = 0, width = netlist_width(n, value), size; at < width; at += size) {
      bool is_whole = width - at >= 32;
      size = is_whole ? 32 : min_u32(width - at, 32 - (rest ? netlist_width(n, rest) : 0));
      node_id part = netlist_add_slice(n, value, at, size);
      if (!is_whole)
        part = rest = rest ? netlist_add_concat(n, part, rest) : part;
      if (netlist_width(n, part) < 32)
        continue;
      arrput(limbs, part);
      rest = is_whole ? rest : NO_NODE;
    }
  }
  if (rest)
    arrput(limbs, rest);
  return limbs;
}

/* The sums of the low and of the high halves of each limb's product with a key of its own. */
static node_id hash_group(netlist *n, const node_id *limbs, uint32_t first) {
  static const op_code products[] = {OP_MUL, OP_MULHI};
  node_id none = netlist_add_const(n, 32, 0), halves[2] = {none, none};
  for (uint32_t i = first; i < min_u32(first + GROUP_LIMBS, array_count(limbs)); i++) {
    node_id limb = netlist_add_resize(n, limbs[i], 32, false);
    node_id key = netlist_add_const(n, 32, mix_word(MIX_GOLDEN * (i + 1)) | 0x80000001);
    for (int half = 0; half < 2; half++)
      halves[half] = netlist_add_binary(n, OP_ADD, halves[half],
                                        netlist_add_binary(n, products[half], limb, key));
  }
  return netlist_add_concat(n, halves[1], halves[0]);
}

static node_id take_sample(netlist *n, named_value *values, const monitor *m) {
  node_id *limbs = gather_limbs(n, values, m->names), sample = netlist_add_const(n, 64, 0);
  uint32_t count = array_count(limbs);
  for (uint32_t i = 0; count <= 2 && i < count; i++)
    sample = netlist_add_insert(n, sample, 32 * i, limbs[i]);
  for (uint32_t i = 0; count > 2 && i < count; i += GROUP_LIMBS)
    sample = netlist_add_binary(n, OP_XOR, sample, hash_group(n, limbs, i));
  arrfree(limbs);
  return sample;
}

static node_id first_alarm(netlist *n, named_value *values, const char **alarms) {
  node_id first = netlist_add_const(n, 32, 0);
  for (uint32_t i = array_count(alarms); i > 0; i--)
    first = netlist_add_mux(n, netlist_add_any(n, shget(values, alarms[i - 1])),
                            netlist_add_const(n, 32, i), first);
  return first;
}

static void watch_first(binder *b, const char *name, node_id happens) {
  netlist *n = b->netlist;
  node_id first = netlist_add_const(n, 32, 0);
  if (!netlist_is_zero(n, happens)) {
    node_id kept = variation_add_incidental(b, n, name, 32);
    node_id now = netlist_add_binary(n, OP_ADD, variation_cycle(b, n), netlist_add_const(n, 32, 1));
    first = netlist_add_mux(
        n, netlist_add_and(n, happens, netlist_add_not(n, netlist_add_any(n, kept))), now, kept);
    arrput(b->bound->binding.tallies,
           ((update){.state = n->nodes[kept].index, netlist_add_const(n, 1, 1), first}));
  }
  arrput(b->bound->binding.watched, first);
}

static node_id differs_from_trace(binder *b, const monitor *m, node_id sample) {
  netlist *n = b->netlist;
  uint32_t bits = bit_length(max_u32(array_count(m->trace), LEAST_DEPTH) - 1);
  arrput(n->memories,
         ((memory){"$trace", 64, UINT64_C(1) << bits, .two_state = true, .origin = ORIGIN_RUN}));
  node_id start = netlist_add_leaf(n, OP_STATE, b->bound->parameter_state + LIMB_TRACE);
  node_id address = netlist_add_binary(n, OP_ADD, start, variation_cycle(b, n));
  node_id expected =
      netlist_add_read(n, array_count(n->memories) - 1, netlist_add_slice(n, address, 0, bits));
  return netlist_add_not(n, netlist_add_eq(n, sample, expected));
}

static void watch(binder *b, const node_id *samples, node_id alarm) {
  netlist *n = b->netlist;
  node_id cycle = variation_cycle(b, n);
  arrput(b->bound->binding.watched, cycle);
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++) {
    const monitor *m = &b->variation->monitors[kind];
    watch_first(b, "$differs",
                m->names ? differs_from_trace(b, m, samples[kind]) : netlist_add_const(n, 1, 0));
  }
  watch_first(b, "$alarm", netlist_add_any(n, alarm));
  array_each (e, b->variation->observes_text ? n->effects : NULL)
    b->bound->binding.marks |= e->region != REGION_PROCEDURE && call_may_print(e);
}

static bool check_names(named_value *values, const char **names, taro_error *error) {
  array_each (name, names)
    if (!shget(values, *name))
      return error_set(error, TARO_BAD_INPUT, "%s is lost when the wires are kept apart", *name);
  return true;
}

static void add_monitors(binder *b, named_value *values) {
  const bind_variation *v = b->variation;
  netlist *n = b->netlist;
  node_id *probes = arena_new(&b->bound->arena, node_id, MONITOR_COUNT + 2);
  probes[0] = variation_cycle(b, n);
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++)
    probes[1 + kind] = take_sample(n, values, &v->monitors[kind]);
  probes[1 + MONITOR_COUNT] = first_alarm(n, values, v->alarms);
  if (v->purpose == PURPOSE_CAMPAIGN) {
    watch(b, probes + 1, probes[1 + MONITOR_COUNT]);
  } else {
    b->bound->binding.probes = probes;
    b->bound->binding.probe_count = MONITOR_COUNT + 2;
  }
}

bool monitors_bind(binder *b, taro_error *error) {
  const bind_variation *v = b->variation;
  if (v->purpose == PURPOSE_REPLAY)
    return true;
  arena scratch = {0};
  named_value *values = list_values(&scratch, b->netlist);
  bool ok = check_names(values, v->monitors[MONITOR_OUTER].names, error) &&
            check_names(values, v->alarms, error);
  if (ok)
    add_monitors(b, values);
  shfree(values);
  arena_free(&scratch);
  return ok;
}

void monitors_fill_traces(binder *b) {
  uint32_t index = array_count(b->bound->design->netlist->memories);
  if (b->variation->purpose != PURPOSE_CAMPAIGN)
    return;
  image *tables = b->bound->tables = image_create(b->netlist);
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++) {
    const monitor *m = &b->variation->monitors[kind];
    for (size_t at = 0; m->names && at < arrlenu(m->trace); at++)
      memcpy(image_word(tables, index, at), &m->trace[at], sizeof *m->trace);
    index += m->names != NULL;
  }
}
