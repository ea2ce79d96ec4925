/* Delayed NBAs: `a <= #5 b`, `a <= @(e) b`, and `m[i] <= b` from a thread. The process *posts* the
 * value and the indices in an entry, and REGION_NBA makes the write when it is due. */
#include "sim/frontend/process/posting.h"

#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/fork.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/process/shared_delay.h"
#include "sim/frontend/process/thread.h"

/* How many writes of one statement can be on their way, by its delay in the top module's units. */
enum { SHORT_DELAY = 1, LONG_DELAY = 20, SOME_ENTRIES = 4, MANY_ENTRIES = 16 };

enum { MOST_ENTRIES = 20000, MOST_OWN_POSTINGS = 32 /* statements of one thread */ };
enum { MOST_POOLED = 256, POSTS_WIDTH = 48 };

static void keep(lowering *l, const ast *site, node_id *value) {
  if (!*value || is_constant(l, *value))
    return;
  variable *v = variable_create(l, "$posted", bits(l, *value), site);
  write_variable(l, v, *value);
  *value = v->placeholder;
}

static node_id issue(lowering *l, variable *posts) {
  write_variable(l, posts, apply_number(l, OP_ADD, posts->placeholder, 1));
  return posts->placeholder;
}

static bool posts_in_order(const lowering *l, const place *p) {
  return thread_passes_once(l) && !l->run->thread->children &&
         posting_owner(l, p)->usage.run_time_writers == 1;
}

static void fill(lowering *l, const ast *site, posting *entry, node_id due) {
  const store **s = &l->run->flow.store;
  /* In an edge-triggered block, this must win over the NBA that empties the entry. */
  layer which = l->run->mode == MODE_TRIGGERED ? LAYER_NONBLOCKING : LAYER_BLOCKING;
  if (due)
    *s = store_write(l, *s, entry->due, which, 0, due, l->one);
  else
    write_variable(l, entry->posted, invert(l, entry->posted->placeholder));
  keep(l, site, &entry->value);
  entry->issued = issue(l, posting_owner(l, &entry->place)->posts);
  keep(l, site, &entry->issued);
  keep(l, site, &entry->place.valid);
  keep(l, site, &entry->place.address);
  keep(l, site, &entry->place.shift);
  keep(l, site, &entry->place.mask);
  keep(l, site, &entry->place.under);
  for (uint32_t i = 0; i < entry->place.step_count; i++)
    keep(l, site, &entry->place.steps[i].index);
}

static void await_event(lowering *l, const ast *site, posting *entry, const ast *event) {
  entry->occurred = variable_create(l, "$occurred", 1, site);
  node_id occurs = both(l, edge_any(l, event, REGION_ACTIVE), notes_edges(l));
  variable_drive(l, entry->occurred, DRIVER_ACTIVE, both(l, posting_is_full(l, entry), occurs),
                 l->one);
  variable_drive(l, entry->occurred, DRIVER_NONBLOCKING, l->one, l->zero);
}

static uint32_t count_entries(lowering *l, node_id due) {
  uint64_t ticks;
  if (!due)
    return 1;
  node sum = l->draft->nodes[due];
  if (sum.op != OP_ADD || sum.args[0] != now(l) || !netlist_as_u64(l->draft, sum.args[1], &ticks))
    return MANY_ENTRIES;
  uint64_t unit = ticks_per_unit(l, l->draft->time_unit);
  const ast *first = ast_child(ast_child(l->run->process, LIST_sentreep), LIST_sensesp);
  if (ast_text_is(first, FIELD_edgeType, "CHANGED")) /* a delay line */
    return ticks <= SHORT_DELAY * unit ? SOME_ENTRIES : MANY_ENTRIES;
  if (ticks <= SHORT_DELAY * unit && l->run->mode == MODE_TRIGGERED && first && !ast_next(first))
    return 1;
  return ticks <= LONG_DELAY * unit ? SOME_ENTRIES : MANY_ENTRIES;
}

