#include "sim/engine/shape.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "sim/stimulus/recording.h"

enum {
  MOST_WINDOW = 1 << 24,
  FIRST_WINDOW = 32,
  FIRST_DEVICE_WINDOW = 256,
  MOST_DEVICE_LANES = 1 << 20,
  CPU_FRAME_BYTES = 1 << 19,     /* a frame should stay in its worker's cache */
  DEVICE_RING_BYTES = 256 << 20, /* of stimulus and traces, over all batches */
  DEVICE_RECORD_BYTES = 8 << 20,
  DEVICE_QUEUES = 8, /* CUDA runs this many streams at once, by default */
  MOST_BATCHES = 64,
  PILOT_LANES = 1024,
  PILOT_WINDOW = 32,
  PILOT_WINDOWS = 4,
};

/* How long a window should be: long beside what it costs to start one and to read its report. */
#define CPU_WINDOW_SECONDS 0.01
#define DEVICE_WINDOW_SECONDS 0.05
#define OVERLAP_WINDOW_SECONDS 0.003

/* What the pilot measured. */
typedef struct {
  double host, transfer; /* seconds for a lane-cycle */
  double kernel;         /* seconds for a cycle, of a batch that does not fill the device */
} costs;

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static uint64_t divide_up(uint64_t a, uint64_t b) {
  assert(b > 0);
  return (a + b - 1) / b;
}

static uint32_t clamp(double value, double low, double high) {
  return (uint32_t)fmax(low, fmin(value, high));
}

static uint64_t option(const job *j, option_id id, uint64_t otherwise) {
  return j->waves && id == OPTION_BATCH ? otherwise : options_count(j->sim->options, id, otherwise);
}

/* Of stimulus and trace, for one lane in one cycle. */
static size_t cycle_bytes(const job *j) {
  const binding *b = &j->target->binding;
  return sizeof(uint32_t) *
         (window_stimulus_rows(j->sim->netlist, b) + (b->trace ? j->results->output_rows : 0));
}

static uint64_t longest_lane(const job *j) {
  uint64_t longest = 0;
  array_each (span, j->results->spans) {
    longest = span->limit > longest ? span->limit : longest;
  }
  return longest;
}

/* Without a main clock of ours, nothing says in which cycle a record was made. */
static bool needs_single_cycles(const job *j) {
  return j->sim->testbench.calls.reactive ||
         (j->sim->can_stop_lanes && j->target->binding.cycle != CYCLE_CLOCK &&
          j->target->backend->record_rows > 0);
}

static bool has_work_for_each_lane(const taro_sim *sim) {
  array_each (t, sim->tests) {
    if (!t->image)
      return true;
  }
  return sim->netlist->final != NULL;
}

/* A testbench, an observer and a stream of inputs see a batch's lanes in the same cycle. */
static bool wants_refill(const job *j) {
  if (j->replay || cycle_bytes(j) || j->sim->testbench.library || j->sim->observe ||
      (j->results->summary.lanes == 1 && !j->target->binding.marks))
    return false;
  bool unequal = simulation_can_end(j->sim);
  array_each (span, j->results->spans) {
    unequal |= span->limit != j->results->spans->limit || span->test->conditions;
  }
  return unequal;
}

/* Equal batches of at most `most` lanes, in whole rounds of `together`. */
static void split_lanes(job *j, uint64_t together, uint64_t most) {
  const backend *engine = j->target->backend;
  uint64_t lanes = j->results->summary.lanes;
  uint64_t fits = divide_up(engine->free_bytes / 4 * 3 + 1, engine->lane_bytes + 1);
  fits = least(fits, recording_most_lanes(j));
  together = least(together, fits);
  assert(together > 0 && engine->tile_lanes > 0);
  fits /= together;
  uint64_t tile = fits >= engine->tile_lanes ? engine->tile_lanes : 1;
  most = least(most, fits);
  most = most > tile ? most / tile * tile : tile;
  uint64_t count = divide_up(lanes, most * together) * together;
  uint64_t size = option(j, OPTION_BATCH, divide_up(divide_up(lanes, count), tile) * tile);
  j->shape.lanes = (uint32_t)least(size, lanes);
  j->shape.batches = (uint32_t)least(together, divide_up(lanes, j->shape.lanes));
}

