/* Our outputs arrive a window at a time, and the model's trace is read in step with them, so only
 * the lane's text is kept. */
#include "sim/verilator/locate.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/engine/signature.h"
#include "sim/netlist/mix.h"
#include "sim/netlist/window.h"
#include "sim/run/simulation.h"
#include "sim/verilator/excerpt.h"
#include "waves/chart.h"

enum { COLUMNS = 12 };

/* Verilator's text from `offset` on was printed in this cycle, or later. */
typedef struct {
  size_t offset;
  uint64_t cycle;
} text_mark;

typedef struct {
  const locate_request *request;
  const netlist *netlist;
  locate_result *result;
  taro_error *error;
  bool broken; /* the error is filled */
  uint32_t signature[2];
  uint32_t *ours; /* the outputs of one cycle */
  runner runner;
  answer answer;   /* the model's last; once it is a LANE, there is no other */
  uint64_t cycles; /* that the model has answered */
  char *text;
  text_mark *marks;
  chart *chart; /* of the outputs, up to the first that differs */
} locator;

/* Returns the difference to fill in, or NULL if one as early is known. */
static taro_difference *claim(locator *l, uint64_t cycle, const char *signal) {
  taro_difference *d = &l->result->difference;
  if (l->result->found && d->cycle <= cycle)
    return NULL;
  l->result->found = true;
  *d = (taro_difference){l->request->seed, cycle, .needs_batch = l->request->in_batch};
  snprintf(d->signal, sizeof d->signal, "%s", signal);
  return d;
}

static void compare_outputs(locator *l, uint64_t cycle, const uint32_t *ours,
                            const uint32_t *theirs) {
  taro_difference *claimed = NULL;
  uint32_t row = 0;
  chart_add_column(l->chart, cycle);
  array_each (output, l->netlist->outputs) {
    uint32_t width = netlist_width(l->netlist, output->value);
    bool differ = memcmp(ours, theirs, limb_count(width) * sizeof *ours) != 0;
    if (differ && !claimed && (claimed = claim(l, cycle, output->name)))
      excerpt_values(claimed, ours, theirs, width);
    chart_set(l->chart, row++, ours);
    chart_set(l->chart, row++, theirs);
    ours += limb_count(width);
    theirs += limb_count(width);
  }
  if (claimed)
    snprintf(claimed->view, sizeof claimed->view, "%s", chart_draw(l->chart, true));
}

/* Reads the model's answers up to the end of its next cycle; false if it has none. */
static bool read_cycle(locator *l) {
  while (!l->broken && l->answer.kind != ANSWER_LANE) {
    l->broken = !runner_read(&l->runner, &l->answer, l->error);
    if (!l->broken && l->answer.kind == ANSWER_CYCLE) {
      l->cycles++;
      return true;
    }
    if (!l->broken && l->answer.kind == ANSWER_TEXT) {
      arrput(l->marks, ((text_mark){arrlenu(l->text), l->cycles + 1}));
      array_append(&l->text, l->answer.text, l->answer.text_size);
    }
  }
  return false;
}

static void observe_cycle(locator *l, const taro_window *w, uint32_t lane, uint32_t cycle) {
  uint64_t number = w->first_cycle + cycle + 1;
  uint32_t count = 0;
  for (uint32_t i = 0; i < array_count(l->netlist->outputs); i++)
    for (uint32_t limb = 0; limb < limb_count(w->outputs[i].width); limb++)
      l->ours[count++] = taro_row(&w->outputs[i], cycle, limb)[lane];
  if (number == l->request->flip_cycle)
    l->ours[0] ^= 1;
  for (uint32_t i = 0; i < count; i++)
    mix_signature(l->signature, l->ours[i]);
  if (read_cycle(l))
    compare_outputs(l, number, l->ours, l->answer.outputs);
}

/* Other batches call this at the same time, but only one holds the seed. */
static void observe(const taro_window *w) {
  locator *l = w->context;
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    if (w->seeds[lane] == l->request->seed && !w->replay)
      for (uint32_t cycle = 0; cycle < w->ran[lane]; cycle++)
        observe_cycle(l, w, lane, cycle);
}