static posting *add_entry(lowering *l, const ast *site, const place *p, node_id value,
                          postponement until) {
  posting *entry = arena_new(&l->arena, posting, 1);
  *entry = (posting){*p,
                     .value = value,
                     .site = site,
                     .ticks = until.ticks,
                     .number = array_count(l->postings),
                     .is_in_order = posts_in_order(l, p)};
  variable *owner = posting_owner(l, p);
  owner->posts = owner->posts ?: variable_create(l, "$posts", POSTS_WIDTH, site);
  if (until.time) {
    entry->due = variable_create(l, "$due", 64, site);
    variable_set_start(l, entry->due, 0, ones(l, 64), true);
  } else {
    entry->posted = variable_create(l, "$posted", 1, site);
    entry->done = variable_create(l, "$done", 1, site);
  }
  arrput(l->postings, entry);
  return entry;
}

/* The entries that the statements of a long thread share, for the same bits and the same delay. A
 * statement only sets `staged`, and the thread posts that when it next waits. */
typedef struct posting_pool {
  struct posting_pool *next; /* of the same variable */
  uint64_t owner;            /* an execution's serial */
  const ast *site;
  postponement until;
  variable *staged;
  uint32_t count;
  posting *entries[MOST_POOLED];
  variable *values[MOST_POOLED], *issues[MOST_POOLED];
} posting_pool;

/* Entries of one delay land in the order in which they were made. So a pool takes no more
 * statements once another has posted some of its bits, unless their delays are known to differ. */
static posting_pool *find_pool(lowering *l, const place *p, uint64_t ticks, bool is_fixed) {
  for (posting_pool **link = &p->variable->pools; *link;) {
    posting_pool *pool = *link;
    const place *own = &pool->entries[0]->place;
    bool is_current = pool->owner == l->run->serial,
         may_meet = !ticks || ticks == pool->until.ticks;
    if (is_current && is_fixed && ticks && may_meet && own->lsb == p->lsb && own->span == p->span)
      return pool;
    bool overlaps = !is_fixed || (own->lsb < p->lsb + p->span && p->lsb < own->lsb + own->span);
    if (!is_current || (may_meet && overlaps))
      *link = pool->next;
    else
      link = &pool->next;
  }
  return NULL;
}

/* The thread posts to a pool at most once between two waits. */
static uint32_t count_pooled(lowering *l, postponement until) {
  execution *run = l->run;
  if (!run->shortest_wait)
    run->shortest_wait = delay_shortest_wait(l, (ast *)run->process, ticks_per_unit(l, until.unit));
  uint64_t waits = until.ticks / run->shortest_wait;
  return waits < MOST_POOLED ? max_u32(SOME_ENTRIES, (uint32_t)waits + 1) : MOST_POOLED;
}

static posting_pool *add_pool(lowering *l, const ast *site, const place *p, postponement until) {
  posting_pool *pool = arena_new(&l->arena, posting_pool, 1);
  *pool = (posting_pool){p->variable->pools,
                         l->run->serial,
                         site,
                         until,
                         variable_create(l, "$staged", p->width, site),
                         .count = count_pooled(l, until)};
  for (uint32_t i = 0; i < pool->count; i++) {
    pool->values[i] = variable_create(l, "$posted", p->width, site);
    pool->entries[i] = add_entry(l, site, p, pool->values[i]->placeholder, until);
    pool->issues[i] = variable_create(l, "$posted", POSTS_WIDTH, site);
    pool->entries[i]->issued = pool->issues[i]->placeholder;
    pool->entries[i]->follows = i > 0;
  }
  arrput(l->run->pools, pool);
  return p->variable->pools = pool;
}

static bool try_pool(lowering *l, const ast *site, const place *p, node_id value,
                     postponement until) {
  if (!l->run->posts_often || !p->variable)
    return false;
  bool is_fixed = p->valid == l->one && !p->step_count && !p->shift && !p->mask;
  const posting_pool *pool = find_pool(l, p, until.ticks, is_fixed);
  if (!is_fixed || !until.ticks)
    return false;
  pool = pool ?: add_pool(l, site, p, until);
  write_variable(l, pool->staged, value);
  if (!posts_in_order(l, p))
    for (uint32_t i = 0; i < pool->count; i++)
      pool->entries[i]->is_in_order = false;
  return true;
}