static void shape_for_workers(job *j) {
  split_lanes(j, j->sim->facts.threads, j->target->backend->full_lanes);
  size_t bytes = cycle_bytes(j) * j->shape.lanes;
  j->shape.window =
      bytes ? clamp((double)CPU_FRAME_BYTES / (double)bytes, 16, 1 << 16) : MOST_WINDOW;
  j->shape.first_window = FIRST_WINDOW;
  j->shape.window_seconds = CPU_WINDOW_SECONDS;
  j->shape.ring = 2;
}

/* No cycle has been timed yet, and a large design in many lanes can take seconds for a few hundred.
 * A display's watchdog would end such a launch. */
static uint32_t first_on_device(const job *j, uint32_t most) {
  const backend *engine = j->target->backend;
  double rounds = ceil((double)j->shape.lanes * j->shape.batches / engine->full_lanes);
  return clamp(DEVICE_WINDOW_SECONDS / (engine->cycle_seconds * rounds), 1, most);
}

/* Batches that the user has made small must run side by side to fill the device. */
static uint64_t batches_to_fill(const job *j) {
  uint64_t full = j->target->backend->full_lanes;
  return least(divide_up(full, option(j, OPTION_BATCH, full)), MOST_BATCHES);
}

/* The lanes in flight fill the device twice over, so that it has work while some are exchanged.
 * More would only lengthen the end of the run, when places stay empty. */
static void split_for_refill(job *j) {
  uint64_t full = j->target->backend->full_lanes;
  uint64_t size = option(j, OPTION_BATCH, divide_up(full, 2));
  uint64_t lanes = least(j->results->summary.lanes, 2 * full);
  split_lanes(j, least(divide_up(lanes, size) + (size >= 2 * full), MOST_BATCHES), size);
}

static void shape_for_device(job *j) {
  const backend *engine = j->target->backend;
  uint64_t lanes = j->results->summary.lanes;
  split_lanes(j, 1, MOST_DEVICE_LANES);
  if (has_work_for_each_lane(j->sim))
    split_lanes(j, least(j->sim->facts.threads + 1, divide_up(lanes, PILOT_LANES)),
                engine->full_lanes);
  else if (j->shape.refills)
    split_for_refill(j);
  else if (j->shape.lanes < lanes) /* one runs while another is finished and loaded again */
    split_lanes(j, batches_to_fill(j) + 1, MOST_DEVICE_LANES);
  double ring_cycle_bytes = 2.0 * (double)cycle_bytes(j) * j->shape.lanes * j->shape.batches;
  j->shape.window =
      clamp(DEVICE_RING_BYTES / (ring_cycle_bytes + 1), 8, cycle_bytes(j) ? 1 << 14 : MOST_WINDOW);
  j->shape.first_window = first_on_device(j, FIRST_DEVICE_WINDOW);
  j->shape.window_seconds = DEVICE_WINDOW_SECONDS;
  j->shape.ring = 2;
}

static void choose_record_rows(job *j) {
  job_shape *shape = &j->shape;
  uint32_t fewest = j->target->backend->record_rows;
  double bytes =
      j->target->on_device ? (double)DEVICE_RECORD_BYTES / shape->batches : 2.0 * CPU_FRAME_BYTES;
  double most = j->waves ? 1 << 17 : 1 << 14;
  shape->record_rows = fewest ? fewest + clamp(bytes / 4 / shape->lanes, 16, most) : 0;
  /* A lane that text may end must pause at each mark, or it would cover more than it ran. */
  if (j->target->binding.marks && j->target->binding.cover)
    shape->record_rows = fewest;
}

static bool run_pilot(job *pilot, taro_error *error) {
  bool ok = job_start(pilot, error) && job_wait(pilot, error);
  job_end(pilot);
  return ok;
}

