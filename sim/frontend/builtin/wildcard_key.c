#include "sim/frontend/builtin/wildcard_key.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/builtin/text.h"
#include "sim/frontend/tree/source.h"

enum { WIDEST_LITERAL = 2048 };

static const char *skip_spaces(const char *at) {
  return at + strspn(at, " \t\r\n");
}

/* Where the key starts in `w[KEY]`, `w.exists(KEY)` or `'{KEY: 1}`, or "". */
static const char *find_start(lowering *l, const ast *use, const ast *key) {
  if (key->list == LIST_keyp) {
    const char *at = source_from(l, key);
    const char *before = at;
    for (uint32_t column = key->column; *at && column > 1; column--)
      if (!isspace((unsigned char)*--before))
        return strchr("{,", *before) ? at : "";
    return at;
  }
  const char *at = source_from(l, use);
  at = skip_spaces(at + strspn(at, "abcdefghijklmnopqrstuvwxyz"));
  return *at == (key->list == LIST_bitp ? '[' : '(') ? skip_spaces(at + 1) : "";
}

/* Passes a literal such as -256 or 40'h1_0000_0000. NO_NODE if there is none. */
static node_id take_number(lowering *l, const char **cursor) {
  bool negative = **cursor == '-';
  const char *at = skip_spaces(*cursor + negative);
  const char *mark = skip_spaces(at + strspn(at, "0123456789"));
  uint64_t size = 0;
  uint32_t base = 10;
  if (*mark == '\'') {
    size = strtoull(at, NULL, 10);
    mark += 1 + (tolower(mark[1]) == 's');
    int letter = tolower(*mark);
    base = letter == 'h' ? 16 : letter == 'd' ? 10 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    at = base ? skip_spaces(mark + 1) : "";
  }
  size_t length = strspn(at, "0123456789abcdefABCDEF_");
  if (!length || !isxdigit((unsigned char)*at) || size > WIDEST_LITERAL || length > WIDEST_LITERAL)
    return NO_NODE;
  node_id value = number(l, size ? (uint32_t)size : max_u32(32, 4 * (uint32_t)length), 0);
  for (*cursor = at + length; at < *cursor; at++) {
    if (*at == '_')
      continue;
    uint32_t digit = (uint32_t)(*at <= '9' ? *at - '0' : tolower(*at) - 'a' + 10);
    if (digit >= base)
      return NO_NODE;
    node_id wide = apply_number(l, OP_MUL, resize(l, value, bits(l, value) + 5), base);
    value = resize(l, apply_number(l, OP_ADD, wide, digit), bits(l, value));
  }
  return negative ? negate(l, size ? value : resize(l, value, 32)) : value;
}

static node_id take_string(lowering *l, const char **cursor, const ast *key) {
  const char *at = *cursor + 1;
  while (*at && *at != '"')
    at += 1 + (*at == '\\' && at[1]);
  *cursor = at + (*at == '"');
  return constant_value(l, key);
}

/* As the tree spells a vector. */
static const char *spell(lowering *l, node_id value) {
  const uint32_t *limbs = netlist_constant(l->draft, value);
  const char *text = arena_printf(&l->scratch, "%u'h", bits(l, value));
  for (uint32_t i = limb_count(bits(l, value)); i-- > 0;)
    text = arena_printf(&l->scratch, "%s%08x", text, limbs[i]);
  return arena_strdup(&l->arena, text);
}

uint64_t wildcard_key_restore(lowering *l, const ast *use, ast *key) {
  if (key->kind != AST_CONST)
    return lowering_type(l, wildcard_key(key))->width;
  if (*key->name == '"') {
    const char *at = find_start(l, use, key);
    node_id value = *at == '"' ? take_string(l, &at, key) : take_number(l, &at);
    int close = key->list == LIST_keyp ? ':' : key->list == LIST_bitp ? ']' : ')';
    /* A macro earlier on the line moves the column, so the literal must agree with the tree. */
    if (value && is_constant(l, value) && *skip_spaces(at) == close &&
        text_from_bits(l, value) == constant_value(l, key))
      key->name = spell(l, value);
    else
      lowering_refuse(l, key,
                      "a constant key of a wildcard associative array, unless the source shows it "
                      "as one literal: put it in a variable");
    arena_free(&l->scratch);
  }
  return bits(l, constant_value(l, key));
}