/* The cycle is the one in which Verilator printed the byte that differs, or else its last. */
static void compare_text(locator *l, const taro_lane *ours) {
  size_t size = arrlenu(l->text), same = 0;
  while (same < size && same < ours->text_size && ours->text[same] == l->text[same])
    same++;
  if (same == size && same == ours->text_size)
    return;
  uint64_t cycle = l->cycles + 1;
  array_each (mark, l->marks) {
    if (mark->offset <= same && same < size)
      cycle = mark->cycle;
  }
  taro_difference *d = claim(l, cycle, "printed text");
  if (d) {
    excerpt_line(d->ours, ours->text, ours->text_size, same);
    excerpt_line(d->verilator, l->text, size, same);
  }
}

static void show_ending(char *out, size_t size, taro_verdict verdict, uint64_t cycles,
                        const char *message) {
  snprintf(out, size, "%s after %" PRIu64 " cycles%s%s",
           verdict == TARO_LIMIT ? "still running" : taro_verdict_name(verdict), cycles,
           message ? ": " : "", message ? message : "");
}

static void compare_ending(locator *l, const taro_lane *ours) {
  answer *theirs = &l->answer;
  runner_complete(l->request->source, theirs, ours);
  uint64_t cycle = ours->cycles < theirs->cycles ? ours->cycles : theirs->cycles;
  if (ours->verdict == theirs->verdict && ours->cycles == theirs->cycles) {
    compare_outputs(l, cycle + 1, ours->outputs, theirs->outputs);
    return;
  }
  taro_difference *d = claim(l, cycle ? cycle : 1, "verdict");
  if (d) {
    show_ending(d->ours, sizeof d->ours, ours->verdict, ours->cycles, ours->message);
    show_ending(d->verilator, sizeof d->verilator, theirs->verdict, theirs->cycles, NULL);
  }
}

static bool run_both(locator *l, taro_sim *sim) {
  const locate_request *request = l->request;
  taro_sim_observe(sim, observe, l);
  sim->settings.drops_files = true;
  /* A lane that its C code ends while it pauses is closed before its window is observed. */
  if (sim->bound.host.code && sim->bound.binding.marks)
    sim->settings.window = 1;
  taro_run alone = {.lanes = 1, .seeds = &request->seed, .keep_text = true};
  taro_results *results = taro_sim_run(sim, request->in_batch ? NULL : &alone, l->error);
  if (!results)
    return false;
  while (read_cycle(l))
    continue;
  uint64_t index = 0;
  while (taro_results_lane(results, index).seed != request->seed)
    index++;
  taro_lane ours = taro_results_lane(results, index);
  ours.verdict = ours.hung ? TARO_LIMIT : ours.verdict; /* the model just runs out of events */
  char *text = NULL;
  array_append(&text, ours.text, ours.text_size);
  ours.text = text ?: "";
  ours.text_size = transcript_strip_warnings(text, ours.text_size);
  if (!l->broken) {
    if (!request->in_batch)
      compare_text(l, &ours);
    compare_ending(l, &ours);
  }
  uint64_t text_hash = signature_text(SIGNATURE_NO_TEXT, ours.text, ours.text_size);
  l->result->signature = signature_final(l->signature, text_hash, ours.verdict, ours.cycles);
  arrfree(text);
  taro_results_destroy(results);
  return !l->broken;
}

bool locate_difference(const locate_request *request, locate_result *result, taro_error *error) {
  *result = (locate_result){0};
  const netlist *n = request->source->recipe.design->netlist;
  arena a = {0};
  locator l = {request, n, result, error, .ours = arena_new(&a, uint32_t, window_output_rows(n))};
  l.chart = chart_create("cycle", COLUMNS);
  array_each (output, n->outputs) {
    chart_add_row(l.chart, output->name, WAVE_BITS, netlist_width(n, output->value));
    chart_add_twin(l.chart, "Verilator");
  }
  taro_sim *sim = taro_sim_create(request->design, request->options, error);
  bool ok =
      sim &&
      runner_ask(&l.runner, request->source, ASK_TRACE, request->seed, request->limit, error) &&
      run_both(&l, sim);
  taro_sim_destroy(sim);
  runner_end(&l.runner);
  chart_destroy(l.chart);
  arrfree(l.text);
  arrfree(l.marks);
  arena_free(&a);
  return ok;
}
