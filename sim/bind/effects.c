/* Makes the records of printing short and few, and parses each effect's format.
 *
 *     for (i = 0; i < 2; i++)
 *       if (we && i == index) $fwrite(f, "r%0d=%h ", i, data);
 *       else                  $fwrite(f, "r%0d=%h ", i, regs[i]);
 *
 * is four effects, with three arguments each. It becomes one: "r0=%h r1=%h ", of two multiplexers.
 * An effect that has been merged into another keeps its index, and is never enabled. */
#include <string.h>

#include "sim/bind/descriptors.h"
#include "sim/bind/passes.h"
#include "sim/netlist/format.h"

/* A truth table of so many inputs fits a word. */
enum { MOST_LEAVES = 6, MOST_EXPANSIONS = 24 };

static bool is_text(const effect *e) {
  return e->region != REGION_PROCEDURE && !e->choice &&
         (e->kind == EFFECT_PRINT || e->kind == EFFECT_WRITE);
}

/* ---- Constant arguments ---- */

/* Returns false if a format cannot hold the argument's text. */
static bool append_as_literal(char **format, netlist *n, const effect *alone) {
  const uint32_t *limbs = netlist_constant(n, alone->arguments->value);
  char *text = NULL;
  if (limbs)
    format_effect(&text, n, alone, limbs);
  bool fits = limbs && !(text && memchr(text, '\0', arrlenu(text)));
  array_each (c, fits ? text : NULL)
    array_append(format, (char[]){*c, *c}, *c == '%' ? 2 : 1);
  arrfree(text);
  return fits;
}

static void fold_constants(netlist *n, effect *e) {
  arena scratch = {0};
  char *format = NULL;
  uint32_t next = 0, kept = 0;
  for (const char *at = e->format, *start = at; *at; start = at) {
    char letter = (char)(*at++ == '%' ? format_parse_conversion(&at).letter : '%');
    size_t size = (size_t)(at - start);
    bool may_fold = !strchr("%@t", letter) && (next || e->kind == EFFECT_PRINT) &&
                    netlist_constant(n, e->arguments[next].value);
    if (may_fold && append_as_literal(&format, n,
                                      &(effect){.format = arena_copy(&scratch, start, size),
                                                .arguments = &e->arguments[next]})) {
      next++;
      continue;
    }
    array_append(&format, start, size);
    for (uint32_t count = format_conversion_arguments(letter); count > 0; count--)
      e->arguments[kept++] = e->arguments[next++];
  }
  e->format = arena_copy(&n->arena, format, arrlenu(format));
  e->argument_count = kept;
  arrfree(format);
  arena_free(&scratch);
}

/* ---- Enables ---- */

/* The nodes that count as free inputs. Enables are functions of them. */
typedef struct {
  const netlist *netlist;
  node_id leaves[MOST_LEAVES + 3];
  uint32_t count;
} cut;

static bool is_gate(const netlist *n, node_id id) {
  op_code op = n->nodes[id].op;
  return op == OP_NOT || op == OP_AND || op == OP_OR || op == OP_XOR || op == OP_MUX;
}

static uint32_t find_leaf(const cut *c, node_id id) {
  uint32_t at = 0;
  while (at < c->count && c->leaves[at] != id)
    at++;
  return at;
}

static void add_leaf(cut *c, node_id id) {
  if (id && !netlist_constant(c->netlist, id) && find_leaf(c, id) == c->count)
    c->leaves[c->count++] = id;
}

/* Replaces the latest gate among the leaves by its inputs. */
static bool expand(cut *c) {
  node_id *latest = NULL;
  for (node_id *leaf = c->leaves; leaf < c->leaves + c->count; leaf++)
    if (is_gate(c->netlist, *leaf) && (!latest || *leaf > *latest))
      latest = leaf;
  if (!latest)
    return false;
  const node *gate = &c->netlist->nodes[*latest];
  *latest = c->leaves[--c->count];
  for (int i = 0; i < 3; i++)
    add_leaf(c, gate->args[i]);
  return c->count <= MOST_LEAVES;
}

static uint64_t truth_table(const cut *c, node_id id) {
  static const uint64_t inputs[MOST_LEAVES] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                               0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                               0xffff0000ffff0000, 0xffffffff00000000};
  const node *x = &c->netlist->nodes[id];
  if (!id || x->op == OP_CONST)
    return id && x->index ? UINT64_MAX : 0;
  if (find_leaf(c, id) < c->count)
    return inputs[find_leaf(c, id)];
  uint64_t a = truth_table(c, x->args[0]), b = truth_table(c, x->args[1]);
  return x->op == OP_NOT   ? ~a
         : x->op == OP_AND ? a & b
         : x->op == OP_OR  ? a | b
         : x->op == OP_XOR ? a ^ b
                           : (a & b) | (~a & truth_table(c, x->args[2]));
}

/* Whether the nearest gates show that a and b are never set together, or else that they are equal.
 */
static bool prove(const netlist *n, node_id a, node_id b, bool disjoint) {
  cut c = {.netlist = n};
  add_leaf(&c, a);
  add_leaf(&c, b);
  for (int i = 0; i < MOST_EXPANSIONS; i++) {
    uint64_t first = truth_table(&c, a), second = truth_table(&c, b);
    if (disjoint ? !(first & second) : first == second)
      return true;
    if (!expand(&c))
      break;
  }
  return false;
}

/* For `edge & x` and `edge & y`, returns the edge and leaves x and y. So the merged enable is still
 * an AND with the edge, and the arguments do not depend on a clock. */
