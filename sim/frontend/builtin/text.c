/* The operators and methods of strings, as logic. */
#include "sim/frontend/builtin/text.h"

#include <string.h>

#include "sim/frontend/draft/room.h"
#include "sim/netlist/format.h"

node_id text_constant(lowering *l, const char *text, size_t length) {
  if (length > NETLIST_MAX_WIDTH / 8) {
    lowering_refuse(l, l->run ? l->run->process : NULL, "a string of more than %d characters",
                    NETLIST_MAX_WIDTH / 8);
    length = 0;
  }
  uint32_t *limbs = arena_new(&l->scratch, uint32_t, length / 4 + 1);
  for (size_t i = 0; i < length; i++)
    limbs[i / 4] |= (uint32_t)(uint8_t)text[length - 1 - i] << i % 4 * 8;
  return netlist_add_limbs(l->draft, 8 * max_u32((uint32_t)length, 1), limbs);
}

const char *text_as_constant(lowering *l, node_id value) {
  if (!is_constant(l, value))
    return NULL;
  char *characters = NULL;
  format_characters(&characters, netlist_constant(l->draft, value), bits(l, value));
  const char *text = characters ? arena_copy(&l->scratch, characters, arrlenu(characters)) : "";
  arrfree(characters);
  return text;
}

node_id text_fit(lowering *l, node_id value, const ast *at) {
  uint32_t width = bits(l, value), most = l->types.string_width;
  if (width <= most)
    return value;
  room strings = room_of_strings(l);
  room_require(l, &strings, any(l, slice(l, value, most, width - most)), at);
  return slice(l, value, 0, most);
}

node_id evaluate_to_keep(lowering *l, ast *a) {
  node_id value = evaluate(l, a);
  return lowering_type(l, a)->kind == TYPE_STRING ? text_fit(l, value, a) : value;
}

static uint32_t capacity(const lowering *l, node_id text) {
  return (bits(l, text) + 7) / 8;
}

static node_id character_at(lowering *l, node_id text, uint32_t from_end) {
  return slice(l, resize(l, text, 8 * capacity(l, text)), 8 * from_end, 8);
}

static node_id times_eight(lowering *l, node_id count) {
  return join(l, count, number(l, 3, 0));
}

node_id text_length(lowering *l, node_id text) {
  uint32_t width = 8 * capacity(l, text);
  text = resize(l, text, width);
  for (uint32_t shift = 4; shift > 0; shift /= 2)
    text = either(l, text, apply_number(l, OP_SHR, text, shift));
  char *marks = memset(arena_alloc(&l->scratch, width / 8), 1, width / 8);
  return resize(
      l,
      netlist_add_unary(l->draft, OP_POPCOUNT, both(l, text, text_constant(l, marks, width / 8))),
      32);
}

node_id text_concat(lowering *l, node_id a, node_id b, const ast *at) {
  a = text_fit(l, a, at);
  b = text_fit(l, b, at);
  uint32_t width = 8 * (capacity(l, a) + capacity(l, b));
  return either(l, apply(l, OP_SHL, resize(l, a, width), times_eight(l, text_length(l, b))),
                resize(l, b, width));
}

node_id text_from_bits(lowering *l, node_id value) {
  const char *constant = text_as_constant(l, value);
  if (constant)
    return text_constant(l, constant, strlen(constant));
  node_id text = number(l, 8 * capacity(l, value), 0);
  for (uint32_t i = capacity(l, value); i-- > 0;) {
    node_id c = character_at(l, value, i);
    text = choose(l, any(l, c), resize(l, join(l, text, c), bits(l, text)), text);
  }
  return text;
}

/* How far above bit 0 the character at this index lies, and whether there is one. */
static node_id position(lowering *l, node_id text, node_id index, node_id *exists) {
  node_id length = text_length(l, text);
  index = resize(l, index, 32);
  *exists = apply(l, OP_LTU, index, length);
  return times_eight(l, apply(l, OP_ADD, length, invert(l, index)));
}

