#include "sim/backend/moves.h"

/* Where the stage's next words go on the host. */
typedef struct landing {
  spaced_words host;
  uint32_t count;
} landing;

spaced_words moves_rows(const lane_store *s, uint32_t lane, size_t row) {
  return (spaced_words){(uint32_t *)stripes_of_rows(s, lane, row, 1).stored, s->tile_lanes};
}

static void flush(move_list *list) {
  lane_store *s = list->store;
  if (list->count && !list->has_failed)
    list->has_failed =
        !s->ops->move(s, list->count, list->words, list->to_host, list->task, list->error);
  const uint32_t *word = s->stage->words;
  array_each (l, list->landings)
    for (size_t i = 0; i < l->count; i++)
      l->host.first[i * l->host.step] = *word++;
  array_clear(list->landings);
  list->count = list->words = 0;
}

static bool continues(const kernel_move *last, const kernel_move *m) {
  return !last->pool && !m->pool && last->count + m->count <= MOVE_WORDS &&
         last->to_step == m->to_step && last->from_step == m->from_step &&
         last->to + (size_t)last->count * last->to_step == m->to &&
         last->from + (size_t)last->count * last->from_step == m->from;
}

/* `m` lacks only its end on the stage. */
static void add_piece(move_list *list, kernel_move m, spaced_words host) {
  lane_stage *stage = list->store->stage;
  if (list->count == STAGE_MOVES || list->words + m.count > STAGE_WORDS)
    flush(list);
  if (list->to_host) {
    m.to = list->store->stored_words + list->words;
    arrput(list->landings, ((landing){host, m.count}));
  } else {
    m.from = list->store->stored_words + list->words;
    for (size_t i = 0; i < m.count; i++)
      stage->words[list->words + i] = host.first[i * host.step];
  }
  list->words += m.count;
  if (list->count && continues(&stage->moves[list->count - 1], &m))
    stage->moves[list->count - 1].count += m.count;
  else
    stage->moves[list->count++] = m;
}

static void add(move_list *list, kernel_move m, spaced_words host, uint64_t count) {
  for (uint64_t done = 0; done < count; done += MOVE_WORDS) {
    kernel_move piece = m;
    piece.count = count - done < MOVE_WORDS ? (uint32_t)(count - done) : MOVE_WORDS;
    piece.to = m.to ? m.to + done * m.to_step : NULL;
    piece.from = m.from ? m.from + done * m.from_step : NULL;
    piece.at.address += done;
    add_piece(list, piece, (spaced_words){host.first + done * host.step, host.step});
  }
}

void moves_put(move_list *list, spaced_words stored, spaced_words host, uint64_t count) {
  add(list, (kernel_move){stored.first, .to_step = stored.step, .from_step = 1}, host, count);
}

void moves_get(move_list *list, spaced_words stored, spaced_words host, uint64_t count) {
  add(list, (kernel_move){.from = stored.first, .to_step = 1, .from_step = stored.step}, host,
      count);
}

void moves_get_paged(move_list *list, uint32_t lane, page_word at, spaced_words host,
                     uint64_t count) {
  page_pool *pool = (page_pool *)stripes_of_pools(list->store, lane, 1, 0).stored;
  add(list, (kernel_move){.to_step = 1, .pool = pool, .at = at}, host, count);
}

bool moves_end(move_list *list) {
  flush(list);
  arrfree(list->landings);
  return !list->has_failed;
}
