#include "sim/verilator/farm.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/verilator/witness/job.h"

/* One of the farm's cores, with the thread that starts its processes. */
typedef struct {
  const farm *farm;
  uint32_t index, count;
  double deadline;
  pthread_t thread;
  farm_outcome outcome;
  double seconds, solver_seconds;
  bool ok;
  taro_error error;
} slot;

/* Steps of the golden ratio spread any number of turns evenly over the list. */
static const farm_lane *sample(const farm *f, uint64_t turn) {
  return &f->lanes[(size_t)(fmod(0.6180339887498949 * (double)turn, 1) *
                            (double)arrlenu(f->lanes))];
}

/* Each adds the time of the process, and not that of writing its commands. */
static bool run_harness(slot *s, const farm_lane *lane, uint64_t turn, answer *done) {
  arena a = {0};
  const runner_source *source = s->farm->source;
  harness_job job = {lane->test, lane->seed,
                     arena_printf(&a, "%s/%" PRIu64, file_resolve(&a, s->farm->folder), turn),
                     .asked = {.last_cycle = lane->limit}};
  bool ok = job_prepare(&a, source, &job, &s->error);
  double start = clock_seconds();
  ok = ok && job_start(&a, source, &job, &s->error);
  int status = ok ? process_wait(&job.process, &a).status : 0;
  s->seconds += clock_seconds() - start;
  const taro_witness *end = ok ? job_read_witness(&a, job.stem, &s->error) : NULL;
  *done = (answer){.cycles = lane->cycles, .peak_bytes = end ? end->peak_bytes : 0};
  ok =
      end && (end->ending == TARO_WITNESS_STOPPED || lane->test->conditions ||
              (!lane->limit && !status == lane->has_passed) ||
              error_set(&s->error, TARO_BAD_INPUT,
                        "with the seed %" PRIu64 ", Verilator's harness has exited with status %d, "
                        "unlike ours: see `compare`",
                        lane->seed, status));
  arena_free(&a);
  return ok;
}

static bool run_model(slot *s, const farm_lane *lane, uint64_t turn, answer *done) {
  runner r;
  bool ok = runner_begin_test(&r, s->farm->source, lane->test, &s->error);
  if (ok)
    runner_add_job(&r, lane->seed, lane->limit,
                   arena_printf(&r.arena, "%s/%" PRIu64, s->farm->folder, turn));
  double start = clock_seconds();
  ok = ok && runner_start(&r, &s->error) && runner_read(&r, done, &s->error);
  if (ok)
    runner_await(&r);
  s->seconds += clock_seconds() - start;
  runner_end(&r);
  return ok;
}

static bool run_lane(slot *s, uint64_t turn) {
  answer done = {0};
  bool ok = (design_has_harness(s->farm->source->recipe.design) ? run_harness : run_model)(
      s, sample(s->farm, turn), turn, &done);
  s->solver_seconds += done.solver_seconds;
  s->outcome.lanes++;
  s->outcome.cycles += done.cycles;
  s->outcome.our_cycles += sample(s->farm, turn)->cycles;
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
    outcome->rate_without_solver += (double)s->outcome.cycles / (s->seconds - s->solver_seconds);
    outcome->lanes += s->outcome.lanes;
    outcome->cycles += s->outcome.cycles;
    outcome->our_cycles += s->outcome.our_cycles;
    outcome->peak_bytes = s->outcome.peak_bytes;
  }
  arena_free(&a);
  return ok && (outcome->cycles || error_set(error, TARO_BAD_INPUT,
                                             "Verilator's lanes ended before their first cycle"));
}
