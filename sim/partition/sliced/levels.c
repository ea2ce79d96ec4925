/* Schedules rows into levels for the GPU, where the rows of a level run in parallel.
 *
 * A level costs a barrier, so there are no more than the longest path needs: each gate has a
 * deadline, and those with time to spare fill up rows and even out levels. A row may *span* several
 * levels, and the others do not wait for it meanwhile. That hides the time of word tasks, and lets
 * some rows of gates keep the shared memory busy while the rest are at a barrier. */
#include <assert.h>

#include "sim/partition/sliced/scheduler.h"

/* Each of these keeps a warp from the rows that are urgent. */
enum { MOST_RUNNING_TASKS = 6, MOST_SLOW_ROWS = 12 };

static void start_task(scheduler *s, uint32_t id) {
  rows_open(s);
  rows_place(s, id);
  deadlines_stretch(s, &arrlast(s->partition->rows), deadlines_ample_span(s, &s->logic->gates[id]));
}

/* Drops the levels in which no row starts. */
static void close_gaps(scheduler *s) {
  partition *p = s->partition;
  uint32_t *before = arena_new(&s->arena, uint32_t, p->levels + 1);
  array_each (row, p->rows)
    before[row->level + 1] = 1;
  for (uint32_t level = 0; level < p->levels; level++)
    before[level + 1] += before[level];
  array_each (row, p->rows) {
    row->level = before[row->level];
    row->end = before[row->end];
  }
  p->levels = before[p->levels];
}

static void place_urgent(scheduler *s, const uint32_t *due) {
  array_each (id, due)
    if (!s->is_placed[*id] && s->logic->gates[*id].kind == GATE_WORD_TASK)
      start_task(s, *id);
    else if (!s->is_placed[*id])
      arrput(s->urgent[sort_of(&s->logic->gates[*id])], *id);
  leftovers_absorb(s);
  for (uint32_t sort = SORTS; sort-- > 0;) {
    for (uint32_t i = 0; i < array_count(s->urgent[sort]); i++) {
      assert(s->waits[s->urgent[sort][i]] == 0);
      if (i % row_size(s, sort) == 0)
        rows_open(s);
      rows_place(s, s->urgent[sort][i]);
    }
    if (array_count(s->urgent[sort]))
      rows_fill(s, sort, UINT32_MAX);
    array_clear(s->urgent[sort]);
  }
}

void levels_schedule(scheduler *s) {
  partition *p = s->partition;
  uint32_t levels = deadlines_find(s);
  uint32_t **due = arena_new(&s->arena, uint32_t *, levels);
  uint32_t total = 0;
  rows_release_first(s);
  for (uint32_t id = 1; id < s->count; id++)
    if (!is_free(&s->logic->gates[id])) {
      arrput(due[s->deadlines[id]], id);
      total++;
    }
  while (p->levels < levels) {
    uint32_t first = array_count(p->order);
    uint32_t share = (total - first) / (levels - p->levels);
    place_urgent(s, due[p->levels]);
    arrfree(due[p->levels]);
    while (p->levels >= s->check && s->running_tasks < MOST_RUNNING_TASKS && s->ready[SORT_TASK])
      start_task(s, rows_first_ready(s, SORT_TASK));
    uint32_t spare = array_count(p->rows);
    for (uint32_t sort;
         array_count(p->order) - first < share && (sort = rows_earliest_sort(s, true)) < SORTS;) {
      rows_open(s);
      rows_fill(s, sort, UINT32_MAX);
    }
    for (uint32_t k = array_count(p->rows);
         k-- > spare && k + MOST_SLOW_ROWS >= array_count(p->rows);)
      deadlines_stretch(s, &p->rows[k], 2);
    rows_close_level(s);
  }
  close_gaps(s);
}
