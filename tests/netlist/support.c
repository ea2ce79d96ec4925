#include "tests/netlist/support.h"

#include <stdlib.h>
#include <string.h>

#include "sim/netlist/print.h"

int fixture_create(void **fixture) {
  *fixture = netlist_create();
  return 0;
}

int fixture_destroy(void **fixture) {
  netlist_destroy(*fixture);
  return 0;
}

node_id add_input(netlist *n, const char *name, uint32_t width) {
  arrput(n->inputs, ((input_port){.name = arena_strdup(&n->arena, name), .width = width}));
  return netlist_add_leaf(n, OP_INPUT, array_count(n->inputs) - 1);
}

node_id add_state(netlist *n, const char *name, uint32_t width) {
  arrput(n->states, ((state){.name = arena_strdup(&n->arena, name), .width = width}));
  return netlist_add_leaf(n, OP_STATE, array_count(n->states) - 1);
}

uint32_t add_memory(netlist *n, const char *name, uint32_t width, uint64_t depth) {
  name = arena_strdup(&n->arena, name);
  arrput(n->memories, ((memory){.name = name, .width = width, .depth = depth}));
  return array_count(n->memories) - 1;
}

void add_output(netlist *n, const char *name, node_id value) {
  arrput(n->outputs, ((output_port){.name = arena_strdup(&n->arena, name), .value = value}));
}

void add_update(netlist *n, region r, node_id leaf, node_id enable, node_id value) {
  arrput(n->updates, ((update){.region = r, n->nodes[leaf].index, enable, value}));
}

node_id add_edge(netlist *n, region r, node_id signal) {
  node_id before = add_state(n, arena_printf(&n->arena, "before%u", array_count(n->states)), 1);
  add_update(n, r, before, netlist_add_ones(n, 1), signal);
  return netlist_add_and(n, signal, netlist_add_not(n, before));
}

uint32_t add_effect(netlist *n, region r, effect_kind kind, node_id enable, const char *format,
                    ...) {
  enum { MOST_ARGUMENTS = 8 };
  effect e = {.region = r,
              .kind = kind,
              .enable = enable,
              .format = format,
              .arguments = arena_new(&n->arena, effect_argument, MOST_ARGUMENTS),
              .time_unit = n->time_unit};
  va_list arguments;
  va_start(arguments, format);
  for (node_id id; (id = va_arg(arguments, node_id)) != NO_NODE;)
    e.arguments[e.argument_count++].value = id;
  va_end(arguments);
  arrput(n->effects, e);
  return array_count(n->effects) - 1;
}

node_id add_text(netlist *n, const char *text) {
  uint32_t length = (uint32_t)strlen(text);
  uint32_t *limbs = arena_new(&n->arena, uint32_t, length / 4 + 1);
  for (uint32_t i = 0; i < length; i++)
    limbs[i / 4] |= (uint32_t)(uint8_t)text[length - 1 - i] << i % 4 * 8;
  return netlist_add_limbs(n, length ? length * 8 : 8, limbs);
}

void add_statement(statement **list, statement_kind kind, uint32_t target, node_id a) {
  arrput(*list, ((statement){.kind = kind, .target = target, .args = {a}}));
}

static const char *printed(netlist *n, node_id id) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (id == NO_NODE)
    netlist_print(n, stream);
  else
    netlist_print_expression(n, id, 8, stream);
  fclose(stream);
  const char *copy = arena_strdup(&n->arena, text);
  free(text);
  return copy;
}

const char *printed_netlist(netlist *n) {
  return printed(n, NO_NODE);
}

const char *printed_expression(netlist *n, node_id id) {
  return printed(n, id);
}

void assert_bad_input(const taro_error *error, const char *part) {
  if (!strstr(error->message, part))
    fail_msg("\"%s\" lacks \"%s\"", error->message, part);
  assert_int_equal(error->status, TARO_BAD_INPUT);
}
