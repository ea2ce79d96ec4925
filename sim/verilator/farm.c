#include "sim/verilator/farm.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "sim/base/clock.h"

/* One of the farm's cores, with the thread that starts its processes. */
typedef struct {
  const farm *farm;
  uint32_t index, count;
  double deadline;
  pthread_t thread;
  farm_outcome outcome;
  double seconds;
  bool ok;
  taro_error error;
} slot;

/* Steps of the golden ratio spread any number of turns evenly over the list. */
static const farm_lane *sample(const farm *f, uint64_t turn) {
  return &f->lanes[(size_t)(fmod(0.6180339887498949 * (double)turn, 1) *
                            (double)arrlenu(f->lanes))];
}

/* The time is that of the process, and not of writing its commands. */
static bool run_lane(slot *s, uint64_t turn) {
  const farm_lane *lane = sample(s->farm, turn);
  runner r;
  answer done = {0};
  bool ok = runner_begin_test(&r, s->farm->source, lane->test, &s->error);
  if (ok)
    runner_add_job(&r, lane->seed, lane->limit,
                   arena_printf(&r.arena, "%s/%" PRIu64, s->farm->folder, turn));
  double start = clock_seconds();
  ok = ok && runner_start(&r, &s->error) && runner_read(&r, &done, &s->error);
  if (ok)
    runner_await(&r);
  s->seconds += clock_seconds() - start;
  runner_end(&r);
  s->outcome.lanes++;
  s->outcome.cycles += done.cycles;
  s->outcome.peak_bytes = done.peak_bytes;
  return ok;
}

static void *run_slot(void *argument) {
  slot *s = argument;
  do
    s->ok = run_lane(s, s->index + s->outcome.lanes * s->count);
  while (s->ok && clock_seconds() < s->deadline);
  return NULL;
}

/* The rates of the cores are added, so one that ends early does not count as idle. */
bool farm_run(const farm *f, uint32_t processes, farm_outcome *outcome, taro_error *error) {
  arena a = {0};
  slot *slots = arena_new(&a, slot, processes);
  double deadline = clock_seconds() + f->seconds;
  uint32_t started = 0;
  int failure = 0;
  for (; !failure && started < processes; started += !failure) {
    slots[started] = (slot){f, started, processes, .deadline = deadline};
    failure = pthread_create(&slots[started].thread, NULL, run_slot, &slots[started]);
  }
  bool ok = !failure || error_from_errno(error, failure, "start", "a thread for each core");
  *outcome = (farm_outcome){0};
  for (slot *s = slots; s < slots + started; s++) {
    pthread_join(s->thread, NULL);
    if (ok && !s->ok)
      *error = s->error;
    ok &= s->ok;
    outcome->rate += (double)s->outcome.cycles / s->seconds;
    outcome->lanes += s->outcome.lanes;
    outcome->cycles += s->outcome.cycles;
    outcome->peak_bytes = s->outcome.peak_bytes;
  }
  arena_free(&a);
  return ok && (outcome->cycles || error_set(error, TARO_BAD_INPUT,
                                             "Verilator's lanes ended before their first cycle"));
}
