#include "sim/engine/shape.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "sim/engine/calls.h"

enum {
  MOST_WINDOW = 1 << 24,
  FIRST_WINDOW = 32,
  FIRST_DEVICE_WINDOW = 256,
  MOST_DEVICE_LANES = 1 << 20,
  CPU_FRAME_BYTES = 1 << 19,     /* a frame should stay in its worker's cache */
  DEVICE_RING_BYTES = 256 << 20, /* of stimulus and traces, over all batches */
  DEVICE_RECORD_BYTES = 8 << 20, /* over all batches, until lanes print much */
  MOST_DEVICE_RECORD_BYTES = 256 << 20,
  MOST_CPU_RECORD_BYTES = 8 << 20, /* for each batch */
  DEVICE_QUEUES = 8,               /* CUDA runs this many streams at once, by default */
  MOST_BATCHES = 64,
  OVERLAPPED_FILLS = 4, /* so many times the lanes that fill the device are worth several batches */
  PILOT_LANES = 1024,
  PILOT_WINDOW = 32,
  PILOT_WINDOWS = 4,
};

/* How long a window should be: long beside what it costs to start one and to read its report. */
#define CPU_WINDOW_SECONDS 0.01
#define DEVICE_WINDOW_SECONDS 0.05
#define OVERLAP_WINDOW_SECONDS 0.003

typedef struct {
  lane_run *run;
  run_shape *shape;
  shape_request request;
  const bound_design *bound;
  const binding *binding;
  const backend *back_end;
  bool on_device;
  uint64_t lanes;
  unsigned workers;
  window_client clients; /* what any of them needs */
  uint64_t code_lanes;   /* the most that can have C code of their own at once */
} shaper;

/* What the pilot measured. */
typedef struct {
  double host, transfer; /* seconds for a lane-cycle */
  double kernel;         /* seconds for a cycle, of a batch that does not fill the device */
} costs;

static uint64_t divide_up(uint64_t a, uint64_t b) {
  assert(b > 0);
  return (a + b - 1) / b;
}

static uint32_t clamp(double value, double low, double high) {
  return (uint32_t)fmax(low, fmin(value, high));
}

static shaper begin(lane_run *run, shape_request request) {
  shaper s = {run,
              &run->shape,
              request,
              run->prepared->bound,
              run->target->binding,
              run->target->backend,
              run->target->on_device,
              run->source->count,
              taro_scheduler_workers(run->scheduler),
              .code_lanes = UINT64_MAX};
  if (procedures_run_for_each_lane(run->prepared))
    s.code_lanes = run->prepared->server->most_lanes ?: UINT64_MAX;
  s.clients.most_lanes = s.code_lanes;
  array_each (client, run->clients) {
    s.clients.needs_abreast |= (*client)->needs_abreast;
    s.clients.is_reactive |= (*client)->is_reactive;
    s.clients.runs_user_code |= (*client)->runs_user_code;
    s.clients.most_lanes = MIN(s.clients.most_lanes, (*client)->most_lanes ?: UINT64_MAX);
  }
  return s;
}

/* Of stimulus and trace, for one lane in one cycle. */
static size_t cycle_bytes(const shaper *s) {
  const netlist *n = s->bound->netlist;
  return sizeof(uint32_t) *
         (window_stimulus_rows(n, s->binding) + (s->binding->trace ? window_output_rows(n) : 0));
}

/* Without a main clock of ours, a record's tick does not say in which cycle it was made. And a
 * request cannot be held until a client has seen the window. */
static bool needs_single_cycles(const shaper *s) {
  return s->clients.is_reactive || (s->bound->has_stamps && s->bound->host.waits) ||
         (s->bound->has_stamps && s->binding->cycle != CYCLE_CLOCK && s->back_end->record_rows > 0);
}

static bool has_work_for_each_lane(const shaper *s) {
  return procedures_run_for_each_lane(s->run->prepared) || s->bound->netlist->final;
}

/* Refilling pays where lanes may end at different times. Probes make so many records that it pays
 * more to read them while the next window runs, which takes a ring. */