static node_id text_get(lowering *l, node_id text, node_id index) {
  node_id exists;
  node_id shift = position(l, text, index, &exists);
  return choose(l, exists, resize(l, apply(l, OP_SHR, text, shift), 8), number(l, 8, 0));
}

node_id text_put(lowering *l, node_id text, node_id index, node_id character) {
  node_id exists;
  node_id shift = position(l, text, index, &exists);
  node_id change = resize(l, apply(l, OP_XOR, character, text_get(l, text, index)), bits(l, text));
  return choose(l, both(l, exists, any(l, character)),
                apply(l, OP_XOR, text, apply(l, OP_SHL, change, shift)), text);
}

static node_id substring(lowering *l, node_id text, node_id first, node_id last) {
  node_id exists;
  node_id shift = position(l, text, last, &exists);
  first = resize(l, first, 32);
  last = resize(l, last, 32);
  node_id count = apply_number(l, OP_ADD, apply(l, OP_SUB, last, first), 1);
  node_id mask = invert(l, apply(l, OP_SHL, ones(l, bits(l, text)), times_eight(l, count)));
  return choose(l, both(l, exists, invert(l, apply(l, OP_LTU, last, first))),
                both(l, apply(l, OP_SHR, text, shift), mask), number(l, bits(l, text), 0));
}

static node_id is_between(lowering *l, node_id c, char first, uint32_t count) {
  return netlist_add_below(l->draft, apply_number(l, OP_SUB, c, (uint64_t)first), count);
}

static node_id change_case(lowering *l, node_id text, bool to_lower) {
  node_id *characters = arena_new(&l->scratch, node_id, capacity(l, text));
  for (uint32_t i = 0; i < capacity(l, text); i++) {
    node_id c = character_at(l, text, i);
    characters[i] =
        choose(l, is_between(l, c, to_lower ? 'A' : 'a', 26), apply_number(l, OP_XOR, c, ' '), c);
  }
  return join_all(l, characters, capacity(l, text));
}

node_id text_less(lowering *l, node_id a, node_id b) {
  uint32_t count = max_u32(capacity(l, a), capacity(l, b));
  node_id pair[] = {a, b};
  for (int i = 0; i < 2; i++)
    pair[i] =
        apply(l, OP_SHL, resize(l, pair[i], 8 * count),
              times_eight(l, apply(l, OP_SUB, number(l, 32, count), text_length(l, pair[i]))));
  return apply(l, OP_LTU, pair[0], pair[1]);
}

static node_id text_equal(lowering *l, node_id a, node_id b) {
  uint32_t width = max_u32(bits(l, a), bits(l, b));
  return apply(l, OP_EQ, resize(l, a, width), resize(l, b, width));
}

static node_id text_compare(lowering *l, const ast *call, node_id a, node_id b) {
  if (call->name[0] == 'i') {
    a = change_case(l, a, true);
    b = change_case(l, b, true);
  }
  return choose(l, text_less(l, a, b), ones(l, 32), resize(l, invert(l, text_equal(l, a, b)), 32));
}

static node_id text_repeat(lowering *l, const ast *at, node_id text, node_id count) {
  room strings = room_of_strings(l);
  uint32_t width = l->types.string_width;
  node_id result = number(l, width, 0);
  node_id total = apply(l, OP_MUL, resize(l, text_length(l, text), 64), resize(l, count, 64));
  room_require(l, &strings, invert(l, netlist_add_below(l->draft, total, strings.size + 1)), at);
  text = resize(l, text, width);
  for (uint32_t bit = 0; bit < min_u32(bits(l, count), width_for(strings.size)); bit++) {
    result = choose(l, slice(l, count, bit, 1), resize(l, text_concat(l, result, text, at), width),
                    result);
    text = resize(l, text_concat(l, text, text, at), width);
  }
  return result;
}

