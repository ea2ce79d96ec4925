/* Makes the writes of posted entries when they are due. */
#include <stdlib.h>

#include "sim/frontend/process/posting.h"
#include "sim/frontend/process/process.h"

/* Of the writes that are due together, the last to be issued must win. So those with the longest
 * delays land first. Those whose delays vary land before them all, and claim their places. */
static int by_landing(const void *left, const void *right) {
  const posting *a = *(posting *const *)left, *b = *(posting *const *)right;
  uint64_t x = a->issued ? UINT64_MAX : a->ticks, y = b->issued ? UINT64_MAX : b->ticks;
  return x != y ? (x < y) - (x > y) : (a->number > b->number) - (a->number < b->number);
}

/* When the latest write to land at a place was issued; 0 if none lands. */
typedef struct {
  const place *place;
  node_id issued;
} claim;

static node_id are_equal(lowering *l, node_id a, node_id b) {
  if (a == b || !a || !b || bits(l, a) != bits(l, b))
    return a == b ? l->one : l->zero;
  return apply(l, OP_EQ, a, b);
}

/* Whether a write to `a` sets all of `b`. */
static node_id covers(lowering *l, const place *a, const place *b) {
  bool is_plain = !a->step_count && !b->step_count && !a->shift && !a->mask;
  if (a->variable != b->variable || a->memory != b->memory || a->words != b->words ||
      a->step_count != b->step_count ||
      (is_plain ? a->lsb > b->lsb || a->lsb + a->span < b->lsb + b->span
                : a->lsb != b->lsb || a->span != b->span || a->width != b->width))
    return l->zero;
  node_id same = both(l, a->valid, are_equal(l, a->address, b->address));
  if (!is_plain)
    same = both(l, same, both(l, are_equal(l, a->shift, b->shift), are_equal(l, a->mask, b->mask)));
  for (uint32_t i = 0; i < a->step_count; i++)
    same = both(l, same, are_equal(l, a->steps[i].index, b->steps[i].index));
  return same;
}

/* Whether the entry's write is made, if it `acts`. */
static node_id stake(lowering *l, claim **claims, const posting *entry, node_id acts) {
  if (!entry->due)
    return acts;
  node_id issued = entry->issued ?: apply_number(l, OP_SUB, now(l), entry->ticks);
  claim *own = NULL;
  array_each (c, *claims) {
    node_id covered = covers(l, c->place, &entry->place);
    if (covered != l->zero)
      acts = both(l, acts, invert(l, both(l, covered, apply(l, OP_LTU, issued, c->issued))));
    own = covered == l->one && covers(l, &entry->place, c->place) == l->one ? c : own;
  }
  if (entry->issued && own)
    own->issued = choose(l, acts, issued, own->issued);
  else if (entry->issued)
    arrput(*claims, ((claim){&entry->place, choose(l, acts, issued, number(l, 64, 0))}));
  return acts;
}

void posting_lower_all(lowering *l) {
  claim *claims = NULL;
  if (l->postings)
    qsort(l->postings, arrlenu(l->postings), sizeof(posting *), by_landing);
  array_each (item, l->postings) {
    const posting *entry = *item;
    if (!(entry->due ?: entry->posted)->drivers) /* from an attempt that was given up */
      continue;
    node_id acts =
        both(l, entry->due ? l->one : posting_is_full(l, entry), posting_is_due(l, entry));
    execution run;
    execution_begin(l, &run, MODE_POSTED);
    place_write(l, &entry->place, entry->value, LAYER_NONBLOCKING);
    process_commit(l, stake(l, &claims, entry, acts));
    execution_end(l);
    l->busy = either(l, l->busy, acts);
    if (entry->due) {
      variable_drive(l, entry->due, DRIVER_POSTED, acts, ones(l, 64));
      arrput(l->wakes, entry->due->placeholder);
    } else {
      variable_drive(l, entry->done, DRIVER_NONBLOCKING, acts, entry->posted->placeholder);
    }
  }
  arrfree(claims);
}
