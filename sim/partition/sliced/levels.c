/* Schedules a partition's gates into rows, and its rows into levels.
 *
 * On the GPU, where rows run in parallel, a level costs a barrier, so there are few more than the
 * longest path needs: each gate has a deadline, and those with time to spare fill up rows and even
 * out levels. A word task takes as long as many levels of gates, so word tasks gather in few
 * levels. On the CPU, where they run in sequence, each row is a level, and stays close to
 * depth-first order, so that a value is used while it is still in the nearest cache. */
#include <assert.h>

#include "sim/partition/sliced/tiling.h"

/* Gates of one sort may share a row. Those below SORT_FETCH are patterns. */
enum { SORT_FETCH = MOST_PATTERNS, SORT_SPILL, SORT_SINGLE, SORTS };

enum { NEARBY_RANKS = 10000 }; /* how far a row in sequence looks ahead */
enum { TASK_LEVELS = 10 };     /* a level with word tasks takes as long as so many without */

typedef struct {
  partition *partition;
  const network *logic;
  uint32_t count;
  uint32_t *first_user, *users;
  uint32_t *waits; /* how many of its arguments are still to come */
  bool *is_placed;
  uint64_t *heaps[SORTS]; /* of ready gates by rank, as stb_ds arrays; some may be placed already */
  uint32_t ready[SORTS];
  bool is_wide[SORTS];
  uint32_t *urgent[SORTS];
  uint32_t *deadlines;
  arena arena;
} scheduler;

static uint32_t sort_of(const gate *g) {
  return gate_has_lut(g)         ? g->lut
         : g->kind == GATE_FETCH ? SORT_FETCH
         : g->kind == GATE_SPILL ? SORT_SPILL
                                 : SORT_SINGLE;
}

/* Whether it takes no place in a row. */
static bool is_free(const gate *g) {
  return g->kind == GATE_ZERO || g->kind == GATE_FLOP || g->kind == GATE_GIVEN;
}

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
  s->is_wide[sort] = s->logic->gates[id].reads > NARROW_LEAVES;
}