/* A write replaces one that is due at the same time. */
static void post_in_pool(lowering *l, const posting_pool *pool, node_id value) {
  node_id same[MOST_POOLED], waiting = l->one, due = pool->until.time;
  node_id issued = issue(l, pool->entries[0]->place.variable->posts);
  for (uint32_t i = 0; i < pool->count; i++) {
    const posting *entry = pool->entries[i];
    same[i] = apply(l, OP_EQ, entry->due->placeholder, due);
    waiting = both(l, waiting, invert(l, same[i]));
  }
  for (uint32_t i = 0; i < pool->count; i++) {
    const posting *entry = pool->entries[i];
    node_id is_free = invert(l, posting_is_full(l, entry));
    branch b = branch_begin(l, either(l, same[i], both(l, waiting, is_free)));
    write_variable(l, entry->due, due);
    write_variable(l, pool->values[i], value);
    write_variable(l, pool->issues[i], issued);
    branch_end(l, &b);
    waiting = both(l, waiting, posting_is_full(l, entry));
  }
  fail_if(l, waiting, pool->site,
          "too many non-blocking assignments to this variable are pending at once");
}

void posting_empty_stages(lowering *l) {
  array_each (pool, l->run->pools) {
    const patch_list *staged = store_patches(l->run->flow.store, (*pool)->staged, LAYER_BLOCKING);
    if (!staged)
      continue;
    branch b = branch_begin(l, staged->items->enable);
    post_in_pool(l, *pool, staged->items->value);
    branch_end(l, &b);
  }
}

void posting_add(lowering *l, const ast *site, const place *p, node_id value, postponement until) {
  node_id due = until.time;
  if (l->run->mode != MODE_TRIGGERED && l->run->mode != MODE_THREAD) {
    lowering_refuse(l, site, "a delayed assignment here");
    return;
  }
  if (due && shared_delay_write(l, p, value))
    return;
  if (arrlen(l->postings) > MOST_ENTRIES) {
    lowering_refuse(
        l, site, "more than %d delayed assignments, or `<=` to memories from processes that wait",
        MOST_ENTRIES);
    return;
  }
  if ((!p->variable && p->memory == NO_INDEX) || try_pool(l, site, p, value, until))
    return;
  node_id waiting = l->one;
  for (uint32_t i = 0, count = until.event ? SOME_ENTRIES : count_entries(l, due); i < count; i++) {
    posting *entry = add_entry(l, site, p, value, until);
    entry->follows = i > 0 && until.ticks && l->run->mode == MODE_TRIGGERED;
    if (until.event)
      await_event(l, site, entry, until.event);
    node_id taken = posting_is_full(l, entry);
    if (l->run->mode == MODE_TRIGGERED) /* it is emptied as it is filled again */
      taken = both(l, taken, invert(l, posting_is_due(l, entry)));
    branch b = branch_begin(l, both(l, waiting, invert(l, taken)));
    fill(l, site, entry, due);
    branch_end(l, &b);
    waiting = both(l, waiting, taken);
  }
  fail_if(l, waiting, site,
          "too many non-blocking assignments of this statement are pending at once");
}

static uint32_t count_postings(lowering *l, const ast *a) {
  const variable *v = a->kind == AST_ASSIGNDLY ? variable_under(l, ast_child(a, LIST_lhsp)) : NULL;
  uint32_t count = v && (v->memory != NO_INDEX || ast_child(a, LIST_timingControlp));
  ast_each_child (child, a)
    count += count_postings(l, child);
  return count;
}

bool posting_is_frequent(lowering *l, const ast *process) {
  return count_postings(l, process) > MOST_OWN_POSTINGS;
}