static bool wants_refill(const shaper *s) {
  const lane_source *source = s->run->source;
  array_each (sink, s->run->sinks)
    if ((*sink)->review) /* so that no window runs meanwhile */
      return true;
  if (s->clients.needs_abreast || s->binding->probe_count || (s->lanes == 1 && !s->binding->marks))
    return false;
  return bound_can_end(s->bound) || source->shortest != source->longest || s->binding->stop ||
         s->run->stagger || s->binding->marks;
}

static uint64_t count_fitting_lanes(const backend *back_end) {
  return divide_up(back_end->free_bytes / 4 * 3 + 1, back_end->lane_bytes + 1);
}

/* Equal batches of at most `most` lanes, in whole rounds of `together`. */
static void split_lanes(shaper *s, uint64_t together, uint64_t most) {
  const backend *back_end = s->back_end;
  uint64_t lanes = s->lanes;
  uint64_t fits = MIN(count_fitting_lanes(back_end), s->clients.most_lanes);
  together = MIN(together, fits);
  assert(together > 0 && back_end->tile_lanes > 0);
  fits /= together;
  uint64_t tile = fits >= back_end->tile_lanes ? back_end->tile_lanes : 1;
  most = MIN(most, fits);
  most = most > tile ? most / tile * tile : tile;
  uint64_t count = divide_up(lanes, most * together) * together;
  uint64_t size = s->request.batch ?: divide_up(divide_up(lanes, count), tile) * tile;
  s->shape->lanes = (uint32_t)MIN(size, lanes);
  together = MIN(together, s->code_lanes / s->shape->lanes ?: 1);
  s->shape->batches = (uint32_t)MIN(together, divide_up(lanes, s->shape->lanes));
}

static void shape_for_workers(shaper *s) {
  split_lanes(s, s->workers, s->back_end->full_lanes);
  size_t bytes = cycle_bytes(s) * s->shape->lanes;
  s->shape->window =
      bytes ? clamp((double)CPU_FRAME_BYTES / (double)bytes, 16, 1 << 16) : MOST_WINDOW;
  s->shape->first_window = FIRST_WINDOW;
  s->shape->window_seconds = CPU_WINDOW_SECONDS;
  s->shape->ring = 2;
}

/* No cycle has been timed yet, and a large design in many lanes can take seconds for a few hundred.
 * A display's watchdog would end such a launch. */
static uint32_t first_on_device(const shaper *s, uint32_t most) {
  const backend *back_end = s->back_end;
  double rounds = ceil((double)s->shape->lanes * s->shape->batches / back_end->full_lanes);
  return clamp(DEVICE_WINDOW_SECONDS / (back_end->cycle_seconds * rounds), 1, most);
}

/* Batches that the user has made small must run side by side to fill the device. */
static uint64_t batches_to_fill(const shaper *s) {
  uint64_t full = s->back_end->full_lanes, size = s->request.batch ?: full;
  uint64_t fit = count_fitting_lanes(s->back_end) / size;
  return MIN(MIN(divide_up(full, size), fit ?: 1), MOST_BATCHES);
}

/* The lanes in flight fill the device twice over, so that it has work while some are exchanged.
 * More would only lengthen the end of the run, when places stay empty. */
static void split_for_refill(shaper *s) {
  uint64_t full = s->back_end->full_lanes;
  uint64_t size = s->request.batch ?: divide_up(full, 2);
  uint64_t lanes = MIN(s->lanes, 2 * full);
  split_lanes(s, MIN(divide_up(lanes, size) + (size >= 2 * full), MOST_BATCHES), size);
}

static void shape_for_device(shaper *s) {
  const backend *back_end = s->back_end;
  uint64_t lanes = s->lanes;
  split_lanes(s, 1, MOST_DEVICE_LANES);
  uint64_t for_workers = MIN(MIN(s->workers + 1, DEVICE_QUEUES), divide_up(lanes, PILOT_LANES));
  if (has_work_for_each_lane(s))
    split_lanes(s, MAX(for_workers, batches_to_fill(s)), back_end->full_lanes);
  else if (s->shape->refills)
    split_for_refill(s);
  else if (s->shape->lanes < lanes || lanes >= OVERLAPPED_FILLS * (uint64_t)back_end->full_lanes)
    /* Some run while another is finished and loaded again. */
    split_lanes(s, batches_to_fill(s) + 2, back_end->full_lanes);
  double ring_cycle_bytes = 2.0 * (double)cycle_bytes(s) * s->shape->lanes * s->shape->batches;
  s->shape->window =
      clamp(DEVICE_RING_BYTES / (ring_cycle_bytes + 1), 8, cycle_bytes(s) ? 1 << 14 : MOST_WINDOW);
  s->shape->first_window = first_on_device(s, FIRST_DEVICE_WINDOW);
  s->shape->window_seconds = DEVICE_WINDOW_SECONDS;
  s->shape->ring = 2;
}

