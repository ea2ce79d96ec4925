/* One node as an expression. A word keeps zeros above its width only where a user needs them. */
#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "sim/fusion/emit.h"
#include "sim/netlist/known.h"

#define text(...) arena_printf(&e->arena, __VA_ARGS__)

static bool needs_clean_argument(const node *x, uint32_t i, bool clean_result) {
  switch (x->op) {
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_MUX:
    return clean_result;
  case OP_CONCAT:
    return i == 1 || x->width > 32 || (clean_result && x->width < 32);
  case OP_NOT:
  case OP_ADD:
  case OP_SUB:
  case OP_SEXT:
  case OP_LTS:
    return false;
  case OP_MUL:
    return x->width > 32;
  case OP_SHL:
  case OP_SAR:
    return i == 1;
  case OP_SLICE:
    return clean_result;
  default:
    return true;
  }
}

/* Whether no bit of its argument lies above the slice. */
static bool reaches_top(const netlist *n, const node *slice) {
  return slice->index + slice->width == netlist_width(n, slice->args[0]) &&
         netlist_width(n, slice->args[0]) <= 32;
}

void emit_find_clean(emitter *e) {
  const netlist *n = e->logic;
  e->clean = arena_new(&e->arena, bool, array_count(n->nodes));
  array_each (u, n->updates)
    e->clean[u->value] = true;
  array_each (w, n->writes)
    e->clean[w->address] = e->clean[w->data] = e->clean[w->mask] = true;
  for (node_id id = array_count(n->nodes); id-- > 1;) {
    const node *x = &n->nodes[id];
    bool clean = e->clean[id] && (x->op != OP_SLICE || (x->width > 1 && reaches_top(n, x)));
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      e->clean[x->args[i]] |= needs_clean_argument(x, i, clean);
  }
}

const char *emit_name(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  if (x->op == OP_CONST)
    return x->width == 1 ? text("B(%u)", x->index) : text("K(0x%x)", x->index);
  return x->op == OP_STATE ? text("s%u", x->index) : text("v%u", id);
}

const char *emit_word(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  if (x->op == OP_CONST)
    return text("K(0x%x)", x->index);
  return x->width == 1 ? text("WORD(%s)", emit_name(e, id)) : emit_name(e, id);
}

const char *emit_from_word(emitter *e, const char *word, uint32_t width) {
  return width == 1 ? text("BIT(%s, 0)", word) : word;
}

const char *emit_comment(emitter *e, const char *name) {
  char *safe = text("%.100s", name ? name : "");
  for (char *c = safe; *c; c++)
    if (!isascii(*c) || (!isalnum(*c) && !strchr(" _.,[]:$'-", *c)))
      *c = '_';
  return text("/* %s */", safe);
}

/* Converts a word to the node's type, and clears its bits above the width if a user needs that. */
static const char *trimmed(emitter *e, node_id id, const char *word) {
  uint32_t width = netlist_width(e->logic, id);
  if (width == 1 || width == 32 || !e->clean[id])
    return emit_from_word(e, word, width);
  return text("(%s) & 0x%xU", word, (uint32_t)low_mask(width));
}

/* The node with its top bit in bit 31. */
static const char *raised(emitter *e, node_id id) {
  uint32_t width = netlist_width(e->logic, id);
  return width == 32 ? emit_word(e, id) : text("(%s << %u)", emit_word(e, id), 32 - width);
}

static const char *sign_extended(emitter *e, node_id id) {
  uint32_t width = netlist_width(e->logic, id);
  if (width == 1)
    return text("FILL(%s)", emit_name(e, id));
  return width == 32 ? emit_word(e, id) : text("SAR_BY(%s, %u)", raised(e, id), 32 - width);
}

static const char *slice(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  uint32_t shift = x->index % 32;
  const char *from = emit_word(e, x->args[0]);
  if (step_is_wide_op(&e->logic->nodes[x->args[0]])) {
    if (shift + x->width > 32)
      return trimmed(e, id,
                     text("%s[%u] >> %u | %s[%u] << %u", from, x->index / 32, shift, from,
                          x->index / 32 + 1, 32 - shift));
    from = text("%s[%u]", from, x->index / 32);
  }
  if (x->width == 1)
    return text("BIT(%s, %u)", from, shift);
  const char *moved = shift ? text("%s >> %u", from, shift) : from;
  return reaches_top(e->logic, x) ? moved : trimmed(e, id, moved);
}

