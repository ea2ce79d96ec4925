/* Reads what final blocks need of many lanes at once. */
#include "sim/backend/lane_store.h"
#include "sim/backend/moves.h"
#include "sim/backend/parts.h"

/* The states of the step that a reading may want, as an stb_ds array. */
static uint32_t *list_observed(const lane_layout *s) {
  uint32_t *observed = NULL;
  array_each (x, s->states)
    if (x->role.observed && (x->role.kind == ROLE_DESIGN || x->role.kind == ROLE_TIME))
      arrput(observed, (uint32_t)(x - s->states));
  return observed;
}

static void read_states(move_list *moves, const uint32_t *observed, lane_reading *reading) {
  const lane_layout *p = moves->store->paging.layout;
  reading->tick[0] = reading->tick[1] = 0;
  array_each (i, observed) {
    role r = p->states[*i].role;
    uint32_t *limbs = r.kind == ROLE_TIME ? reading->tick : image_state(reading->states, r.index);
    moves_get(moves, moves_rows(moves->store, reading->lane, p->states[*i].row),
              (spaced_words){limbs + r.limb, 1}, 1);
  }
}

static void read_words(move_list *moves, const part_index *index, const lane_reading *reading) {
  const lane_store *s = moves->store;
  const lane_layout *p = s->paging.layout;
  image_extent e = reading->words;
  for (uint32_t k = index->first[e.memory]; k < index->first[e.memory + 1]; k++) {
    uint32_t i = index->parts[k];
    role r = p->memories[i].role;
    spaced_words host = {reading->limbs + r.limb,
                         limb_count(s->paging.design->memories[e.memory].width)};
    page_word at = {i, plan_word_size(p->memories[i].width), e.address};
    size_t first = p->memories[i].place.first + e.address;
    if (r.paged)
      moves_get_paged(moves, reading->lane, at, host, e.words);
    else if (p->memories[i].place.shared)
      moves_get(moves, (spaced_words){s->shared + first, 1}, host, e.words);
    else
      moves_get(moves, moves_rows(s, reading->lane, first), host, e.words);
  }
}

bool lane_store_read(backend_batch *batch, lane_reading *readings, uint32_t count,
                     struct taro_task *task, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  const lane_layout *from = s->paging.layout;
  arena scratch = {0};
  part_index memories = {0};
  uint32_t *observed = NULL;
  bool has_listed = false;
  move_list moves = {s, true, task, .error = error};
  for (lane_reading *r = readings; r < readings + count; r++) {
    if (r->states && !has_listed)
      observed = list_observed(from);
    has_listed |= r->states != NULL;
    if (!r->states && !memories.first)
      memories = parts_index(&scratch, from, true, array_count(s->paging.design->memories));
    if (r->states)
      read_states(&moves, observed, r);
    else
      read_words(&moves, &memories, r);
  }
  arrfree(observed);
  arena_free(&scratch);
  return moves_end(&moves);
}