static void choose_record_rows(shaper *s) {
  run_shape *shape = s->shape;
  uint32_t fewest = s->back_end->record_rows;
  double bytes =
      s->on_device ? (double)DEVICE_RECORD_BYTES / shape->batches : 2.0 * CPU_FRAME_BYTES;
  double most = s->binding->probe_count ? 1 << 17 : 1 << 14;
  shape->record_rows = fewest ? fewest + clamp(bytes / 4 / shape->lanes, 16, most) : 0;
  double grown =
      s->on_device
          ? fmin(MOST_DEVICE_RECORD_BYTES, (double)s->back_end->free_bytes / 16) / shape->batches
          : MOST_CPU_RECORD_BYTES;
  shape->most_record_rows = shape->record_rows;
  if (fewest && s->back_end->form) /* the interpreter is too slow for a pause to matter */
    shape->most_record_rows =
        MAX(shape->record_rows, fewest + clamp(grown / 4 / shape->lanes, 0, 1 << 16));
  /* A lane that text may end must pause at each mark, or it would cover more than it ran. */
  if (s->binding->marks && s->binding->cover)
    shape->record_rows = shape->most_record_rows = fewest;
}

typedef struct {
  lane_source source;
  lane_order orders[PILOT_LANES];
} pilot_source;

static bool order_pilot_lane(const lane_source *source, uint64_t position, lane_order *order) {
  *order = ((const pilot_source *)source)->orders[position];
  return true;
}

/* Runs the first lanes for a few windows, with the run's clients and none of its sinks. */
static bool measure(const shaper *s, costs *measured, taro_error *error) {
  const lane_run *run = s->run;
  uint32_t cycles = needs_single_cycles(s) ? 1 : PILOT_WINDOW;
  pilot_source few = {.source.order = order_pilot_lane};
  lane_run pilot = {run->prepared, run->target, &few.source, run->scheduler, .is_repeat = true};
  shaper trial = *s;
  trial.shape = &pilot.shape;
  split_lanes(&trial, 1, PILOT_LANES);
  uint32_t lanes = 0;
  for (uint64_t at = 0; at < s->lanes && lanes < MIN(pilot.shape.lanes, PILOT_LANES); at++)
    lanes += run->source->order(run->source, at, &few.orders[lanes]);
  for (uint32_t i = 0; i < lanes; i++)
    few.orders[i].limit = MIN(few.orders[i].limit, (uint64_t)PILOT_WINDOWS * cycles);
  few.source.count = lanes;
  pilot.shape = (run_shape){lanes, 1, 1, .window = cycles, .window_seconds = DEVICE_WINDOW_SECONDS};
  pilot.shape.first_window = first_on_device(&trial, cycles);
  choose_record_rows(&trial);
  array_each (client, run->clients)
    lane_run_add_client(&pilot, *client);
  bool ok = engine_start(&pilot, error) && engine_wait(&pilot, error);
  engine_end(&pilot);
  const double *seconds = pilot.totals.phase_seconds;
  double lane_cycles = (double)pilot.totals.lane_cycles + 1;
  measured->host =
      (seconds[TARO_PHASE_STIMULUS] + seconds[TARO_PHASE_CHECKING] + seconds[TARO_PHASE_OUTPUT]) /
      lane_cycles;
  measured->transfer = seconds[TARO_PHASE_TRANSFER] / lane_cycles;
  measured->kernel = seconds[TARO_PHASE_KERNEL] / lane_cycles * lanes;
  return ok;
}

