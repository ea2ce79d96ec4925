/* Makes the writes of posted entries when they are due. Of those that are due together, the last to
 * be issued must win. So the longest delays land first. Where that does not settle it, a write
 * *claims* its place, and those that land after it but were issued before it spare those bits. */
#include <stdlib.h>

#include "sim/frontend/process/posting.h"
#include "sim/frontend/process/process.h"

enum { NUMBER_WIDTH = 16 };

/* Each entry is compared with each claim, so a variable with many entries gets few claims. */
enum { MOST_COMPARISONS = 32768, FEWEST_CLAIMS = 16 };

static bool varies(const posting *entry) {
  return entry->due && !entry->ticks;
}

/* Delays that vary come first. A write that waits for an event is scheduled when that occurs. */
static uint64_t turn_of(const posting *entry) {
  return varies(entry) ? 0 : entry->occurred ? UINT64_MAX : UINT64_MAX - 1 - entry->ticks;
}

static int by_landing(const void *left, const void *right) {
  const posting *a = *(posting *const *)left, *b = *(posting *const *)right;
  uint64_t x = turn_of(a), y = turn_of(b);
  return x != y ? (x > y) - (x < y) : (a->number > b->number) - (a->number < b->number);
}

typedef struct {
  const posting *entry; /* the first of those that it stands for */
  place place;          /* of one word */
  node_id stamp;        /* of the latest write to land there; 0 if none lands */
} claim;

/* The claims on one variable. */
typedef struct {
  claim *staked, *pending; /* stb_ds. The pending ones are from the entries that this one follows */
  uint32_t entries;
  uint64_t turn;
  /* The latest stamps of the writes beyond the last claim, of varying delays and of this turn. A
   * lane fails if one of those should have won. */
  node_id unclaimed[2];
} claims;

static node_id are_equal(lowering *l, node_id a, node_id b) {
  if (a == b)
    return l->one;
  uint32_t width = max_u32(bits(l, a), bits(l, b));
  return apply(l, OP_EQ, resize(l, a, width), resize(l, b, width));
}

static node_id in_same_word(lowering *l, const place *a, const place *b) {
  return a->memory == b->memory ? are_equal(l, a->address, b->address) : l->zero;
}

/* Whether the two either are the same bits or share none, whatever their indices. */
static bool are_alike(const place *a, const place *b) {
  bool alike = !a->shift && !b->shift && a->lsb == b->lsb && a->span == b->span &&
               a->step_count == b->step_count;
  for (uint32_t i = 0; alike && i < a->step_count; i++)
    alike = a->steps[i].stride == b->steps[i].stride && a->steps[i].count == b->steps[i].count;
  return alike;
}

/* Whether a write to `a` sets the bits of `b`, which is alike. */
static node_id covers(lowering *l, const place *a, const place *b) {
  node_id same = both(l, a->valid, in_same_word(l, a, b));
  for (uint32_t i = 0; i < a->step_count; i++)
    same = both(l, same, are_equal(l, a->steps[i].index, b->steps[i].index));
  return same;
}

static node_id later_of(lowering *l, node_id a, node_id b) {
  return a ? choose(l, apply(l, OP_LTU, a, b), b, a) : b;
}

static void stake_pending(lowering *l, claims *all) {
  array_each (c, all->pending) {
    claim *own = NULL;
    array_each (old, all->staked)
      if (turn_of(old->entry) == turn_of(c->entry) && are_alike(&old->place, &c->place) &&
          c->place.valid == l->one && covers(l, &old->place, &c->place) == l->one)
        own = old;
    if (own)
      own->stamp = later_of(l, own->stamp, c->stamp);
    else if (array_count(all->staked) < max_u32(FEWEST_CLAIMS, MOST_COMPARISONS / all->entries))
      arrput(all->staked, *c);
    else
      all->unclaimed[!varies(c->entry)] = later_of(l, all->unclaimed[!varies(c->entry)], c->stamp);
  }
  arrfree(all->pending);
}

