/* Brings new lanes into a batch. */
#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/engine/loop.h"

static void depart(batch *b, lane_start *start, const shared_setup *shared) {
  lane_departure *departure = &b->departures[start->lane];
  b->run->source->depart(b->run->source, &b->orders[start->lane], departure);
  start->parameter = &departure->parameter;
  if (!departure->copy)
    return;
  start->copy = departure->copy;
  start->shared = procedures_base(shared);
  start->base.values = NULL;
  start->changes = NULL;
}

static void place_lane(batch *b, uint32_t lane, const lane_order *order) {
  b->orders[lane] = *order;
  b->is_closed[lane] = false;
  if (b->importers)
    b->importers[lane] = NULL;
  const shared_setup *shared = procedures_shared(b->run->prepared, order->test);
  b->starts[b->start_count++] =
      (lane_start){lane,
                   order->seed,
                   order->limit,
                   .base.values = shared->image,
                   .base_lasts = true,
                   .changes = shared->changes.extents ? &shared->changes : NULL};
  if (b->departures)
    depart(b, &b->starts[b->start_count - 1], shared);
}

static void start_together(batch *b) {
  b->count = b->start_count;
  b->cycles_fed = b->limit = 0;
  for (uint32_t lane = 0; lane < b->count; lane++)
    b->limit = b->orders[lane].limit > b->limit ? b->orders[lane].limit : b->limit;
  if (b->run->shape.refills)
    b->limit = UINT64_MAX;
  if (b->run->prepared->bound->has_stamps)
    memset(b->hashes_before, 0, sizeof *b->hashes_before * 2 * b->stride);
}

static void take_vacant(batch *b) {
  lane_run *run = b->run;
  const lane_source *source = run->source;
  bool takes_all = !b->has_begun || !run->shape.refills;
  uint32_t room = !takes_all ? b->vacant_count : batch_any_running(b) ? 0 : b->stride;
  b->history.halts += b->vacant_count;
  b->vacant_count = 0;
  for (b->start_count = 0; b->start_count < room && !run_is_cut(run->cut); b->has_begun = true) {
    uint32_t wanted = room - b->start_count;
    uint64_t first =
        b->has_begun ? atomic_fetch_add_explicit(&run->next_position, wanted, memory_order_relaxed)
                     : (uint64_t)b->index * b->stride;
    if (first >= source->count)
      break;
    lane_order order;
    for (uint64_t at = first; at < first + wanted && at < source->count; at++)
      if (source->order(source, at, &order))
        place_lane(b, takes_all ? b->start_count : b->vacant[b->start_count], &order);
  }
  if (takes_all && b->start_count)
    start_together(b);
}

/* Place i is in group i % STAGGERED_GROUPS, so no two lanes of a warp start together. */
enum { STAGGERED_GROUPS = 32 };

static void hold_places(batch *b) {
  uint64_t left = b->run->source->count - (uint64_t)b->index * b->stride;
  b->count = left < b->stride ? (uint32_t)left : b->stride;
  memset(b->is_closed, true, b->count * sizeof *b->is_closed);
  b->limit = UINT64_MAX;
  b->waiting_groups = STAGGERED_GROUPS;
  b->has_begun = true;
}

static void take_group(batch *b) {
  const lane_source *source = b->run->source;
  lane_order order;
  for (uint32_t lane = STAGGERED_GROUPS - b->waiting_groups; lane < b->count;
       lane += STAGGERED_GROUPS)
    if (source->order(source, (uint64_t)b->index * b->stride + lane, &order))
      place_lane(b, lane, &order);
  b->waiting_groups--;
  b->next_group = b->cycles_fed + b->run->stagger;
}

void lanes_take(batch *b) {
  if (!b->has_begun && b->run->stagger && b->run->shape.refills)
    hold_places(b);
  take_vacant(b);
  while (b->waiting_groups && !run_is_cut(b->run->cut) &&
         (b->cycles_fed >= b->next_group || (!b->start_count && !batch_any_running(b))))
    take_group(b);
}

static bool set_up(frame *f, const window *first, uint32_t share, lane_start *start) {
  batch *b = f->batch;
  uint32_t lane = start->lane;
  const test *of = b->orders[lane].test;
  transcript *t = &b->transcripts[lane];
  t->rules = &of->rules;
  each_with (sink, b->sinks, take_start)
    sink->take_start(sink, f, lane);
  if (start->copy) {
    transcript_continue(t, b->departures[lane].transcript);
    return true;
  }
  if (start->base.values) {
    const transcript *shared = &procedures_shared(b->run->prepared, of)->transcript;
    if (transcript_is_blank(shared))
      return true;
    transcript_continue(t, shared);
    return batch_pass_text(f, lane, shared->text, arrlenu(shared->text));
  }
  lane_context context = batch_lane_context(b, lane);
  context.stimulus = first->stimulus ? first->stimulus + lane : NULL;
  bool ok = procedures_start(batch_bench(b, share), &context, t, start, &f->error) &&
            batch_pass_text(f, lane, t->text, arrlenu(t->text));
  arrfree(t->text);
  return ok;
}

/* Goes on until its lanes hold so much memory that they should be loaded. */
static bool set_up_share(frame *f, uint32_t index, void *context) {
  batch *b = f->batch;
  setup_share *share = &b->setup_shares[index];
  while (share->next < share->end && !(share->bench && procedures_has_many_starts(share->bench)))
    if (!set_up(f, context, index, &b->starts[share->next++]))
      return false;
  return true;
}

static bool load_share(frame *f, setup_share *share) {
  batch *b = f->batch;
  uint32_t count = share->next - share->loaded;
  if (count && !b->run->target->backend->ops->load(b->storage, b->starts + share->loaded, count,
                                                   f->task, &f->error))
    return false;
  if (share->bench)
    procedures_release_starts(share->bench);
  share->loaded = share->next;
  return true;
}

/* Where the batches are fewer than the workers, the crew helps with the set-up of many lanes. */
static uint32_t cut_shares(batch *b) {
  uint32_t helpers = MIN((crew_size(b->run) - 1) / b->run->shape.batches + 1, MOST_SETUP_SHARES);
  uint32_t groups = (b->start_count + GROUP_LANES - 1) / GROUP_LANES;
  uint32_t count = MIN(helpers, groups);
  count = count > 1 && !procedures_run_for_each_lane(b->run->prepared) ? 1 : count;
  for (uint32_t i = 0; i < count; i++) {
    setup_share *share = &b->setup_shares[i];
    share->loaded = share->next = groups * i / count * GROUP_LANES;
    share->end = MIN(groups * (i + 1) / count * GROUP_LANES, b->start_count);
  }
  return count;
}

bool lanes_load(frame *f) {
  batch *b = f->batch;
  double began = clock_seconds();
  uint32_t count = cut_shares(b);
  for (bool is_left = count > 0; is_left;) {
    b->setup_job.work = set_up_share;
    b->setup_job.context = &f->window;
    b->setup_job.shares = count;
    crew_post(f, &b->setup_job);
    if (!crew_finish(f, &b->setup_job))
      return false;
    is_left = false;
    for (setup_share *share = b->setup_shares; share < b->setup_shares + count; share++) {
      if (!load_share(f, share))
        return false;
      is_left |= share->next < share->end;
    }
  }
  if (count)
    batch_charge(f, TARO_PHASE_SETUP, began);
  return true;
}

void lanes_free(batch *b) {
  crew_free_job(&b->setup_job);
}
