/* A cell's ports and parameters. Widths come from the ports, which cannot then disagree. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/frontend/yosys/circuit.h"

bool cell_drives(const cell *x, const port *p) {
  if (x->role != ROLE_LOGIC && x->role != ROLE_STORAGE)
    return false;
  if (x->memory != NO_INDEX)
    return strcmp(p->name, "DATA") == 0;
  if (x->role == ROLE_STORAGE)
    return strcmp(p->name, "Q") == 0;
  if (cell_is(x, "$lcu"))
    return strcmp(p->name, "CO") == 0;
  if (strcmp(p->name, "X") == 0)
    return cell_is(x, "$alu $fa");
  return strcmp(p->name, "Y") == 0 || (strcmp(p->name, "CO") == 0 && cell_is(x, "$alu"));
}

port *cell_port(const cell *x, const char *name) {
  for (uint32_t i = 0; i < x->port_count; i++)
    if (strcmp(x->ports[i].name, name) == 0)
      return &x->ports[i];
  return NULL;
}

uint32_t cell_width(const cell *x, const char *name) {
  const port *p = cell_port(x, name);
  return p ? p->width : 0;
}

node_id cell_input(circuit *c, const cell *x, const char *name, uint32_t width, bool is_signed) {
  const port *p = cell_port(x, name);
  if (!p)
    circuit_refuse(c, x, "this %s has no port %s", x->type, name);
  if (!p || p->width == 0)
    return netlist_add_const(c->n, width, 0);
  node_id value = circuit_value(c, p->nets, p->width < width ? p->width : width);
  return netlist_add_resize(c->n, value, width, is_signed);
}

node_id cell_bits(circuit *c, const cell *x, const char *name, uint64_t lsb, uint32_t width) {
  const port *p = cell_port(x, name);
  if (p && lsb + width <= p->width)
    return circuit_value(c, p->nets + lsb, width);
  circuit_refuse(c, x, "port %s of this %s has too few bits", name, x->type);
  return netlist_add_const(c->n, width, 0);
}

void cell_output(circuit *c, const cell *x, const char *name, node_id value) {
  const port *p = cell_port(x, name);
  if (p && p->width)
    circuit_drive(c, p, netlist_add_resize(c->n, value, p->width, false));
}

parameter cell_parameter(const cell *x, const char *name) {
  char key[64];
  snprintf(key, sizeof key, "%s%s", x->prefix ? x->prefix : "", name);
  const cJSON *json = cJSON_GetObjectItemCaseSensitive(x->parameters, key);
  const char *digits = cJSON_GetStringValue(json);
  if (digits)
    return (parameter){.digits = digits, .length = strlen(digits)};
  double number = cJSON_GetNumberValue(json);
  bool fits = number >= INT32_MIN && number <= UINT32_MAX;
  return fits ? (parameter){.number = (int64_t)number, .length = 32} : (parameter){0};
}

bool parameter_knows_bit(parameter p, uint64_t bit) {
  return bit < p.length && (!p.digits || strchr("01", p.digits[p.length - 1 - bit]));
}

bool parameter_bit(parameter p, uint64_t bit) {
  if (p.digits)
    return bit < p.length && p.digits[p.length - 1 - bit] == '1';
  return bit < 32 && (uint64_t)p.number >> bit & 1;
}

uint32_t parameter_field(parameter p, uint64_t lsb, uint32_t width) {
  uint32_t value = 0;
  for (uint32_t i = 0; i < width && i < 32; i++)
    value |= (uint32_t)parameter_bit(p, lsb + i) << i;
  return value;
}

node_id parameter_constant(circuit *c, parameter p, uint64_t lsb, uint32_t width) {
  uint32_t *limbs = arena_new(&c->arena, uint32_t, limb_count(width));
  for (uint32_t i = 0; i < limb_count(width); i++)
    limbs[i] = parameter_field(p, lsb + 32 * i, 32);
  return netlist_add_limbs(c->n, width, limbs);
}

int32_t cell_number(const cell *x, const char *name) {
  return (int32_t)parameter_field(cell_parameter(x, name), 0, 32);
}

/* Where char is signed, Yosys escapes a byte such as 0xc3 as \uFFFFFFC3, and JSON reads that as
 * the character U+FFFF and the text "FFC3". */
static char *restore_bytes(char *text) {
  static const char mark[] = "\xef\xbf\xbf"
                             "FF";
  char *to = text;
  for (const char *at = text; *at; to++) {
    const char *hex = strncmp(at, mark, strlen(mark)) ? "" : at + strlen(mark);
    bool is_byte = isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]);
    *to = (char)(is_byte ? strtol((char[]){hex[0], hex[1], 0}, NULL, 16) : *at);
    at = is_byte ? hex + 2 : at + 1;
  }
  *to = 0;
  return text;
}

/* Yosys adds a space to a text that could be taken for bits. */
const char *cell_text(circuit *c, const cell *x, const char *name) {
  parameter p = cell_parameter(x, name);
  if (!p.digits)
    return "";
  size_t bits = strspn(p.digits, "01xz");
  bool marked = bits < p.length && bits + strspn(p.digits + bits, " ") == p.length;
  return arena_copy(&c->arena, p.digits, p.length - marked);
}

const char *cell_format(circuit *c, const cell *x) {
  return restore_bytes(arena_strdup(&c->arena, cell_text(c, x, "FORMAT")));
}

bool cell_flag(const cell *x, const char *name) {
  return parameter_bit(cell_parameter(x, name), x->part);
}

node_id cell_constant(circuit *c, const cell *x, const char *name, uint32_t width) {
  return parameter_constant(c, cell_parameter(x, name), (uint64_t)x->part * width, width);
}