static bool measure(const job *j, costs *measured, taro_error *error) {
  lane_span *spans = NULL;
  lane_span first = j->results->spans[0];
  uint32_t cycles = needs_single_cycles(j) ? 1 : PILOT_WINDOW;
  job pilot = {.sim = j->sim, .target = j->target, .replay = true, .run = &(taro_run){0}};
  pilot.results = j->results;
  split_lanes(&pilot, 1, PILOT_LANES);
  uint32_t lanes = (uint32_t)least(least(pilot.shape.lanes, PILOT_LANES), first.count);
  arrput(spans, ((lane_span){.test = first.test,
                             .count = lanes,
                             .limit = least(first.limit, (uint64_t)PILOT_WINDOWS * cycles)}));
  for (uint32_t i = 0; i < lanes; i++)
    arrput(spans->seeds, span_seed(&first, i));
  pilot.shape = (job_shape){lanes, 1, 1, .window = cycles, .window_seconds = DEVICE_WINDOW_SECONDS};
  pilot.shape.first_window = first_on_device(&pilot, cycles);
  choose_record_rows(&pilot);
  pilot.results = results_create(spans, j->results->output_rows, false, error);
  bool ok = pilot.results && run_pilot(&pilot, error);
  if (ok) {
    const double *seconds = pilot.results->summary.phase_seconds;
    double lane_cycles = (double)pilot.results->summary.lane_cycles + 1;
    measured->host =
        (seconds[TARO_PHASE_STIMULUS] + seconds[TARO_PHASE_CHECKING] + seconds[TARO_PHASE_OUTPUT]) /
        lane_cycles;
    measured->transfer = seconds[TARO_PHASE_TRANSFER] / lane_cycles;
    measured->kernel = seconds[TARO_PHASE_KERNEL] / lane_cycles * lanes;
  }
  taro_results_destroy(pilot.results);
  return ok;
}

/* One batch's host work is serial, so it takes a batch for each worker that the host's share needs,
 * and as many again to be on the device meanwhile, unless they would then wait for its queues. */
static uint32_t split_for_overlap(job *j, const costs *c) {
  double full = j->target->backend->full_lanes;
  double lanes = fmin((double)j->results->summary.lanes, 2 * full);
  double device = fmax(c->kernel * fmax(1, lanes / full), c->transfer * lanes);
  uint32_t busy = clamp(ceil(2 * c->host * lanes / (device + 1e-12)), 1, j->sim->facts.threads);
  double rounds = fmax(1, floor(fmax(device, c->host * lanes / busy) / (c->kernel + 1e-12)));
  uint32_t together = clamp(2.0 * busy, 2, rounds * DEVICE_QUEUES);
  split_lanes(j, clamp(together, (double)batches_to_fill(j), MOST_BATCHES),
              (uint64_t)(2 * full / together));
  return busy;
}

static void shape_for_overlap(job *j, const costs *c) {
  job_shape *shape = &j->shape;
  uint32_t busy = split_for_overlap(j, c);
  double on_host = c->host * shape->lanes;
  double on_device = c->kernel + c->transfer * shape->lanes;
  double slowest = fmax(on_host, on_device) + 1e-12;
  /* Many batches hide each other's waits, and the memory is better spent on longer windows. With
   * few, a third frame absorbs jitter where neither side has time to spare. */
  bool is_even = fmin(on_host, on_device) > slowest / 2;
  shape->ring = shape->batches >= 8 * busy ? 1 : shape->batches <= busy && is_even ? 3 : 2;
  double ring_cycle_bytes = (double)cycle_bytes(j) * shape->lanes * shape->batches * shape->ring;
  double fewest_windows = fmax(8, 32.0 * busy / shape->batches);
  double cycles = fmin(OVERLAP_WINDOW_SECONDS / slowest, (double)longest_lane(j) / fewest_windows);
  shape->window = clamp(fmin(cycles, DEVICE_RING_BYTES / (ring_cycle_bytes + 1)), 8, 1 << 16);
  shape->first_window = shape->window;
  shape->window_seconds = DEVICE_WINDOW_SECONDS;
}

static bool apply_overrides(job *j, taro_error *error) {
  job_shape *shape = &j->shape;
  /* A window of one cycle makes any testbench reactive, unless the user also asks for a ring. */
  shape->ring =
      (uint32_t)option(j, OPTION_RING, option(j, OPTION_WINDOW, 0) == 1 ? 1 : shape->ring);
  if (option(j, OPTION_WINDOW, 0)) {
    shape->window = shape->first_window = (uint32_t)option(j, OPTION_WINDOW, 0);
    shape->window_seconds = 0;
  }
  bool reactive = j->sim->testbench.calls.reactive;
  if (needs_single_cycles(j) &&
      (option(j, OPTION_WINDOW, 1) > 1 || (reactive && option(j, OPTION_RING, 1) > 1)))
    return error_set(error, TARO_BAD_INPUT, "%s",
                     reactive ? "a reactive testbench needs --window 1 and --ring 1"
                              : "a testbench needs --window 1 where no clock counts the cycles");
  shape->window = needs_single_cycles(j) ? 1 : (uint32_t)least(shape->window, longest_lane(j));
  shape->first_window = (uint32_t)least(shape->first_window, shape->window);
  shape->ring = reactive || shape->refills ? 1 : shape->ring;
  return true;
}

