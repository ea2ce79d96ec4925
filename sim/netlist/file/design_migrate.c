/* Formats 1 and 2 store no origins, so they are inferred from the names that taro-sim gave to its
 * own states and memories. Nothing else may read a meaning into a name. */
#include <fnmatch.h>
#include <string.h>

#include "sim/netlist/file/design_schema.h"

static bool matches(const char *pattern, const char *name) {
  return fnmatch(pattern, name, 0) == 0;
}

static origin_kind origin_from_name(const char *name) {
  /* The first match counts. */
  static const struct {
    const char *pattern;
    origin_kind origin;
  } rules[] = {
      {"*$before", ORIGIN_EDGE},      {"$before@*", ORIGIN_EDGE},
      {"$point@*", ORIGIN_THREAD},    {"$wake@*", ORIGIN_THREAD},
      {"$draws@*", ORIGIN_DRAW},      {"*$pending", ORIGIN_HELPER},
      {"*$next", ORIGIN_HELPER},      {"*$last", ORIGIN_HELPER},
      {"*$saved", ORIGIN_HELPER},     {"*$journal", ORIGIN_HELPER},
      {"*$file@*", ORIGIN_HELPER},    {"*$keys", ORIGIN_HELPER},
      {"*$positions", ORIGIN_HELPER}, {"*$generations", ORIGIN_HELPER},
      {"*__V*", ORIGIN_HELPER},       {"*._V*", ORIGIN_HELPER}, /* Verilator's temporaries */
      {"$unit*", ORIGIN_USER},        {"$*$*", ORIGIN_USER},    /* such as Yosys's $procdff$7 */
      {"$*", ORIGIN_HELPER},
  };
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
    if (matches(rules[i].pattern, name))
      return rules[i].origin;
  return ORIGIN_USER;
}

static bool same_line(location a, location b) {
  return a.line == b.line && a.file && b.file && strcmp(a.file, b.file) == 0;
}

/* A state such as `$size@tb.sv:7` belongs to the memory that is declared on its line. */
static void mark_memories_of(netlist *n, const state *helper) {
  bool counts_elements = matches("$head@*", helper->name) || matches("$size@*", helper->name);
  array_each (m, n->memories) {
    if (m->origin != ORIGIN_USER || !same_line(m->at, helper->at))
      continue;
    m->awaited |= matches("$version@*", helper->name);
    m->origin = counts_elements ? ORIGIN_CONTAINER : ORIGIN_USER;
  }
}

void design_infer_origins(netlist *n) {
  array_each (s, n->states) {
    bool is_yosys_edge = !s->at.file && s->initial && matches("before[0-9]*", s->name);
    s->origin = is_yosys_edge ? ORIGIN_EDGE : origin_from_name(s->name);
    s->is_bypassed = s->origin == ORIGIN_USER; /* it may be */
  }
  array_each (m, n->memories) {
    m->origin = origin_from_name(m->name);
    /* These tables follow the elements to which they belong. */
    if (m > n->memories && (matches("*$positions", m->name) || matches("*$generations", m->name)))
      m[-1].origin = ORIGIN_CONTAINER;
  }
  /* Only a state that logic reads counts: set-up clears the $size of any associative array. */
  array_each (x, n->nodes)
    for (uint32_t i = 0; i < op_table[x->op].arity; i++) {
      const node *argument = &n->nodes[x->args[i]];
      if (argument->op == OP_STATE && n->states[argument->index].origin == ORIGIN_HELPER)
        mark_memories_of(n, &n->states[argument->index]);
    }
}
