/* Schedules a partition's gates into rows, as they become ready.
 *
 * On the CPU, where rows run in sequence, each is a level, and stays close to depth-first order, so
 * that a value is used while it is still in the nearest cache. For the GPU, see levels.c. */
#include <assert.h>

#include "sim/partition/sliced/scheduler.h"

enum { NEARBY_RANKS = 10000 }; /* how far a row in sequence looks ahead */

static void push(scheduler *s, uint32_t id) {
  uint32_t sort = sort_of(&s->logic->gates[id]);
  uint64_t entry = (uint64_t)s->partition->ranks[id] << 32 | id;
  uint32_t at = array_count(s->heaps[sort]);
  arrput(s->heaps[sort], entry);
  uint64_t *heap = s->heaps[sort];
  for (; at && heap[(at - 1) / 2] > entry; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = entry;
  s->ready[sort]++;
}

uint32_t rows_first_ready(scheduler *s, uint32_t sort) {
  uint64_t *heap = s->heaps[sort];
  while (s->is_placed[(uint32_t)heap[0]]) {
    uint64_t entry = arrpop(heap);
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < array_count(heap); at = child) {
      child += child + 1 < array_count(heap) && heap[child + 1] < heap[child];
      if (heap[child] > entry)
        break;
      heap[at] = heap[child];
    }
    heap[at] = entry;
  }
  return (uint32_t)heap[0];
}

static void release_users(scheduler *s, uint32_t id) {
  for (uint32_t at = s->first_user[id]; at < s->first_user[id + 1]; at++) {
    uint32_t user = s->users[at];
    if (--s->waits[user] > 0)
      continue;
    if (is_free(&s->logic->gates[user]))
      release_users(s, user);
    else
      push(s, user);
  }
}

static void start(scheduler *s) {
  const network *w = s->logic;
  s->first_user = arena_new(&s->arena, uint32_t, s->count + 2);
  s->users = arena_new(&s->arena, uint32_t, array_count(w->args));
  s->waits = arena_new(&s->arena, uint32_t, s->count);
  s->is_placed = arena_new(&s->arena, bool, s->count);
  array_each (arg, w->args)
    s->first_user[(*arg >> 1) + 2]++;
  for (uint32_t id = 0; id < s->count; id++)
    s->first_user[id + 2] += s->first_user[id + 1];
  for (uint32_t id = 0; id < s->count; id++) {
    s->waits[id] = w->gates[id].count;
    for (uint32_t i = 0; i < w->gates[id].count; i++)
      s->users[s->first_user[(network_args(w, id)[i] >> 1) + 1]++] = id;
  }
}

void rows_release_first(scheduler *s) {
  const network *w = s->logic;
  for (uint32_t id = 0; id < s->count; id++)
    if (w->gates[id].count == 0)
      (is_free(&w->gates[id]) ? release_users : push)(s, id);
}

void rows_open(scheduler *s) {
  arrput(s->partition->rows, ((gate_row){array_count(s->partition->order), 0, s->partition->levels,
                                         s->partition->levels + 1}));
}

void rows_place(scheduler *s, uint32_t id) {
  s->is_placed[id] = true;
  s->ready[sort_of(&s->logic->gates[id])]--;
  s->running_tasks += s->logic->gates[id].kind == GATE_WORD_TASK;
  arrput(s->partition->order, id);
  arrlast(s->partition->rows).count++;
}

void rows_fill(scheduler *s, uint32_t sort, uint32_t last_rank) {
  while (arrlast(s->partition->rows).count < row_size(s, sort) && s->ready[sort] &&
         s->partition->ranks[rows_first_ready(s, sort)] <= last_rank)
    rows_place(s, rows_first_ready(s, sort));
}

uint32_t rows_earliest_sort(scheduler *s, bool fills_row) {
  uint32_t best = SORTS;
  for (uint32_t sort = 0, best_rank = UINT32_MAX; sort < (fills_row ? SORT_SINGLE : SORTS); sort++)
    if (s->ready[sort] >= (fills_row ? row_size(s, sort) : 1) &&
        s->partition->ranks[rows_first_ready(s, sort)] < best_rank) {
      best = sort;
      best_rank = s->partition->ranks[rows_first_ready(s, sort)];
    }
  return best;
}

void rows_close_level(scheduler *s) {
  partition *p = s->partition;
  p->levels++;
  for (uint32_t k = s->running; k < array_count(p->rows); k++) {
    gate_row row = p->rows[k];
    for (uint32_t i = 0; row.end == p->levels && i < row.count; i++) {
      s->running_tasks -= s->logic->gates[p->order[row.first + i]].kind == GATE_WORD_TASK;
      release_users(s, p->order[row.first + i]);
    }
    s->running += k == s->running && row.end <= p->levels;
  }
}

static void schedule_in_sequence(scheduler *s) {
  rows_release_first(s);
  for (uint32_t sort; (sort = rows_earliest_sort(s, false)) < SORTS;) {
    rows_open(s);
    rows_fill(s, sort, s->partition->ranks[rows_first_ready(s, sort)] + NEARBY_RANKS);
    rows_close_level(s);
  }
}

void partition_schedule(partition *p, tiling_limits limits) {
  scheduler s = {
      .partition = p, .logic = &p->logic, .limits = limits, .count = array_count(p->logic.gates)};
  start(&s);
  (limits.parts ? levels_schedule : schedule_in_sequence)(&s);
  for (uint32_t id = 0; id < s.count; id++)
    assert(s.is_placed[id] || is_free(&p->logic.gates[id]));
  for (uint32_t sort = 0; sort < SORTS; sort++) {
    arrfree(s.heaps[sort]);
    arrfree(s.urgent[sort]);
  }
  arena_free(&s.arena);
}