/* The ready gate with the least rank. There must be one. */
static uint32_t first_ready(scheduler *s, uint32_t sort) {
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

static void release_first(scheduler *s) {
  const network *w = s->logic;
  for (uint32_t id = 0; id < s->count; id++)
    if (w->gates[id].count == 0)
      (is_free(&w->gates[id]) ? release_users : push)(s, id);
}

static void open_row(scheduler *s) {
  arrput(s->partition->rows,
         ((gate_row){array_count(s->partition->order), 0, s->partition->levels}));
}

static void place(scheduler *s, uint32_t id) {
  s->is_placed[id] = true;
  s->ready[sort_of(&s->logic->gates[id])]--;
  arrput(s->partition->order, id);
  arrlast(s->partition->rows).count++;
}

static uint32_t row_size(const scheduler *s, uint32_t sort) {
  return sort == SORT_SINGLE ? 1 : s->is_wide[sort] ? ROW_GATES : 2 * ROW_GATES;
}

static void fill_row(scheduler *s, uint32_t sort, uint32_t last_rank) {
  while (arrlast(s->partition->rows).count < row_size(s, sort) && s->ready[sort] &&
         s->partition->ranks[first_ready(s, sort)] <= last_rank)
    place(s, first_ready(s, sort));
}

/* The sort with the earliest ready gate, or SORTS. With `fills_row` only those count that have a
 * row of gates ready, and only patterns and spills. */
static uint32_t earliest_sort(scheduler *s, bool fills_row) {
  uint32_t best = SORTS;
  for (uint32_t sort = 0, best_rank = UINT32_MAX; sort < (fills_row ? SORT_SINGLE : SORTS); sort++)
    if (s->ready[sort] >= (fills_row ? row_size(s, sort) : 1) &&
        s->partition->ranks[first_ready(s, sort)] < best_rank) {
      best = sort;
      best_rank = s->partition->ranks[first_ready(s, sort)];
    }
  return best;
}

static void close_level(scheduler *s, uint32_t first) {
  for (uint32_t at = first; at < array_count(s->partition->order); at++)
    release_users(s, s->partition->order[at]);
  s->partition->levels++;
}

static void schedule_in_sequence(scheduler *s) {
  release_first(s);
  for (uint32_t sort; (sort = earliest_sort(s, false)) < SORTS;) {
    open_row(s);
    fill_row(s, sort, s->partition->ranks[first_ready(s, sort)] + NEARBY_RANKS);
    close_level(s, arrlast(s->partition->rows).first);
  }
}

/* Puts in `ends` the first level that can use each gate, and returns the greatest. Unless `level`
 * is NO_INDEX, it also pins to `level` each unpinned word task that can be ready by then. */
static uint32_t find_ends(const scheduler *s, uint32_t *pins, uint32_t level, uint32_t *ends) {
  uint32_t last = 0;
  for (uint32_t id = 1; id < s->count; id++) {
    const gate *g = &s->logic->gates[id];
    uint32_t begin = 0;
    for (uint32_t i = 0; i < g->count; i++) {
      uint32_t end = ends[network_args(s->logic, id)[i] >> 1];
      begin = end > begin ? end : begin;
    }
    if (g->kind == GATE_WORD_TASK && pins[id] == NO_INDEX && begin <= level)
      pins[id] = level;
    ends[id] = (pins[id] == NO_INDEX ? begin : pins[id]) + !is_free(g);
    last = ends[id] > last ? ends[id] : last;
  }
  return last;
}

static void find_deadlines(scheduler *s, const uint32_t *pins, uint32_t levels) {
  for (uint32_t id = s->count; id-- > 1;) {
    uint32_t end = levels;
    for (uint32_t at = s->first_user[id]; at < s->first_user[id + 1]; at++)
      end = s->deadlines[s->users[at]] < end ? s->deadlines[s->users[at]] : end;
    s->deadlines[id] = pins[id] == NO_INDEX ? end - !is_free(&s->logic->gates[id]) : pins[id];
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

/* Pins the word tasks to as few levels as a schedule of `levels` allows, and returns how many. */
static uint32_t gather_tasks(scheduler *s, uint32_t *pins, uint32_t levels, uint32_t *ends) {
  const gate *gates = s->logic->gates;
  for (uint32_t id = 1; id < s->count; id++)
    pins[id] = gates[id].kind == GATE_WORD_TASK ? NO_INDEX : pins[id];
  find_deadlines(s, pins, levels);
  for (uint32_t count = 0;; count++) {
    uint32_t level = NO_INDEX;
    for (uint32_t id = 1; id < s->count; id++)
      if (gates[id].kind == GATE_WORD_TASK && pins[id] == NO_INDEX && s->deadlines[id] < level)
        level = s->deadlines[id];
    if (level == NO_INDEX)
      return count;
    find_ends(s, pins, level, ends);
  }
}

/* A few more levels of gates are worth it if they save a level of word tasks. */
static uint32_t choose_levels(scheduler *s, uint32_t *pins, uint32_t least, uint32_t *ends) {
  uint32_t best = least, best_cost = UINT32_MAX;
  for (uint32_t more = 0; more < TASK_LEVELS; more = more ? 2 * more : 1) {
    uint32_t task_levels = gather_tasks(s, pins, least + more, ends);
    if (more + TASK_LEVELS * task_levels < best_cost) {
      best_cost = more + TASK_LEVELS * task_levels;
      best = least + more;
    }
    if (task_levels <= 1)
      break;
  }
  return best;
}

/* Fetches all come first, so that main memory is awaited once. Returns how many levels there are.
 */
static uint32_t plan_levels(scheduler *s) {
  const gate *gates = s->logic->gates;
  uint32_t *pins = arena_new(&s->arena, uint32_t, s->count);
  uint32_t *ends = arena_new(&s->arena, uint32_t, s->count);
  s->deadlines = arena_new(&s->arena, uint32_t, s->count);
  for (uint32_t id = 0; id < s->count; id++)
    pins[id] = gates[id].kind == GATE_FETCH ? 0 : NO_INDEX;
  uint32_t levels = find_ends(s, pins, NO_INDEX, ends);
  for (uint32_t id = 1; id < s->count;
       id++) /* every update waits for it, and holds slots meanwhile */
    pins[id] = gates[id].kind == GATE_CHECK ? ends[id] - 1 : pins[id];
  levels = choose_levels(s, pins, levels, ends);
  gather_tasks(s, pins, levels, ends);
  find_deadlines(s, pins, levels);
  rank_by_need(s, ends);
  return levels;
}

static void place_urgent(scheduler *s, const uint32_t *due) {
  array_each (id, due)
    if (!s->is_placed[*id])
      arrput(s->urgent[sort_of(&s->logic->gates[*id])], *id);
  for (uint32_t sort = SORTS; sort-- > 0;) {
    for (uint32_t i = 0; i < array_count(s->urgent[sort]); i++) {
      assert(s->waits[s->urgent[sort][i]] == 0);
      if (i % row_size(s, sort) == 0)
        open_row(s);
      place(s, s->urgent[sort][i]);
    }
    if (array_count(s->urgent[sort]))
      fill_row(s, sort, UINT32_MAX);
    array_clear(s->urgent[sort]);
  }
}

static void schedule_in_parallel(scheduler *s) {
  partition *p = s->partition;
  uint32_t levels = plan_levels(s);
  uint32_t **due = arena_new(&s->arena, uint32_t *, levels);
  uint32_t total = 0;
  release_first(s);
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
    for (uint32_t sort;
         array_count(p->order) - first < share && (sort = earliest_sort(s, true)) < SORTS;) {
      open_row(s);
      fill_row(s, sort, UINT32_MAX);
    }
    close_level(s, first);
  }
}

void partition_schedule(partition *p, bool in_parallel) {
  scheduler s = {.partition = p, .logic = &p->logic, .count = array_count(p->logic.gates)};
  start(&s);
  (in_parallel ? schedule_in_parallel : schedule_in_sequence)(&s);
  for (uint32_t id = 0; id < s.count; id++)
    assert(s.is_placed[id] || is_free(&p->logic.gates[id]));
  for (uint32_t sort = 0; sort < SORTS; sort++) {
    arrfree(s.heaps[sort]);
    arrfree(s.urgent[sort]);
  }
  arena_free(&s.arena);
}