/* Returns whether anything of the write to `p` may be left. */
static node_id yield_to(lowering *l, const claim *c, place *p, node_id stamp) {
  bool alike = are_alike(&c->place, p);
  node_id meets = alike ? covers(l, &c->place, p) : in_same_word(l, &c->place, p);
  if (meets == l->zero)
    return l->one;
  node_id loses = both(l, meets, apply(l, OP_LTU, stamp, c->stamp));
  if (alike)
    return invert(l, loses);
  node_id shared = both(l, place_footprint(l, &c->place), place_footprint(l, p));
  if (!netlist_is_zero(l->draft, shared)) {
    shared = choose(l, loses, shared, number(l, bits(l, shared), 0));
    p->spared = p->spared ? either(l, p->spared, shared) : shared;
  }
  return l->one;
}

/* Keeps only the claims that bind the entry's turn. Those of varying delays are the first. */
static void begin_turn(claims *all, const posting *entry) {
  while (array_count(all->staked) && !(entry->due && varies(arrlast(all->staked).entry)))
    (void)arrpop(all->staked);
  all->unclaimed[0] = entry->due ? all->unclaimed[0] : NO_NODE;
  all->unclaimed[1] = NO_NODE;
  all->turn = turn_of(entry);
}

static void land(lowering *l, claims *all, const posting *entry, node_id acts) {
  if (!entry->follows)
    stake_pending(l, all);
  if (all->turn != turn_of(entry))
    begin_turn(all, entry);
  node_id stamp = join(l, entry->issued, number(l, NUMBER_WIDTH, entry->number));
  for (uint32_t word = 0; word < entry->place.words; word++) {
    place p = place_of_word(l, &entry->place, word);
    if (varies(entry) || !entry->is_in_order || entry->occurred)
      arrput(all->pending,
             ((claim){entry, p, choose(l, acts, stamp, number(l, bits(l, stamp), 0))}));
    node_id writes = acts;
    array_each (c, all->staked)
      writes = both(l, writes, yield_to(l, c, &p, stamp));
    execution run;
    execution_begin(l, &run, MODE_POSTED);
    for (int i = 0; i < 2; i++)
      if (all->unclaimed[i])
        fail_if(
            l, apply(l, OP_LTU, stamp, all->unclaimed[i]), entry->site,
            "too many statements assign this variable with `<=` to keep their updates in order");
    node_id value = resize(l, entry->value, (uint32_t)entry->place.words * p.width);
    place_write(l, &p, slice(l, value, word * p.width, p.width), LAYER_NONBLOCKING);
    process_commit(l, writes);
    execution_end(l);
  }
}

void posting_lower_all(lowering *l) {
  claims *by_variable = arena_new(&l->arena, claims, arrlenu(l->variables));
  size_t variable_count = arrlenu(l->variables);
  if (l->postings)
    qsort(l->postings, arrlenu(l->postings), sizeof(posting *), by_landing);
  array_each (item, l->postings)
    by_variable[posting_owner(l, &(*item)->place)->index].entries += (uint32_t)(*item)->place.words;
  array_each (item, l->postings) {
    const posting *entry = *item;
    if (!(entry->due ?: entry->posted)->drivers) /* from an attempt that was given up */
      continue;
    node_id acts =
        both(l, entry->due ? l->one : posting_is_full(l, entry), posting_is_due(l, entry));
    land(l, &by_variable[posting_owner(l, &entry->place)->index], entry, acts);
    l->busy = either(l, l->busy, acts);
    if (entry->due) {
      variable_drive(l, entry->due, DRIVER_POSTED, acts, ones(l, 64));
      arrput(l->wakes, entry->due->placeholder);
    } else {
      variable_drive(l, entry->done, DRIVER_NONBLOCKING, acts, entry->posted->placeholder);
    }
  }
  for (claims *all = by_variable; all < by_variable + variable_count; all++) {
    arrfree(all->staked);
    arrfree(all->pending);
  }
}
