/* Hashes all that decides what a lane will do, where the back end keeps it. */
#include <stdlib.h>
#include <sys/param.h>

#include "sim/backend/lane_store.h"
#include "sim/backend/moves.h"
#include "sim/netlist/known.h"

/* A row that is left in needlessly can only make equal lanes seem to differ. */
static bool has_say(role r) {
  bool is_account = r.kind == ROLE_REPORT && r.index < REPORT_OUTPUTS && r.index != REPORT_CYCLES;
  return !r.incidental && !is_account && r.kind != ROLE_WINDOW && r.kind != ROLE_CAUSES &&
         r.kind != ROLE_LIMIT;
}

/* Between the states and the memories lie slots, which hold nothing from one step to the next. */
static bool keep_masks(lane_store *s, taro_error *error) {
  const lane_layout *l = s->paging.layout;
  uint32_t *masks = memory_checked(calloc(l->rows, sizeof *masks));
  uint64_t first = l->rows;
  array_each (m, l->memories)
    if (!m->place.shared && !m->role.paged && !m->role.packed_in && !role_is_buffer(m->role))
      first = MIN(first, m->place.first);
  memset(masks + first, 0xff, (l->rows - first) * sizeof *masks);
  array_each (part, l->states)
    masks[part->row] = has_say(part->role) ? (uint32_t)low_mask(part->width) : 0;
  s->digest_masks = s->paging.keeper.keep(masks, l->rows * sizeof *masks, s->paging.keeper.context);
  free(masks);
  return s->digest_masks || error_set(error, TARO_MACHINE, "out of memory for comparing lanes");
}

bool lane_store_digest(backend_batch *batch, const uint32_t *lanes, uint32_t count,
                       uint64_t *digests, struct taro_task *task, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  if (!s->digest_masks && !keep_masks(s, error))
    return false;
  kernel_digest wanted = {s->digest_masks, s->paging.layout->rows, s->tile_lanes};
  for (uint32_t first = 0, staged; first < count; first += staged) {
    staged = MIN(count - first, sizeof s->stage->lanes / sizeof *s->stage->lanes);
    for (uint32_t i = 0; i < staged; i++) {
      uint32_t lane = lanes[first + i];
      char *pool = s->paging.pool_bytes ? stripes_of_pools(s, lane, 1, 0).stored : NULL;
      s->stage->lanes[i] = (kernel_lane){moves_rows(s, lane, 0).first, (page_pool *)pool};
    }
    if (!s->ops->digest(s, staged, wanted, task, error))
      return false;
    for (uint32_t i = 0; i < staged; i++)
      digests[first + i] = s->stage->sums[i] + paging_image_digest(&s->paging, lanes[first + i]);
  }
  return true;
}