const char *emit_memory(emitter *e, uint32_t memory_index) {
  if (e->plan->tiling)
    return text("arguments[%u]", e->arguments++);
  bool is_paged = e->plan->step->memory_roles[memory_index].paged;
  return text("%" PRIu64, is_paged ? memory_index : e->plan->memories[memory_index].first);
}

const char *emit_page_word(emitter *e, uint32_t memory_index, node_id address) {
  const node *limbs = &e->logic->nodes[address];
  return text("%s, %u, %s, %s", emit_memory(e, memory_index),
              plan_word_size(e->logic->memories[memory_index].width), emit_word(e, limbs->args[1]),
              emit_word(e, limbs->args[0]));
}

static const char *read_word(emitter *e, const node *x) {
  role r = e->plan->step->memory_roles[x->index];
  memory_place at = e->plan->memories[x->index];
  if (r.paged)
    return text("READ_PAGED(p, %s)", emit_page_word(e, x->index, x->args[0]));
  if (role_is_buffer(r))
    return text("READ_BUFFER(p, stimulus, %s)", emit_word(e, x->args[0]));
  const uint32_t *fixed = netlist_constant(e->logic, x->args[0]);
  /* One row, and no gather. A word task cannot name its row, since others share its code. */
  if (fixed && !at.shared && !e->plan->tiling)
    return text("LOAD(p, %" PRIu64 ")", at.first + *fixed);
  return text("%s(p, %s, %s)", at.shared ? "READ_SHARED" : "READ", emit_memory(e, x->index),
              emit_word(e, x->args[0]));
}

static const char *on_bits(emitter *e, const node *x) {
  const char *a = emit_name(e, x->args[0]);
  if (x->op == OP_MUX)
    return text("%s(%s, %s, %s)", x->width == 1 ? "PICK" : "MUX", a, emit_name(e, x->args[1]),
                emit_name(e, x->args[2]));
  return text("%s %c %s", a,
              x->op == OP_AND  ? '&'
              : x->op == OP_OR ? '|'
                               : '^',
              emit_name(e, x->args[1]));
}

const char *emit_expression(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  const char *a = emit_word(e, x->args[0]);
  const char *b = emit_word(e, x->args[1]);
  switch (x->op) {
  case OP_READ:
    return text("%s %s", emit_from_word(e, read_word(e, x), x->width),
                emit_comment(e, e->logic->memories[x->index].name));
  case OP_NOT:
    return x->width == 1 ? text("NOT(%s)", emit_name(e, x->args[0]))
                         : trimmed(e, id, text("~%s", a));
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_MUX:
    return on_bits(e, x);
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
    return trimmed(e, id,
                   text("%s %c %s", a,
                        x->op == OP_ADD   ? '+'
                        : x->op == OP_SUB ? '-'
                                          : '*',
                        b));
  case OP_MULHI:
    return text("MULHI(%s, %s)", a, b);
  case OP_DIVU:
  case OP_MODU:
    return emit_from_word(e, text("%s(%s, %s)", x->op == OP_DIVU ? "DIVU" : "MODU", a, b),
                          x->width);
  case OP_POW:
    return trimmed(e, id, text("POW(%s, %s)", a, b));
  case OP_SHL:
    return trimmed(e, id, text("SHL(%s, %s)", a, b));
  case OP_SHR:
    return emit_from_word(e, text("SHR(%s, %s)", a, b), x->width);
  case OP_SAR:
    return trimmed(e, id, text("SAR(%s, %s)", sign_extended(e, x->args[0]), b));
  case OP_EQ:
  case OP_LTU:
    return text("%s(%s, %s)", x->op == OP_EQ ? "EQ" : "LTU", a, b);
  case OP_LTS:
    return text("LTS(%s, %s)", raised(e, x->args[0]), raised(e, x->args[1]));
  case OP_PARITY:
  case OP_POPCOUNT:
    return emit_from_word(e, text("POPCOUNT(%s)", a), x->width);
  case OP_CONCAT:
    return text("%s << %u | %s", a, netlist_width(e->logic, x->args[1]), b);
  case OP_SLICE:
    return slice(e, id);
  case OP_ZEXT:
    return a;
  default:
    assert(x->op == OP_SEXT);
    return trimmed(e, id, sign_extended(e, x->args[0]));
  }
}
