#include "sim/frontend/builtin/seeded.h"

#include "sim/netlist/build_mix.h"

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
  if (function && passes_seed(l, function, &(caller){callers, function}))
    return true;
  ast_each_child (child, a)
    if (passes_seed(l, child, callers))
      return true;
  return false;
}

/* NULL in an event expression, which belongs to no process. */
static const ast *process_at_hand(const lowering *l) {
  return l->run->mode == MODE_PROCEDURE ? l->procedure : l->run->process;
}

static bool has_generator(lowering *l, const ast *process) {
  if (!process)
    return false;
  bool *known = *lowering_memo(l, MEMO_HOISTED, process->id);
  if (!known) {
    known = arena_new(&l->arena, bool, 1);
    *known = passes_seed(l, process, NULL);
    *lowering_memo(l, MEMO_HOISTED, process->id) = known;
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
  const ast *owner = t && t->fork ? t->first : process_at_hand(l);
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

node_id seeded_restart(lowering *l, node_id seed) {
  if (process_at_hand(l))
    set_generator(l, generator_of(l, l->run->thread), l->one, seed);
  return netlist_add_draw(l->draft, seed, 0, l->zero);
}

node_id seeded_draw(lowering *l, node_id unseeded) {
  if (!has_generator(l, process_at_hand(l)))
    return unseeded;
  generator g = generator_of(l, l->run->thread);
  return choose(l, read_variable(l, g.is_seeded), next_draw(l, g), unseeded);
}

void seeded_inherit(lowering *l, const thread *child) {
  if (!has_generator(l, process_at_hand(l)) || is_wrapper(child))
    return;
  generator parent = generator_of(l, l->run->thread);
  node_id seed = next_draw(l, parent);
  set_generator(l, generator_of(l, child), read_variable(l, parent.is_seeded), seed);
}
