/* A row takes a warp about as long whether it is full or not. So the few urgent gates of a rare
 * pattern are better evaluated as gates of a common one, in a row that the level has anyway. */
#include "sim/partition/sliced/scheduler.h"

/* In rows: a further load in each gate. */
#define LEAF_COST 0.001

/* The rows for so many urgent gates of a pattern, less the share that other ready gates fill. */
static double cost_of_rows(const scheduler *s, uint32_t sort, uint32_t urgent) {
  uint32_t size = row_size(s, sort), rows = (urgent + size - 1) / size;
  uint32_t room = rows * size - urgent, others = s->ready[sort] - array_count(s->urgent[sort]);
  return rows - (double)(room < others ? room : others) / size;
}

/* The pattern that takes the last `count` urgent gates of `sort` with most gain, or else `sort`. */
static uint32_t choose_host(const scheduler *s, uint32_t sort, uint32_t count) {
  const sliced_step *sliced = s->limits.sliced;
  uint32_t best = sort, own = array_count(s->urgent[sort]);
  double least = cost_of_rows(s, sort, own) - cost_of_rows(s, sort, own - count);
  for (uint32_t host = 0; host < array_count(sliced->patterns); host++) {
    if (!slice_disguise(sliced, sort, host)->exists)
      continue;
    uint32_t urgent = array_count(s->urgent[host]);
    double cost =
        cost_of_rows(s, host, urgent + count) - cost_of_rows(s, host, urgent) +
        LEAF_COST * count * (sliced->patterns[host].leaves - sliced->patterns[sort].leaves);
    best = cost < least ? host : best;
    least = cost < least ? cost : least;
  }
  return best;
}

static void change_pattern(scheduler *s, uint32_t id, uint32_t host) {
  network *w = &s->partition->logic;
  gate old = w->gates[id], *g = &w->gates[id];
  const disguise *d = slice_disguise(s->limits.sliced, old.lut, host);
  g->lut = (uint8_t)host;
  g->first = array_count(w->args);
  g->reads = s->limits.sliced->patterns[host].leaves;
  g->count += g->reads - old.reads;
  for (uint32_t i = 0; i < g->count; i++) {
    literal arg = i >= g->reads                 ? w->args[old.first + old.reads + i - g->reads]
                  : d->leaves[i] <= LITERAL_ONE ? d->leaves[i]
                                                : w->args[old.first + d->leaves[i] - DISGUISE_LEAF];
    arrput(w->args, arg);
  }
  s->ready[old.lut]--;
  s->ready[host]++;
  arrput(s->urgent[host], id);
}

/* The smallest leftovers go first. */
void leftovers_absorb(scheduler *s) {
  uint32_t patterns = array_count(s->limits.sliced->patterns);
  for (uint32_t most = 1; most < 2 * 2 * ROW_GATES; most *= 2)
    for (uint32_t sort = 0; sort < patterns; sort++) {
      uint32_t count = array_count(s->urgent[sort]) % row_size(s, sort);
      uint32_t host = count > most / 2 && count <= most ? choose_host(s, sort, count) : sort;
      while (host != sort && count--)
        change_pattern(s, arrpop(s->urgent[sort]), host);
    }
}
