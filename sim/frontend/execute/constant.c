/* Constants. Verilator drops their leading zeros, so 4'b0?11 arrives as 4'bz11. An x or z is 0. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/execute/execution.h"

static uint32_t hex_value(char digit) {
  return (uint32_t)(digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10) & 15;
}

/* The bits whose digit is in `wanted`, or for hex digits their value if '1' is wanted. */
static node_id gather(lowering *l, const char *text, uint32_t width, const char *wanted) {
  const char *digits = text + strcspn(text, "hb");
  if (!*digits) /* '0, '1, 'x or 'z */
    return *text == '\'' && text[1] && strchr(wanted, text[1]) ? ones(l, width)
                                                               : number(l, width, 0);
  uint32_t step = *digits++ == 'h' ? 4 : 1;
  uint32_t *limbs = calloc(limb_count(width), sizeof *limbs);
  size_t length = strlen(digits);
  for (uint32_t bit = 0; length > 0 && bit < width; bit += step) {
    char digit = digits[--length];
    uint32_t value = step == 1        ? strchr(wanted, digit) != NULL
                     : *wanted == '1' ? hex_value(digit)
                                      : 0;
    limbs[bit / 32] |= value << bit % 32;
  }
  node_id result = netlist_add_limbs(l->draft, width, limbs);
  free(limbs);
  return result;
}

node_id constant_value(lowering *l, const ast *a) {
  const char *text = a->name;
  size_t length = strlen(text);
  if (*text == '"')
    return text_constant(l, text + 1, length > 1 ? length - 2 : 0);
  if (!strcmp(text, "null"))
    return number(l, width_of(l, a), 0);
  if (!strpbrk(text, "'?"))
    return real_constant(l, strtod(text, NULL));
  if (lowering_type(l, a)->kind == TYPE_BITS)
    return gather(l, text, width_of(l, a), "1");
  uint64_t width = strtoull(text + (*text == '?'), NULL, 10);
  return gather(l, text, width && width <= NETLIST_MAX_WIDTH ? (uint32_t)width : 1, "1");
}

bool constant_as_u64(lowering *l, const ast *a, uint64_t *value) {
  return a && a->kind == AST_CONST && netlist_as_u64(l->draft, constant_value(l, a), value);
}

bool constant_is_zero(lowering *l, const ast *a) {
  uint64_t value;
  return constant_as_u64(l, a, &value) && value == 0;
}

node_id constant_mask(lowering *l, const ast *a, uint32_t width, const char *wanted) {
  if (!a || a->kind != AST_CONST || *a->name == '"' || !strpbrk(a->name, "'?"))
    return number(l, width, 0);
  return gather(l, a->name, width, wanted);
}
