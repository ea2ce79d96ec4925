#include "sim/run/backends.h"

#include <math.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/base/process.h"
#include "sim/run/tuned.h"

/* Rough costs in seconds, from the two SoCs. They only have to tell a clear win. */
#define GPU_START 0.5
#define GPU_NODE_LATENCY 1.2e-9 /* for a cycle, however few the lanes */
#define GPU_NODE_LANE 6e-14
#define GPU_ROUND_TRIP 4e-5
#define CPU_NODE_LANE 2e-11
#define CPU_VECTOR_LANES 16
#define UNKNOWN_CYCLES 1e5

/* Interpreting so many cycles takes a tenth as long as compiling a kernel, which may be cached. */
enum { INTERPRETED_CYCLES = 2000, SLOW_COMPILE_NODES = 8000 };

typedef struct {
  const taro_sim *sim;
  target *target;
  const char *name;
  bool may_interpret; /* if there is no C compiler */
  bool is_tuned;
  taro_error error; /* why it did not open */
} opening;

static backend *open_named(const char *name, const backend_request *request, taro_error *error) {
  if (strcmp(name, "gpu") == 0)
    return gpu_backend_open(request, error);
  return strcmp(name, "cpu") == 0 ? cpu_backend_open(request, error)
                                  : interp_backend_open(request, error);
}

static bool has_compiler(void) {
  const char *argv[] = {"cc", "--version", NULL};
  arena scratch = {0};
  process_result result;
  taro_error error;
  bool found = process_run(&scratch, argv, NULL, &result, &error);
  arena_free(&scratch);
  return found;
}

backend_request backends_request(const taro_sim *sim, const target *t) {
  const taro_options *options = sim->options;
  const char *form = options_text(options, OPTION_FORM) ?: "auto";
  uint64_t lanes = sim->lanes_to_run ?: sim->facts.lanes;
  /* A program that compiles before it runs may have left the lanes at their default. */
  bool is_alone = lanes == 1 && (sim->lanes_to_run || options_find(options, OPTION_LANES));
  return (backend_request){
      .netlist = sim->netlist,
      .binding = &t->binding,
      .partition_size = (uint32_t)options_count(options, OPTION_PARTITION_SIZE, 0),
      .page_bytes = options_count(options, OPTION_PAGE_POOL, 0) << 10,
      .page_limit = options_count(options, OPTION_PAGE_LIMIT, 0) << 10,
      .device = (int)options_count(options, OPTION_DEVICE, 0),
      .blocking = options_find(options, OPTION_BLOCKING) != NULL,
      .scalar = t->binding.probe_count > 0 || (is_alone && backends_choose_form(options)),
      .form = strcmp(form, "word") == 0     ? FORM_WORD
              : strcmp(form, "sliced") == 0 ? FORM_SLICED
                                            : FORM_AUTO,
      .lanes = lanes,
      .tile_lanes = (uint32_t)options_count(options, OPTION_TILE_LANES, 0),
      .processors = sim->facts.threads,
      .compiling = {sim->facts.threads, t == &sim->main ? options->compiling : NULL,
                    options->compiling_context}};
}

bool backends_choose_form(const taro_options *options) {
  return strcmp(options_text(options, OPTION_FORM) ?: "auto", "auto") == 0 &&
         !options_find(options, OPTION_TILE_LANES) && !options_find(options, OPTION_PARTITION_SIZE);
}

/* With other options than it was tuned with, a design may no longer fit that form. */
static bool open_tuned(opening *o, backend_request request) {
  if (o->target != &o->sim->main || request.scalar || strcmp(o->name, "interp") == 0 ||
      !backends_choose_form(o->sim->options))
    return false;
  tuned_form best = tuned_recall(o->sim, o->name, request.lanes);
  if (best.form == FORM_AUTO)
    return false;
  request.form = best.form;
  request.tile_lanes = best.tile_lanes;
  o->target->backend = open_named(o->name, &request, &o->error);
  return o->target->backend || o->error.status != TARO_BAD_INPUT;
}

static void open_target(opening *o) {
  backend_request request = backends_request(o->sim, o->target);
  o->is_tuned = open_tuned(o, request);
  if (!o->is_tuned)
    o->target->backend = open_named(o->name, &request, &o->error);
  if (!o->target->backend && o->may_interpret && strcmp(o->name, "cpu") == 0 && !has_compiler())
    o->target->backend = interp_backend_open(&request, &o->error);
  o->target->on_device = strcmp(o->name, "gpu") == 0;
}