/* One batch's host work is serial, so it takes a batch for each worker that the host's share needs,
 * and as many again to be on the device meanwhile, unless they would then wait for its queues. */
static uint32_t split_for_overlap(shaper *s, const costs *c) {
  double full = s->back_end->full_lanes;
  double lanes = fmin((double)s->lanes, 2 * full);
  double device = fmax(c->kernel * fmax(1, lanes / full), c->transfer * lanes);
  uint32_t busy = clamp(ceil(2 * c->host * lanes / (device + 1e-12)), 1, s->workers);
  double rounds = fmax(1, floor(fmax(device, c->host * lanes / busy) / (c->kernel + 1e-12)));
  uint32_t together = clamp(2.0 * busy, 2, rounds * DEVICE_QUEUES);
  split_lanes(s, clamp(together, (double)batches_to_fill(s), MOST_BATCHES),
              (uint64_t)(2 * full / together));
  return busy;
}

static void shape_for_overlap(shaper *s, const costs *c) {
  run_shape *shape = s->shape;
  uint32_t busy = split_for_overlap(s, c);
  double on_host = c->host * shape->lanes;
  double on_device = c->kernel + c->transfer * shape->lanes;
  double slowest = fmax(on_host, on_device) + 1e-12;
  /* Many batches hide each other's waits, and the memory is better spent on longer windows. With
   * few, a third frame absorbs jitter where neither side has time to spare. */
  bool is_even = fmin(on_host, on_device) > slowest / 2;
  shape->ring = shape->batches >= 8 * busy ? 1 : shape->batches <= busy && is_even ? 3 : 2;
  double ring_cycle_bytes = (double)cycle_bytes(s) * shape->lanes * shape->batches * shape->ring;
  double fewest_windows = fmax(8, 32.0 * busy / shape->batches);
  double cycles =
      fmin(OVERLAP_WINDOW_SECONDS / slowest, (double)s->run->source->longest / fewest_windows);
  shape->window = clamp(fmin(cycles, DEVICE_RING_BYTES / (ring_cycle_bytes + 1)), 8, 1 << 16);
  shape->first_window = shape->window;
  shape->window_seconds = DEVICE_WINDOW_SECONDS;
}

static bool apply_request(shaper *s, taro_error *error) {
  run_shape *shape = s->shape;
  shape_request asked = s->request;
  /* A window of one cycle makes any testbench reactive, unless the user also asks for a ring. */
  shape->ring = asked.ring ?: asked.window == 1 ? 1 : shape->ring;
  if (asked.window) {
    shape->window = shape->first_window = asked.window;
    shape->window_seconds = 0;
  }
  bool reactive = s->clients.is_reactive;
  if (needs_single_cycles(s) && (asked.window > 1 || (reactive && asked.ring > 1)))
    return error_set(error, TARO_BAD_INPUT, "%s",
                     reactive ? "a reactive testbench needs --window 1 and --ring 1"
                              : "a testbench needs --window 1 where no clock counts the cycles");
  shape->window =
      needs_single_cycles(s) ? 1 : (uint32_t)MIN(shape->window, s->run->source->longest);
  shape->first_window = (uint32_t)MIN(shape->first_window, shape->window);
  /* A lane that the host ends has its counts fetched at once, so no later window may be running. */
  bool fetches =
      s->binding->cover && s->binding->cover->tables && (s->binding->marks || s->run->clients);
  shape->ring = reactive || fetches || shape->refills ? 1 : shape->ring;
  return true;
}

static const char *memory_owner(const shaper *s) {
  return s->on_device ? "GPU" : "machine";
}

/* Linux would grant the memory, and end the process once it is used. */
static bool check_request_fits(const shaper *s, taro_error *error) {
  const run_shape *shape = s->shape;
  if (s->request.batch && shape->lanes > s->code_lanes)
    return error_set(error, TARO_BAD_INPUT,
                     "--batch: only %" PRIu64 " lanes can run this C code at once", s->code_lanes);
  double frames = (double)cycle_bytes(s) * shape->window * (s->on_device ? 1 : shape->ring);
  double bytes = ((double)s->back_end->lane_bytes + frames) * shape->lanes * shape->batches;
  if (bytes <= (double)s->back_end->free_bytes ||
      !(s->request.batch || s->request.window || s->request.ring))
    return true;
  return error_set(
      error, TARO_MACHINE,
      "the batches need %.0f MiB, but the %s has %zu MiB free: lower --batch, --window "
      "or --ring, or leave them out",
      bytes / 0x1p20, memory_owner(s), s->back_end->free_bytes >> 20);
}

