/* Finds how late each gate of a partition may start, if the GPU is to take the fewest levels. */
#include "sim/partition/sliced/scheduler.h"

/* Rough times, in clocks: of a level without its gates, and of a word task for each of gate.rows. A
 * task is often not enabled, so the longest path allows it less than it may take. */
enum { LEVEL_CLOCKS = 200, GATES_IN_A_CLOCK = 5, LEAST_ROW_CLOCKS = 120, AMPLE_ROW_CLOCKS = 260 };

static uint32_t task_span(const scheduler *s, const gate *task, uint32_t row_clocks) {
  uint32_t levels = 1 + task->rows * row_clocks / s->level_clocks;
  return levels < MOST_SPAN ? levels : MOST_SPAN;
}

uint32_t deadlines_ample_span(const scheduler *s, const gate *task) {
  return task_span(s, task, AMPLE_ROW_CLOCKS);
}

static uint32_t least_span(const scheduler *s, const gate *g) {
  return g->kind == GATE_WORD_TASK ? task_span(s, g, LEAST_ROW_CLOCKS) : !is_free(g);
}

/* Puts in `ends` the first level that can use each gate, and returns the greatest. */
static uint32_t find_ends(const scheduler *s, uint32_t *ends) {
  uint32_t last = 0;
  for (uint32_t id = 1; id < s->count; id++) {
    const gate *g = &s->logic->gates[id];
    uint32_t begin = 0;
    for (uint32_t i = 0; i < g->count; i++) {
      uint32_t end = ends[network_args(s->logic, id)[i] >> 1];
      begin = end > begin ? end : begin;
    }
    ends[id] = begin + least_span(s, g);
    last = ends[id] > last ? ends[id] : last;
  }
  return last;
}

/* Fetches all come first, so that main memory is awaited once. So does the check: every update
 * waits for it, and holds slots meanwhile. */
static void find_deadlines(scheduler *s, const uint32_t *ends, uint32_t levels) {
  for (uint32_t id = s->count; id-- > 1;) {
    const gate *g = &s->logic->gates[id];
    uint32_t end = g->kind == GATE_CHECK || g->kind == GATE_FETCH ? ends[id] : levels;
    for (uint32_t at = s->first_user[id]; at < s->first_user[id + 1]; at++)
      end = s->deadlines[s->users[at]] < end ? s->deadlines[s->users[at]] : end;
    s->deadlines[id] = end - least_span(s, g);
    s->check = g->kind == GATE_CHECK ? s->deadlines[id] : s->check;
  }
}

/* A value that is computed long before its reader can run only takes up a slot. So a gate's rank is
 * the last level at which it holds up nothing: no sink comes later than its own arguments allow. */
static void rank_by_need(scheduler *s, const uint32_t *ends) {
  uint32_t *ranks = s->partition->ranks;
  for (uint32_t id = s->count; id-- > 1;) {
    const gate *g = &s->logic->gates[id];
    bool is_value = g->kind != GATE_UPDATE && s->first_user[id] < s->first_user[id + 1];
    ranks[id] = is_value ? UINT32_MAX : ends[id];
    for (uint32_t at = s->first_user[id]; at < s->first_user[id + 1]; at++) {
      uint32_t user = s->users[at];
      uint32_t needed = ranks[user] - (ranks[user] && !is_free(&s->logic->gates[user]));
      ranks[id] = needed < ranks[id] ? needed : ranks[id];
    }
  }
}

uint32_t deadlines_find(scheduler *s) {
  uint32_t *ends = arena_new(&s->arena, uint32_t, s->count);
  s->deadlines = arena_new(&s->arena, uint32_t, s->count);
  s->level_clocks = UINT32_MAX; /* at first, a word task takes one level */
  uint32_t width = s->count / (find_ends(s, ends) ?: 1);
  s->level_clocks = LEVEL_CLOCKS + width * s->limits.parts / GATES_IN_A_CLOCK;
  uint32_t levels = find_ends(s, ends);
  find_deadlines(s, ends, levels);
  rank_by_need(s, ends);
  return levels;
}

void deadlines_stretch(const scheduler *s, gate_row *row, uint32_t levels) {
  row->end = row->level + levels;
  for (uint32_t i = 0; i < row->count; i++) {
    uint32_t id = s->partition->order[row->first + i];
    uint32_t end = s->deadlines[id] + least_span(s, &s->logic->gates[id]);
    row->end = end < row->end ? end : row->end;
  }
  row->end = row->level < s->check && s->check < row->end ? s->check : row->end;
}