static bool gpu_would_win(const taro_sim *sim) {
  double nodes = array_count(sim->netlist->nodes);
  double lanes = (double)(sim->lanes_to_run ? sim->lanes_to_run : sim->facts.lanes);
  double cycles = sim->tests->cycles ? (double)sim->tests->cycles : UNKNOWN_CYCLES;
  double on_cpu = nodes * CPU_NODE_LANE * fmax(lanes / sim->facts.threads, CPU_VECTOR_LANES);
  double on_gpu = nodes * fmax(GPU_NODE_LATENCY, GPU_NODE_LANE * lanes) +
                  (sim->testbench.calls.reactive ? GPU_ROUND_TRIP : 0);
  return GPU_START + on_gpu * cycles < on_cpu * cycles;
}

/* A machine without a GPU is no news. One whose GPU does not work is, since the run is then slow.
 */
static void give_up_gpu(taro_sim *sim, const taro_error *why) {
  if (!gpu_backend_present()) {
    sim->facts.reason = arena_strdup(&sim->arena, why->message);
    return;
  }
  const char *warning = arena_printf(
      &sim->arena, "warning: the GPU does not work, so the run is on the CPU: %s", why->message);
  sim->facts.reason = "the GPU does not work";
  if (sim->options->warnings)
    fprintf(sim->options->warnings, "%s\n", warning);
  else
    simulation_note(sim, "%s", warning);
}

static const char *choose(taro_sim *sim) {
  taro_error why;
  if (!gpu_would_win(sim)) {
    sim->facts.reason = "the run is too small for a GPU to win";
    return "cpu";
  }
  if (!gpu_backend_usable((int)options_count(sim->options, OPTION_DEVICE, 0), &why) &&
      why.status == TARO_MACHINE) {
    give_up_gpu(sim, &why);
    return "cpu";
  }
  sim->facts.reason = "the run is large enough for the GPU to win";
  return "gpu";
}

static void describe(taro_sim *sim, const opening *opened, double probe_seconds) {
  const backend *engine = sim->main.backend;
  if (strcmp(engine->name, opened->name) != 0)
    sim->facts.reason = "there is no C compiler, so this is much slower than it could be";
  sim->facts.backend = engine->name;
  sim->facts.description = engine->description;
  sim->facts.form = engine->form;
  sim->facts.form_reason =
      opened->is_tuned ? "bench --tune found it the fastest" : engine->form_why;
  sim->facts.tile_lanes = engine->tile_lanes;
  sim->facts.cached = engine->cached;
  sim->facts.start_seconds = engine->start_seconds + (sim->main.on_device ? probe_seconds : 0);
  sim->facts.lane_bytes = engine->lane_bytes;
}

static bool open_main(taro_sim *sim, const char *asked, taro_error *error) {
  bool is_auto = strcmp(asked, "auto") == 0;
  double start = clock_seconds();
  sim->facts.reason = "chosen by --backend";
  opening o = {sim, &sim->main, is_auto ? choose(sim) : asked, .may_interpret = is_auto};
  double probe_seconds = clock_seconds() - start;
  open_target(&o);
  if (!sim->main.backend && is_auto && sim->main.on_device && o.error.status == TARO_MACHINE) {
    give_up_gpu(sim, &o.error);
    o.name = "cpu";
    open_target(&o);
  }
  if (sim->main.backend)
    describe(sim, &o, probe_seconds);
  else
    *error = o.error;
  return sim->main.backend != NULL;
}

static const char *asked_for(const taro_sim *sim) {
  return options_text(sim->options, OPTION_BACKEND) ?: "auto";
}

bool backends_open(taro_sim *sim, taro_error *error) {
  return open_main(sim, asked_for(sim), error);
}

bool backends_compile_slowly(const taro_sim *sim) {
  return array_count(sim->netlist->nodes) > SLOW_COMPILE_NODES;
}

bool backends_open_traced(const taro_sim *sim, target *traced, double cycles, taro_error *error) {
  bool interprets = strcmp(asked_for(sim), "interp") == 0 ||
                    cycles < INTERPRETED_CYCLES * (backends_compile_slowly(sim) ? 5 : 1);
  opening o = {sim, traced, interprets ? "interp" : "cpu", .may_interpret = true};
  open_target(&o);
  if (!traced->backend)
    *error = o.error;
  return traced->backend != NULL;
}

void backends_close(taro_sim *sim) {
  if (sim->main.backend)
    sim->main.backend->ops->close(sim->main.backend);
}