/* Linux would grant the memory, and end the process once it is used. */
static bool check_overrides_fit(const job *j, taro_error *error) {
  const backend *engine = j->target->backend;
  const job_shape *s = &j->shape;
  double frames = (double)cycle_bytes(j) * s->window * (j->target->on_device ? 1 : s->ring);
  double bytes = ((double)engine->lane_bytes + frames) * s->lanes * s->batches;
  if (bytes <= (double)engine->free_bytes ||
      !(option(j, OPTION_BATCH, 0) || option(j, OPTION_WINDOW, 0) || option(j, OPTION_RING, 0)))
    return true;
  return error_set(
      error, TARO_MACHINE,
      "the batches need %.0f MiB, but the %s has %zu MiB free: lower --batch, --window "
      "or --ring, or leave them out",
      bytes / 0x1p20, j->target->on_device ? "GPU" : "machine", engine->free_bytes >> 20);
}

bool shape_choose(job *j, taro_error *error) {
  const backend *engine = j->target->backend;
  if (engine->lane_bytes > engine->free_bytes)
    return error_set(error, TARO_MACHINE, "one lane needs %zu MiB, but the %s has %zu MiB free",
                     engine->lane_bytes >> 20, j->target->on_device ? "GPU" : "machine",
                     engine->free_bytes >> 20);
  costs measured = {0};
  j->shape.refills = wants_refill(j);
  if (!j->target->on_device)
    shape_for_workers(j);
  else if (!j->sim->testbench.library && !j->sim->observe)
    shape_for_device(j);
  else if (measure(j, &measured, error))
    shape_for_overlap(j, &measured);
  else
    return false;
  choose_record_rows(j);
  return apply_overrides(j, error) && check_overrides_fit(j, error);
}

bool shape_choose_steered(job *j, taro_error *error) {
  const backend *engine = j->target->backend;
  uint64_t lanes = j->results->summary.lanes;
  if (lanes > engine->free_bytes / engine->lane_bytes)
    return error_set(error, TARO_MACHINE,
                     "a batch holds all of its lanes at once: %" PRIu64
                     " of %zu bytes each do not fit the %zu MiB that the %s has free",
                     lanes, engine->lane_bytes, engine->free_bytes >> 20,
                     j->target->on_device ? "GPU" : "machine");
  if (lanes > 1 && engine->form && engine->tile_lanes == 1)
    return error_set(error, TARO_BAD_INPUT,
                     "the simulation was compiled for one lane: raise the option \"lanes\"");
  uint64_t share = divide_up(lanes, j->target->on_device ? 1 : j->sim->facts.threads);
  uint64_t size = least(divide_up(share, engine->tile_lanes) * engine->tile_lanes, lanes);
  j->shape = (job_shape){.lanes = (uint32_t)size,
                         .batches = (uint32_t)divide_up(lanes, size),
                         .ring = 1,
                         .steered = true,
                         .window = MOST_WINDOW,
                         .window_seconds = DEVICE_WINDOW_SECONDS};
  j->shape.first_window =
      j->target->on_device ? first_on_device(j, FIRST_DEVICE_WINDOW) : FIRST_DEVICE_WINDOW;
  choose_record_rows(j);
  return true;
}

/* The workers' longest phase, unless they had time to spare and batches spent more on the device.
 */
taro_phase shape_find_bound(const job *j) {
  const taro_summary *summary = &j->results->summary;
  const double *seconds = summary->phase_seconds;
  if (summary->wave_seconds > summary->simulate_seconds / 4)
    return TARO_PHASE_OUTPUT;
  taro_phase longest = TARO_PHASE_SETUP;
  double host = 0;
  for (taro_phase phase = 0; phase < TARO_PHASE_COUNT; phase++) {
    if (j->target->on_device && (phase == TARO_PHASE_KERNEL || phase == TARO_PHASE_TRANSFER))
      continue;
    host += seconds[phase] / (double)least(j->sim->facts.threads, j->shape.batches);
    longest = seconds[phase] > seconds[longest] ? phase : longest;
  }
  if (host >= fmin(j->device_seconds, 0.75 * summary->simulate_seconds))
    return longest;
  return seconds[TARO_PHASE_TRANSFER] > seconds[TARO_PHASE_KERNEL] ? TARO_PHASE_TRANSFER
                                                                   : TARO_PHASE_KERNEL;
}