static node_id take_common_factor(netlist *n, node_id *a, node_id *b) {
  node x = n->nodes[*a], y = n->nodes[*b];
  for (int i = 0; i < 4 && x.op == OP_AND && y.op == OP_AND; i++) {
    if (x.args[i / 2] != y.args[i % 2])
      continue;
    *a = x.args[1 - i / 2];
    *b = y.args[1 - i % 2];
    return x.args[i / 2];
  }
  return netlist_add_ones(n, 1);
}

/* ---- Merging ---- */

static bool go_to_same_place(const effect *a, const effect *b) {
  return is_text(a) && is_text(b) && a->kind == b->kind && a->time_unit == b->time_unit &&
         (a->kind == EFFECT_PRINT || a->arguments->value == b->arguments->value);
}

static bool have_same_types(const netlist *n, const effect *a, const effect *b) {
  for (uint32_t i = 0; i < a->argument_count; i++) {
    const effect_argument *x = &a->arguments[i], *y = &b->arguments[i];
    if (netlist_width(n, x->value) != netlist_width(n, y->value) || x->is_signed != y->is_signed ||
        x->is_real != y->is_real || x->is_string != y->is_string)
      return false;
  }
  return true;
}

/* The two arms of an `if`, with one format. */
static bool merge_arms(const binder *b, effect *first, const effect *second) {
  netlist *n = b->netlist;
  if (strcmp(first->format, second->format) != 0 || !have_same_types(n, first, second) ||
      !prove(n, first->enable, second->enable, true))
    return false;
  node_id select = first->enable, other = second->enable;
  node_id common = take_common_factor(n, &select, &other);
  for (uint32_t i = 0; i < first->argument_count; i++)
    first->arguments[i].value =
        netlist_add_mux(n, select, first->arguments[i].value, second->arguments[i].value);
  first->enable = netlist_add_and(n, common, netlist_add_or(n, select, other));
  return true;
}

/* Joining copies the arguments, so a bound on them keeps its time linear. A %@ holds for the rest
 * of its format, and must not reach a %t that had none. */
static bool merge_sequence(const binder *b, effect *first, const effect *second) {
  enum { MOST_ARGUMENTS = 256, MOST_FORMAT = 4096 };
  netlist *n = b->netlist;
  uint32_t skipped = second->kind == EFFECT_WRITE;
  uint32_t count = first->argument_count + second->argument_count - skipped;
  if (count > MOST_ARGUMENTS || strlen(first->format) > MOST_FORMAT ||
      (format_has_conversion(first->format, '@') && format_has_conversion(second->format, 't')) ||
      !prove(n, first->enable, second->enable, false))
    return false;
  effect_argument *joined = arena_new(&n->arena, effect_argument, count);
  for (uint32_t i = 0; i < count; i++)
    joined[i] = i < first->argument_count ? first->arguments[i]
                                          : second->arguments[i - first->argument_count + skipped];
  first->arguments = joined;
  first->argument_count = count;
  first->format =
      arena_printf(&n->arena, "%s%s", first->format, second->format + (skipped ? strlen("%u") : 0));
  return true;
}

/* Tries each effect with the one before it in its region, unless `stays_apart` marks it. */
static void merge_neighbours(const binder *b, const bool *stays_apart,
                             bool (*merge)(const binder *b, effect *first, const effect *second)) {
  netlist *n = b->netlist;
  effect *previous[REGION_COUNT] = {0};
  array_each (e, n->effects) {
    if (e->region == REGION_PROCEDURE || netlist_is_zero(n, e->enable))
      continue;
    effect *first = previous[e->region];
    if (first && !stays_apart[e - n->effects] && go_to_same_place(first, e) && merge(b, first, e))
      effect_disable(n, e);
    else
      previous[e->region] = e;
  }
}

static bool text_can_fail(const test *tests) {
  array_each (t, tests)
    array_each (c, t->conditions)
      if (c->fails && !c->signal)
        return true;
  return false;
}

/* A line that fails the lane drops the effects after its own, so those must stay apart from it. */
static void merge_effects(const binder *b) {
  netlist *n = b->netlist;
  arena scratch = {0};
  bool *none = arena_new(&scratch, bool, array_count(n->effects));
  const bool *may_fail =
      text_can_fail(b->bound->tests) ? descriptors_find_printing(&scratch, b->bound) : none;
  merge_neighbours(b, none, merge_arms);
  merge_neighbours(b, may_fail, merge_sequence);
  arena_free(&scratch);
}

/* `$time` is the tick divided by a constant. The printer divides once for each record, where the
 * kernel would in every cycle in which any lane of a tile prints. */
static printer make_printer(arena *a, const netlist *n, effect *e) {
  if (effect_calls_host(e->kind))
    return (printer){*e, .netlist = n};
  printer p = printer_make(a, n, e);
  for (uint32_t i = 0;
       e->region != REGION_PROCEDURE && e->kind != EFFECT_LOADED && i < e->argument_count; i++) {
    const node *x = &n->nodes[e->arguments[i].value];
    uint64_t divisor = 0;
    if (x->op == OP_DIVU && netlist_as_u64(n, x->args[1], &divisor) &&
        printer_divide(&p, i, divisor))
      e->arguments[i].value = x->args[0];
  }
  return p;
}

void effects_bind(binder *b) {
  netlist *n = b->netlist;
  array_each (e, n->effects)
    if (is_text(e))
      fold_constants(n, e);
  merge_effects(b);
  array_each (e, n->effects)
    arrput(b->bound->printers, make_printer(&b->bound->arena, n, e));
}