/* atoi and its kin: a sign, then digits and underscores up to the first other character. */
static node_id text_to_integer(lowering *l, const ast *call, node_id text) {
  uint32_t base = !strcmp(call->name, "atohex")   ? 16
                  : !strcmp(call->name, "atooct") ? 8
                  : !strcmp(call->name, "atobin") ? 2
                                                  : 10;
  if (!strcmp(call->name, "atoreal"))
    lowering_refuse(l, call, "atoreal");
  node_id value = number(l, 32, 0);
  node_id negative = l->zero;
  node_id begun = l->zero;
  node_id going = l->one;
  for (uint32_t i = capacity(l, text); i-- > 0;) {
    node_id c = character_at(l, text, i);
    node_id lower = apply_number(l, OP_OR, c, ' ');
    node_id letter = base == 16 ? is_between(l, lower, 'a', 6) : l->zero;
    node_id is_digit = either(l, letter, is_between(l, c, '0', min_u32(base, 10)));
    node_id digit = choose(l, letter, apply_number(l, OP_SUB, lower, 'a' - 10),
                           apply_number(l, OP_SUB, c, '0'));
    node_id minus = both(l, invert(l, begun), apply_number(l, OP_EQ, c, '-'));
    node_id next = apply(l, OP_ADD, apply_number(l, OP_MUL, value, base), resize(l, digit, 32));
    value = choose(l, both(l, going, is_digit), next, value);
    negative = either(l, negative, minus);
    begun = either(l, begun, any(l, c));
    going = both(l, going,
                 either(l, either(l, is_digit, minus),
                        either(l, invert(l, begun), apply_number(l, OP_EQ, c, '_'))));
  }
  return choose(l, negative, negate(l, value), value);
}

static node_id evaluate_with_two(lowering *l, ast *a, node_id x, node_id y) {
  switch (a->kind) {
  case AST_CONCATN:
    return text_concat(l, x, y, a);
  case AST_REPLICATEN:
    return text_repeat(l, a, text_fit(l, x, a), y);
  case AST_EQN:
    return text_equal(l, x, y);
  case AST_NEQN:
    return invert(l, text_equal(l, x, y));
  case AST_LTN:
    return text_less(l, x, y);
  case AST_GTN:
    return text_less(l, y, x);
  case AST_LTEN:
    return invert(l, text_less(l, y, x));
  case AST_GTEN:
    return invert(l, text_less(l, x, y));
  case AST_PUTCN:
    return text_put(l, x, y, resize(l, evaluate_child(l, a, LIST_thsp), 8));
  case AST_SUBSTRN:
    return substring(l, x, y, evaluate_child(l, a, LIST_thsp));
  case AST_COMPARENN:
    return text_compare(l, a, x, y);
  default:
    return text_get(l, x, y);
  }
}

node_id evaluate_text(lowering *l, ast *a) {
  /* The host keeps only the end of a text that is too long, so check that it fits. */
  if (a->kind == AST_SFORMATF && *lowering_memo(l, MEMO_TEXT, a->id))
    return text_fit(l, text_format(l, a), a);
  if (a->kind == AST_SFORMATF)
    return text_format(l, a);
  if (a->kind == AST_TOSTRINGN)
    return refused_value(l, a);
  node_id x = evaluate_child(l, a, LIST_lhsp);
  switch (a->kind) {
  case AST_CVTPACKSTRING:
    return lowering_type(l, ast_child(a, LIST_lhsp))->kind == TYPE_STRING ? x
                                                                          : text_from_bits(l, x);
  case AST_NTOI:
    return x;
  case AST_LENN:
    return text_length(l, x);
  case AST_TOLOWERN:
  case AST_TOUPPERN:
    return change_case(l, x, a->kind == AST_TOLOWERN);
  case AST_ATON:
    return text_to_integer(l, a, x);
  default:
    return evaluate_with_two(l, a, x, evaluate_child(l, a, LIST_rhsp));
  }
}
