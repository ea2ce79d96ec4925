/* The final blocks of some lanes. */
#include <sys/param.h>

#include "sim/backend/final_blocks.h"
#include "sim/engine/procedures/call.h"

/* Of the lanes that are in their final blocks together. The first few show what a lane needs. */
enum { FIRST_LANES = 8, MOST_LANES = 512, MOST_BYTES = 8 << 20 };

uint32_t procedures_finish_at_once(const workbench *w) {
  return w->final_bytes ? MAX(1, MIN(MOST_LANES, MOST_BYTES / w->final_bytes)) : FIRST_LANES;
}

static bool knows_last_value(const binding *b, uint32_t input) {
  drive_kind kind = b->drives[input].kind;
  return kind != DRIVE_STREAM && !b->drives[input].settable &&
         (b->cycle != CYCLE_SIGNAL || (kind != DRIVE_RANDOM && kind != DRIVE_RESET));
}

static bool check_inputs(const bound_design *bound, const bool *read_inputs, taro_error *error) {
  const netlist *n = bound->netlist;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (read_inputs[i] && !knows_last_value(&bound->binding, i))
      return error_set(
          error, TARO_BAD_INPUT,
          "a final block reads the input %s, which is not supported where a "
          "testbench, a recording or a caller drives it, or an internal clock paces it",
          n->inputs[i].name);
  return true;
}

/* A final block that samples a covergroup counts in the overlay, after the counts were fetched. */
static void take_counts(const cover_plan *plan, const image *overlay, uint32_t *counts) {
  array_each (t, counts ? plan->tables : NULL)
    for (uint32_t i = 0; t->is_set_in_final && i < t->size; i++)
      if (image_holds(overlay, t->memory, i))
        counts[t->first + i] = *image_peek(overlay, t->memory, i);
}

/* About what an overlay takes before it holds a word. */
static size_t empty_bytes(const netlist *n) {
  return 1024 + 12 * arrlenu(n->states) + 16 * arrlenu(n->memories);
}

uint32_t procedures_finish(workbench *w, const backend *b, backend_batch *storage,
                           const ending_lane *lanes, uint32_t count, struct taro_task *task,
                           taro_error *error) {
  const bound_design *bound = w->prepared->bound;
  call *calls = arena_new(&w->arena, call, count);
  final_run *runs = arena_new(&w->arena, final_run, count);
  for (uint32_t i = 0; i < count; i++)
    runs[i] = (final_run){lanes[i].lane, .procedure.image = call_overlay(w, i)};
  bool has_begun = final_blocks_begin(b, storage, runs, count, task, error);
  for (uint32_t i = 0; has_begun && i < count; i++) {
    calls[i] = (call){w, &lanes[i].context, lanes[i].transcript, .tick = runs[i].tick};
    call_begin(&calls[i], &w->arena);
    calls[i].host.take_read = NULL;
    runs[i].procedure.host = &calls[i].host;
    runs[i].procedure.outcome.read_inputs =
        arena_new(&w->arena, bool, array_count(bound->netlist->inputs));
  }
  uint32_t good =
      has_begun ? final_blocks_run(b, storage, w->machine, runs, count, task, error) : 0;
  size_t fetched = 0;
  for (uint32_t i = 0; has_begun && i < count; i++) {
    bool ok = i < good && loading_check_missing(&calls[i].loading, error);
    call_end(&calls[i], ok || i > good, error);
    if (i < good && !(ok && check_inputs(bound, runs[i].procedure.outcome.read_inputs, error)))
      good = i;
    take_counts(bound->binding.cover, runs[i].procedure.image, lanes[i].transcript->counts);
    fetched = MAX(fetched, runs[i].fetched);
    image_restart(runs[i].procedure.image, (image_base){0}, 0);
  }
  w->final_bytes = empty_bytes(bound->netlist) + fetched;
  arena_free(&w->arena);
  return good;
}
