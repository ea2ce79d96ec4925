#include "sim/run/call_advice.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/engine/calls.h"

/* A lane that asks so often in a cycle waits about as long as it runs. */
#define FREQUENT_ON_DEVICE 0.01
#define FREQUENT_ON_CPU 0.5

/* The name of the function that an effect calls on the host, or NULL. */
static const char *callee_of(const bound_design *bound, size_t index) {
  const call_signature *call = &bound->host.calls[index];
  const dpi_function *functions = bound->design->dpi_functions;
  if (!effect_calls_host(bound->printers[index].effect.kind) || call->kind == CALL_START)
    return NULL;
  return call->kind == CALL_IMPORT     ? functions[strtoul(call->text, NULL, 10)].name
         : call->kind == CALL_RETURN   ? "an export"
         : call_is_solvers(call->kind) ? "randomize"
                                       : call_name(call->kind);
}

/* Thousands of harnesses must be in flight for a launch to be worth its time. */
static const char *describe_crowding(arena *a, const lane_run *run, const taro_summary *summary) {
  enum { AMPLE_LANES = 8192 };
  uint64_t most = run->prepared->server->most_lanes;
  bool is_bound = most < AMPLE_LANES && most < summary->lanes &&
                  2 * (uint64_t)run->shape.lanes * run->shape.batches > most;
  return is_bound ? arena_printf(
                        a, ", and only %" PRIu64 " can run at once%s", most,
                        run->prepared->server->lacks_files ? ", unless ulimit -Hn is raised" : "")
                  : "";
}

const char *call_advice_give(arena *a, const lane_run *run, const taro_summary *summary) {
  const bound_design *bound = run->prepared->bound;
  const uint64_t *counts = run->record_counts;
  double share =
      summary->phase_seconds[TARO_PHASE_OUTPUT] / summary->batches / summary->simulate_seconds;
  size_t busiest = SIZE_MAX, count = arrlenu(bound->printers);
  for (size_t i = 0; i < count; i++)
    if ((share > 0.5 || bound->printers[i].effect.kind == EFFECT_REQUEST) &&
        counts[i] > (busiest == SIZE_MAX ? 0 : counts[busiest]))
      busiest = i;
  const char *name = busiest == SIZE_MAX ? NULL : callee_of(bound, busiest);
  if (!name || !summary->lane_cycles || summary->cut)
    return NULL;
  uint64_t calls = 0;
  for (size_t i = 0; i < count; i++)
    calls += strcmp(callee_of(bound, i) ?: "", name) == 0 ? counts[i] : 0;
  const effect *e = &bound->printers[busiest].effect;
  double rate = (double)calls / (double)summary->lane_cycles;
  if (share <= 0.5 && rate < (run->target->on_device ? FREQUENT_ON_DEVICE : FREQUENT_ON_CPU))
    return NULL;
  const char *figure = arena_printf(a, "%.2g", rate);
  if (!e->at.file && design_has_harness(bound->design))
    return arena_printf(a,
                        "lanes wait for their harness, with %s round trip%s for each cycle and "
                        "%.0f ns of a host core for each%s; see docs/harness.md",
                        figure, strcmp(figure, "1") != 0 ? "s" : "",
                        (double)run->record_nanoseconds / (double)calls,
                        describe_crowding(a, run, summary));
  return arena_printf(
      a, "%s:%u: %s bounds the run, with %s call%s for each cycle; %s", e->at.file ?: "design",
      e->at.line, name, figure, strcmp(figure, "1") != 0 ? "s" : "",
      call_is_solvers(bound->host.calls[busiest].kind)
          ? "the host solves its constraints, so see whether they can be simpler"
      : e->kind == EFFECT_REQUEST ? "a lane waits for each, so let one call bring more"
                                  : "call it less often, or give it less to do");
}

/* The first that is no input, or NULL. */
static const char *find_read_member(const design *d) {
  array_each (m, d->members)
    if ((member_is_observed(m) || m->kind == MEMBER_MEMORY) && m->use != MEMBER_UNUSED)
      return m->path;
  return NULL;
}

void call_advice_note_options(note_list *notes, const lane_run *run, const taro_summary *summary) {
  const design *d = run->prepared->bound->design;
  const char *options = run->prepared->server->harness_options(run->prepared->server);
  if (!options || summary->cut || summary->resumed)
    return;
  bool finishes = false;
  array_each (e, d->netlist->effects)
    finishes |= e->kind == EFFECT_FINISH;
  char cycles[32] = "";
  if (!finishes)
    snprintf(cycles, sizeof cycles, " --cycles %" PRIu64,
             (summary->lane_cycles - 1) / summary->lanes + 1);
  const char *read = find_read_member(d);
  if (read)
    notes_add(notes,
              "the harness drives no data, but reads %s. If its checks can move into the design, "
              "--pass or --fail, a run is much faster without its main(), and with%s%s",
              read, options, cycles);
  else
    notes_add(notes,
              "the harness only makes a clock%s. A run is much faster without its "
              "main(), and with%s%s",
              strstr(options, " --reset ") ? " and a reset" : "", options, cycles);
}
