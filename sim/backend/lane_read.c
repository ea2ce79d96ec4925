/* Reads what final blocks need of many lanes at once. */
#include "sim/backend/lane_store.h"
#include "sim/backend/moves.h"
#include "sim/backend/parts.h"

/* The states of the step that a reading may want, as an stb_ds array. */
static uint32_t *list_observed(const step *s) {
  uint32_t *observed = NULL;
  array_each (r, s->state_roles)
    if (r->observed && (r->kind == ROLE_DESIGN || r->kind == ROLE_TIME))
      arrput(observed, (uint32_t)(r - s->state_roles));
  return observed;
}

static void read_states(move_list *moves, const uint32_t *observed, lane_reading *reading) {
  const plan *p = moves->store->paging.plan;
  reading->tick[0] = reading->tick[1] = 0;
  array_each (i, observed) {
    role r = p->step->state_roles[*i];
    uint32_t *limbs = r.kind == ROLE_TIME ? reading->tick : image_state(reading->states, r.index);
    moves_get(moves, moves_rows(moves->store, reading->lane, p->state_rows[*i]),
              (spaced_words){limbs + r.limb, 1}, 1);
  }
}

static void read_words(move_list *moves, const part_index *index, const lane_reading *reading) {
  const lane_store *s = moves->store;
  const plan *p = s->paging.plan;
  image_extent e = reading->words;
  for (uint32_t k = index->first[e.memory]; k < index->first[e.memory + 1]; k++) {
    uint32_t i = index->parts[k];
    role r = p->step->memory_roles[i];
    spaced_words host = {reading->limbs + r.limb,
                         limb_count(s->paging.design->memories[e.memory].width)};
    page_word at = {i, plan_word_size(p->step->logic->memories[i].width), e.address};
    size_t first = p->memories[i].first + e.address;
    if (r.paged)
      moves_get_paged(moves, reading->lane, at, host, e.words);
    else if (p->memories[i].shared)
      moves_get(moves, (spaced_words){s->shared + first, 1}, host, e.words);
    else
      moves_get(moves, moves_rows(s, reading->lane, first), host, e.words);
  }
}

bool lane_store_read(backend_batch *batch, lane_reading *readings, uint32_t count,
                     struct taro_task *task, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  const step *from = s->paging.plan->step;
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
      memories = parts_index(&scratch, from->memory_roles, array_count(s->paging.design->memories));
    if (r->states)
      read_states(&moves, observed, r);
    else
      read_words(&moves, &memories, r);
  }
  arrfree(observed);
  arena_free(&scratch);
  return moves_end(&moves);
}
