/* Random numbers. A call without a seed draws from the lane's, by its place in the source, unless
 * its process has called `$urandom(seed)`. */
#include <string.h>

#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/seeded.h"
#include "sim/frontend/execute/assign.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"

/* Verilator folds neighbouring calls in a concatenation into one wide call, at the first one's
 * place. So each limb has a site of its own. */
static node_id draw(lowering *l, const ast *a) {
  void **known =
      lowering_memo(l, MEMO_DRAW, (uint64_t)a->file << 44 | (uint64_t)a->line << 16 | a->column);
  if (!*known)
    *known = variable_create(l, "$draws", 64, a);
  variable *count = *known;
  count->origin = ORIGIN_DRAW;
  const char *file = count->at.file ? basename(count->at.file) : "";
  const char *name = arena_printf(&l->scratch, "%s:%u:%u", file, a->line, a->column);
  node_id index = read_variable(l, count);
  write_variable(l, count, apply_number(l, OP_ADD, index, 1));
  node_id seed = netlist_add_leaf(l->draft, OP_SEED, 0);
  bool follows_process = a->kind != AST_RAND || ast_has(a, FLAG_urandom);
  node_id value = NO_NODE;
  for (uint32_t limb = a->kind == AST_RAND ? limb_count(width_of(l, a)) : 1; limb-- > 0;) {
    node_id word = netlist_add_draw(l->draft, seed, mix_site(name, limb), index);
    word = follows_process ? seeded_draw(l, word) : word;
    value = value ? join(l, value, word) : word;
  }
  return value;
}

static node_id draw_in_range(lowering *l, const ast *a) {
  node_id x = resize(l, evaluate_child(l, a, LIST_lhsp), 32);
  node_id y = resize(l, evaluate_child(l, a, LIST_rhsp), 32);
  node_id swapped = apply(l, OP_LTU, x, y);
  node_id low = choose(l, swapped, x, y);
  node_id span = apply_number(l, OP_ADD, apply(l, OP_SUB, choose(l, swapped, y, x), low), 1);
  node_id value = draw(l, a);
  return choose(l, any(l, span), apply(l, OP_ADD, low, apply(l, OP_MODU, value, span)), value);
}

/* The `uniform` of IEEE 1800, annex N: it steps the seed, and gives a real from `low` to `high`. */
static node_id uniform(lowering *l, ast *seed, node_id low, node_id high) {
  node_id old = resize(l, evaluate(l, seed), 32);
  old = choose(l, any(l, old), old, number(l, 32, 259341593));
  node_id next = apply_number(l, OP_ADD, apply_number(l, OP_MUL, old, 69069), 1);
  if (variable_under(l, seed) && !ast_has(variable_under(l, seed)->declaration, FLAG_isParam))
    assign_value(l, seed, resize_signed(l, next, width_of(l, seed)));
  /* (1 + f) * (1 + 2^-23) - 1, for the fraction f in the top 23 bits, is exact in 47 bits. */
  node_id fraction = resize(l, slice(l, next, 9, 23), 48);
  node_id scaled =
      apply_number(l, OP_ADD, apply_number(l, OP_MUL, fraction, (1 << 23) + 1), 1 << 23);
  node_id share = real_multiply(l, real_from_integer(l, scaled, false), real_constant(l, 0x1p-46));
  return real_add(l, real_multiply(l, real_subtract(l, high, low), share), low);
}

static node_id round_down(lowering *l, node_id r) {
  node_id negative = real_less(l, r, real_constant(l, 0));
  return real_to_integer(l, choose(l, negative, real_subtract(l, r, real_constant(l, 1)), r), 32,
                         false);
}

static node_id draw_from_seed(lowering *l, ast *seed) {
  node_id half = real_constant(l, 0x1p31);
  node_id r = uniform(l, seed, real_constant(l, -0x1p31), real_constant(l, 0x1p31 - 1));
  r = real_divide(l, real_add(l, r, half), real_constant(l, 0x1p32 - 1));
  return round_down(l, real_subtract(l, real_multiply(l, r, real_constant(l, 0x1p32)), half));
}

static node_id draw_uniform(lowering *l, const ast *a) {
  ast *seed = ast_child(a, LIST_lhsp);
  node_id low = resize(l, evaluate_child(l, a, LIST_rhsp), 32);
  node_id high = resize(l, evaluate_child(l, a, LIST_thsp), 32);
  fail_if(l, apply_number(l, OP_EQ, high, INT32_MAX), a,
          "$dist_uniform up to the largest integer is not supported");
  node_id spread = apply(l, OP_LTS, low, high);
  branch b = branch_begin(l, spread);
  node_id value =
      round_down(l, uniform(l, seed, real_from_integer(l, low, true),
                            real_from_integer(l, apply_number(l, OP_ADD, high, 1), true)));
  branch_else(l, &b);
  branch_end(l, &b);
  value = choose(l, apply(l, OP_LTS, high, value), high, value);
  return choose(l, both(l, spread, apply(l, OP_LTS, low, value)), value, low);
}

node_id evaluate_random(lowering *l, ast *a) {
  if (a->kind == AST_DISTUNIFORM)
    return draw_uniform(l, a);
  ast *seed = ast_child(a, LIST_seedp);
  if (a->kind == AST_URANDOMRANGE)
    return draw_in_range(l, a);
  node_id value;
  if (seed && ast_has(a, FLAG_urandom))
    value = seeded_restart(
        l, netlist_add_resize(l->draft, evaluate(l, seed), 32, lowering_type(l, seed)->is_signed));
  else
    value = seed ? draw_from_seed(l, seed) : draw(l, a);
  return netlist_add_resize(l->draft, value, width_of(l, a), !ast_has(a, FLAG_urandom));
}