bool shape_choose(lane_run *run, shape_request request, taro_error *error) {
  shaper s = begin(run, request);
  if (s.back_end->lane_bytes > s.back_end->free_bytes)
    return error_set(error, TARO_MACHINE, "one lane needs %zu MiB, but the %s has %zu MiB free",
                     s.back_end->lane_bytes >> 20, memory_owner(&s), s.back_end->free_bytes >> 20);
  if (run->stagger && s.clients.needs_abreast)
    return error_set(
        error, TARO_BAD_INPUT,
        "--stagger: a testbench in C or a recording needs its lanes in the same cycle");
  costs measured = {0};
  run->shape.refills = wants_refill(&s);
  if (!s.on_device)
    shape_for_workers(&s);
  else if (!s.clients.runs_user_code || s.bound->host.runs_commands ||
           s.bound->host.code) /* a pilot would repeat what they do */
    shape_for_device(&s);
  else if (measure(&s, &measured, error))
    shape_for_overlap(&s, &measured);
  else
    return false;
  choose_record_rows(&s);
  return apply_request(&s, error) && check_request_fits(&s, error);
}

bool shape_choose_resident(lane_run *run, taro_error *error) {
  shaper s = begin(run, (shape_request){0});
  const backend *back_end = s.back_end;
  if (s.lanes > back_end->free_bytes / back_end->lane_bytes)
    return error_set(error, TARO_MACHINE,
                     "a batch holds all of its lanes at once: %" PRIu64
                     " of %zu bytes each do not fit the %zu MiB that the %s has free",
                     s.lanes, back_end->lane_bytes, back_end->free_bytes >> 20, memory_owner(&s));
  if (s.lanes > 1 && back_end->form && back_end->tile_lanes == 1)
    return error_set(error, TARO_BAD_INPUT,
                     "the simulation was compiled for one lane: raise the option \"lanes\"");
  uint64_t share = divide_up(s.lanes, s.on_device ? 1 : s.workers);
  uint64_t size = MIN(divide_up(share, back_end->tile_lanes) * back_end->tile_lanes, s.lanes);
  run->shape = (run_shape){.lanes = (uint32_t)size,
                           .batches = (uint32_t)divide_up(s.lanes, size),
                           .ring = 1,
                           .is_resident = true,
                           .window = MOST_WINDOW,
                           .window_seconds = DEVICE_WINDOW_SECONDS};
  run->shape.first_window =
      s.on_device ? first_on_device(&s, FIRST_DEVICE_WINDOW) : FIRST_DEVICE_WINDOW;
  choose_record_rows(&s);
  return true;
}

/* That is the workers' longest phase, unless they had time to spare and waited for the device. */
taro_phase shape_find_bound(const lane_run *run, const taro_summary *summary) {
  const double *seconds = summary->phase_seconds;
  if (summary->wave_seconds > summary->simulate_seconds / 4)
    return TARO_PHASE_OUTPUT;
  taro_phase longest = TARO_PHASE_SETUP;
  double host = 0;
  for (taro_phase phase = 0; phase < TARO_PHASE_COUNT; phase++) {
    if (run->target->on_device && (phase == TARO_PHASE_KERNEL || phase == TARO_PHASE_TRANSFER))
      continue;
    host +=
        seconds[phase] / (double)MIN(taro_scheduler_workers(run->scheduler), run->shape.batches);
    longest = seconds[phase] > seconds[longest] ? phase : longest;
  }
  if (host >= fmin(run->device_seconds, 0.75 * summary->simulate_seconds))
    return longest;
  return seconds[TARO_PHASE_TRANSFER] > seconds[TARO_PHASE_KERNEL] ? TARO_PHASE_TRANSFER
                                                                   : TARO_PHASE_KERNEL;
}
