/* Random numbers. A call without a seed hashes the lane's seed, its place in the source and its
 * count of draws. A process that calls `$urandom(seed)` anywhere also has a generator of its own,
 * as does each branch of its forks, and uses that from the call on. */
#include <string.h>

#include "sim/frontend/builtin/real.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/fork.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"

/* The parts of variable_for_site, at a process or a branch. */
enum { PART_SEED = 1, PART_COUNT, PART_IS_SEEDED };

/* Draw number n after `$urandom(seed)`, which is number 0, is mix_draw(seed, 0, n). */
typedef struct {
  variable *seed, *count, *is_seeded;
} generator;

typedef struct caller {
  const struct caller *outer;
  const ast *function;
} caller;

static bool passes_seed(lowering *l, const ast *a, const caller *callers) {
  if (a->kind == AST_RAND && ast_has(a, FLAG_urandom) && ast_child(a, LIST_seedp))
    return true;
  const ast *function = a->kind == AST_CCALL ? tree_follow(l->tree, a, FIELD_funcp) : NULL;
  for (const caller *c = callers; c && function; c = c->outer)
    if (c->function == function)
      function = NULL;
  return (function && passes_seed(l, function, &(caller){callers, function})) ||
         ast_any_child(child, a, passes_seed(l, child, callers));
}

/* NULL in an event expression, which belongs to no process. */
static const ast *current_process(const lowering *l) {
  return l->run->mode == MODE_PROCEDURE ? l->procedure : l->run->process;
}

static bool has_generator(lowering *l, const ast *process) {
  if (!process)
    return false;
  bool *known = *lowering_memo(l, MEMO_SEEDED, process->id);
  if (!known) {
    known = arena_new(&l->arena, bool, 1);
    *known = passes_seed(l, process, NULL);
    *lowering_memo(l, MEMO_SEEDED, process->id) = known;
  }
  return *known;
}

/* Verilator wraps a block that another process disables in a fork, whose one branch has the fork's
 * own place. To the user that is no new thread. */
static bool is_wrapper(const thread *t) {
  return t->fork && ast_count(t->fork, LIST_forksp) == 1 &&
         ast_text_is(t->fork, FIELD_joinType, "JOIN") && t->fork->file == t->first->file &&
         t->fork->line == t->first->line && t->fork->column == t->first->column;
}

static const thread *find_parent(thread **threads, const thread *child) {
  array_each (t, threads) {
    array_each (other, (*t)->children)
      if (*other == child)
        return *t;
    const thread *parent = find_parent((*t)->children, child);
    if (parent)
      return parent;
  }
  return NULL;
}

/* `t` is NULL for a process that does not wait, and for the part of one that set-up runs. */
static generator generator_of(lowering *l, const thread *t) {
  while (t && is_wrapper(t))
    t = find_parent(l->threads, t);
  const ast *owner = t && t->fork ? t->first : current_process(l);
  const struct frame *outer = l->frame;
  l->frame = t ? t->frame : NULL;
  generator g = {variable_for_site(l, owner, PART_SEED, "$seed", 32),
                 variable_for_site(l, owner, PART_COUNT, "$seeded_draws", 64),
                 variable_for_site(l, owner, PART_IS_SEEDED, "$is_seeded", 1)};
  l->frame = outer;
  return g;
}

static void set_generator(lowering *l, generator g, node_id is_seeded, node_id seed) {
  write_variable(l, g.is_seeded, is_seeded);
  write_variable(l, g.seed, seed);
  write_variable(l, g.count, l->one);
}

static node_id next_draw(lowering *l, generator g) {
  node_id count = read_variable(l, g.count);
  write_variable(l, g.count, apply_number(l, OP_ADD, count, 1));
  return netlist_add_draw(l->draft, read_variable(l, g.seed), 0, count);
}

/* Restarts the generator of the current thread from 32 bits, and returns its first draw. */
static node_id seeded_restart(lowering *l, node_id seed) {
  if (current_process(l))
    set_generator(l, generator_of(l, l->run->thread), l->one, seed);
  return netlist_add_draw(l->draft, seed, 0, l->zero);
}

/* The next 32 bits of that generator, or `unseeded` if it has had no seed. */
static node_id seeded_draw(lowering *l, node_id unseeded) {
  if (!has_generator(l, current_process(l)))
    return unseeded;
  generator g = generator_of(l, l->run->thread);
  return choose(l, read_variable(l, g.is_seeded), next_draw(l, g), unseeded);
}

void seeded_inherit(lowering *l, const thread *child) {
  if (!has_generator(l, current_process(l)) || is_wrapper(child))
    return;
  generator parent = generator_of(l, l->run->thread);
  node_id seed = next_draw(l, parent);
  set_generator(l, generator_of(l, child), read_variable(l, parent.is_seeded), seed);
}

static variable *count_of(lowering *l, const ast *a) {
  uint64_t key = (uint64_t)a->file << 44 | (uint64_t)a->line << 16 | a->column;
  variable *count = variable_once(l, MEMO_DRAW, key, "$draws", 64, a);
  count->origin = ORIGIN_DRAW;
  return count;
}

void random_survey(lowering *l, const ast *a) {
  if (ast_draws(a))
    count_of(l, a)->usage.references++;
}

static void leave_seeded_draw(lowering *l, const ast *a, uint32_t site, node_id index,
                              node_id word) {
  branch b = branch_begin(l, read_variable(l, generator_of(l, l->run->thread).is_seeded));
  leave_trail(l, a, "D", (node_id[]){number(l, 32, site), index, word}, 3);
  branch_end(l, &b);
}

/* A call that an initial block passes only once needs no state to count its draws. */
static bool is_first_draw(const lowering *l, const variable *count) {
  return count->usage.references == 1 && thread_passes_once(l) &&
         !store_patches(l->run->flow.store, count, LAYER_BLOCKING);
}

/* Verilator folds neighbouring calls in a concatenation into one wide call, at the first one's
 * place. So each limb has a site of its own. */
static node_id draw(lowering *l, const ast *a) {
  variable *count = count_of(l, a);
  const char *file = count->at.file ? basename(count->at.file) : "";
  const char *name = arena_printf(&l->scratch, "%s:%u:%u", file, a->line, a->column);
  node_id index = is_first_draw(l, count) ? number(l, 64, 0) : read_variable(l, count);
  write_variable(l, count, apply_number(l, OP_ADD, index, 1));
  node_id seed = netlist_add_leaf(l->draft, OP_SEED, 0);
  bool follows_process = a->kind != AST_RAND || ast_has(a, FLAG_urandom);
  node_id value = NO_NODE;
  for (uint32_t limb = a->kind == AST_RAND ? limb_count(width_of(l, a)) : 1; limb-- > 0;) {
    node_id word = netlist_add_draw(l->draft, seed, mix_site(name, limb), index);
    word = follows_process ? seeded_draw(l, word) : word;
    if (l->tree->leaves_trail && follows_process && has_generator(l, current_process(l)))
      leave_seeded_draw(l, a, mix_site(name, limb), index, word);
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
