/* A monitor takes one sample of its signals at the end of each cycle. A reference sends its samples
 * to the host as probes. In a campaign those are a memory, the trace, and each lane notes the first
 * cycle in which its own sample differs. */
#include "sim/bind/campaign/passes.h"
#include "sim/bind/names.h"
#include "sim/netlist/known.h"

/* A trace's depth is a power of two, so that tests of about one length share a kernel. */
enum { LEAST_DEPTH = 1 << 12 };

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

static node_id take_sample(netlist *n, named_value *values, const monitor *m, monitor_kind kind) {
  node_id *parts = NULL;
  array_each (name, m->names)
    arrput(parts, shget(values, *name));
  node_id sample = samples_add(n, parts, kind == MONITOR_INNER);
  arrfree(parts);
  return sample;
}

static node_id first_alarm(netlist *n, named_value *values, const bind_variation *v) {
  node_id first = netlist_add_const(n, 32, 0);
  for (uint32_t i = array_count(v->alarms); i-- > 0;) {
    node_id value = shget(values, v->alarms[i]);
    node_id is_raised =
        v->alarm_values[i]
            ? netlist_add_eq(n, value,
                             netlist_add_limbs(n, netlist_width(n, value), v->alarm_values[i]))
            : netlist_add_any(n, value);
    first = netlist_add_mux(n, is_raised, netlist_add_const(n, 32, i + 1), first);
  }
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
    variation_add_tally(b, n, kept, first);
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
    probes[1 + kind] = take_sample(n, values, &v->monitors[kind], kind);
  probes[1 + MONITOR_COUNT] = first_alarm(n, values, v);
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
