#include "sim/engine/procedures/time_zero.h"

#include "sim/interp/interpreter.h"
#include "sim/netlist/host/calls.h"

/* Delta cycles times nodes. */
enum { MOST_WORK = 1 << 27, FEWEST_DELTA_CYCLES = 256 };

image *time_zero_run(const netlist *n, const image *start, uint64_t seed,
                     const uint32_t *const *inputs) {
  arena scratch = {0};
  netlist brief = *n;
  uint32_t most = MOST_WORK / (array_count(n->nodes) ?: 1) + FEWEST_DELTA_CYCLES;
  brief.settle_limit = most < n->settle_limit ? most : n->settle_limit;
  drive *drives = arena_new(&scratch, drive, array_count(n->inputs));
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    drives[i] = (drive){DRIVE_CONSTANT, .value = inputs[i]};
  binding held = {drives, .cycle = CYCLE_POINT};
  uint32_t rows = interpreter_record_rows(&brief, &held);
  interpreter *in = memory_checked(interpreter_create(&brief, &held, 1, rows));
  window w = {.cycles = 1,
              .report = arena_new(&scratch, uint32_t, window_report_rows(&brief, &held)),
              .records = arena_new(&scratch, uint32_t, rows),
              .reply_rows = 1,
              .replies = &(uint32_t){REPLY_ENDED}};
  interpreter_load(in, 0, seed, 1, start);
  for (; !w.report[REPORT_ENDED]; w.resume = true)
    interpreter_evaluate(in, &w);
  image *end = image_create(n);
  image_assign(end, interpreter_read(in, 0, &(uint64_t){0}));
  interpreter_destroy(in);
  arena_free(&scratch);
  return end;
}
