/* Runs the references, and keeps what their trials are compared with. */
#include <inttypes.h>
#include <string.h>

#include "sim/campaign/campaign.h"
#include "sim/engine/ending.h"
#include "sim/engine/shape.h"
#include "sim/regress/selection.h"
#include "sim/run/growth.h"

/* Without --cycles, a trial has hung after twice its reference's cycles and so many more. */
enum { SPARE_CYCLES = 1000, LAVISH_LIMIT = 20 };

typedef struct {
  lane_sink sink;
  campaign *of;
  _Atomic uint64_t *samples; /* of all references; relaxed */
} reference_sink;

static reference *reference_at(const lane_sink *sink, const frame *f, uint32_t lane) {
  return &((const reference_sink *)sink)->of->references[f->batch->orders[lane].index];
}

/* Puts what the reference is before the error's message. */
static bool blame(const campaign *c, const reference *r, taro_error *error) {
  const test *t = &c->reference_sim->bound.tests[r->test];
  return error_prefix(error, "without a %s, %s%s%sseed %" PRIu64 " ",
                      c->of_mutants ? "mutant" : "fault", t->is_listed ? "test " : "",
                      t->is_listed ? t->name : "", t->is_listed ? ", " : "", r->seed);
}

static bool check_alarm(const campaign *c, const reference *r, taro_error *error) {
  if (!r->alarm)
    return true;
  error_set(error, TARO_BAD_INPUT,
            "raises the alarm %s in cycle %u, so it cannot tell of one. For an alarm that is "
            "active low, give --alarm SIGNAL=0",
            c->varied.variation.alarms[r->alarm - 1], r->sample_count - 1);
  return blame(c, r, error);
}

/* Every time step has a record. The last of a cycle's is the one that ends it. */
static bool take_probes(lane_sink *sink, frame *f, uint32_t lane, const uint32_t *record) {
  if (record[0] != RECORD_PROBES)
    return true;
  const reference_sink *own = (reference_sink *)sink;
  reference *r = reference_at(sink, f, lane);
  monitor_probes probes;
  memcpy(&probes, record + RECORD_PROBES_HEAD, sizeof probes);
  if (probes.cycle == r->sample_count) {
    if (!check_alarm(own->of, r, &f->error))
      return false;
    if (atomic_fetch_add_explicit(own->samples, 1, memory_order_relaxed) >= MOST_REFERENCE_CYCLES)
      return error_set(&f->error, TARO_BAD_INPUT,
                       "the tests and seeds of a campaign may run for %d cycles in all: give "
                       "fewer, or --cycles",
                       MOST_REFERENCE_CYCLES);
    r->sample_count++;
  }
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++)
    if (own->of->varied.variation.monitors[kind].names) {
      arrsetlen(r->samples[kind], r->sample_count);
      arrlast(r->samples[kind]) = window_number(probes.samples[kind]);
    }
  r->alarm = probes.alarm;
  return true;
}

static bool take_text(lane_sink *sink, frame *f, uint32_t lane, const char *text, size_t size) {
  array_append(&reference_at(sink, f, lane)->text, text, size);
  return true;
}

static void take_reach(const frame *f, uint32_t lane, reference *r) {
  const bound_design *bound = f->batch->run->prepared->bound;
  const cover_plan *plan = &bound->cover;
  uint32_t *rows = memory_checked(calloc(plan->rows, sizeof *rows));
  ending_coverage(f->batch, lane, rows);
  for (uint32_t i = 0; i < array_count(bound->design->mutants); i++) {
    uint32_t bit = plan->bits[plan->first_bins[i]];
    arrput(r->reaches,
           bit != NO_INDEX &&
               (cover_counts(plan, bit) ? rows[bit / 32] != 0 : rows[bit / 32] >> bit % 32 & 1));
  }
  free(rows);
}

static bool take_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  const campaign *c = ((reference_sink *)sink)->of;
  reference *r = reference_at(sink, f, end->lane);
  if (end->transcript->message) {
    error_set(&f->error, TARO_BAD_INPUT, "fails after %" PRIu64 " cycles: %s", end->cycles,
              end->transcript->message);
    return blame(c, r, &f->error);
  }
  r->cycles = end->cycles;
  r->has_passed = end->transcript->verdict == TARO_PASS;
  r->limit = end->order->limit == UINT64_MAX ? 2 * r->cycles + SPARE_CYCLES : end->order->limit;
  if (c->of_mutants)
    take_reach(f, end->lane, r);
  return check_alarm(c, r, &f->error);
}

static bool abandon(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  if (!shortage)
    return true;
  error_set(&f->error, TARO_MACHINE, "outgrows --page-limit in %s", shortage->memory->name);
  return blame(((reference_sink *)sink)->of, reference_at(sink, f, lane), &f->error);
}

static bool run_lanes(campaign *c, const taro_results *results, taro_error *error) {
  taro_sim *sim = c->reference_sim;
  results_source lanes = results_source_of(results, NULL);
  array_each (span, results->spans)
    for (uint64_t i = 0; i < span->count; i++)
      arrput(c->references, ((reference){(uint32_t)(span->test - sim->bound.tests),
                                         .seed = span_seed(span, span->first + i)}));
  sim->compiled.lanes = lanes.source.count;
  sim->compiled.is_on_demand = true;
  if (!taro_sim_compile(sim, error))
    return run_is_cut(&c->cut);
  lane_run run = simulation_lane_run(sim, &lanes.source);
  run.cut = &c->cut;
  run.is_repeat = true;
  stimulus_attach(&sim->stimulus, &run);
  _Atomic uint64_t samples = 0;
  lane_run_add_sink(&run, &(reference_sink){{sizeof(reference_sink), .take_record = take_probes,
                                             take_text, take_lane, abandon},
                                            c,
                                            &samples}
                               .sink);
  outgrowth_attach(growth_is_possible(sim) ? &c->outgrown : NULL, true, &run);
  bool ok = shape_choose(&run, (shape_request){0}, error) && engine_start(&run, error) &&
            engine_wait(&run, error);
  engine_end(&run);
  return ok && outgrowth_check(&c->outgrown, error);
}

/* Beside one that passes, a reference that reaches its limit has hung. */
static bool check_limits(const campaign *c, taro_error *error) {
  const bound_design *bound = &c->reference_sim->bound;
  bool any_passed = false, is_lavish = false;
  array_each (r, c->references) {
    any_passed |= r->has_passed;
    is_lavish |= r->has_passed && r->limit > LAVISH_LIMIT * (r->cycles + SPARE_CYCLES);
  }
  array_each (r, c->references)
    if (!r->has_passed && hang_limit_fails(bound->limit_rule, any_passed, false)) {
      error_set(error, TARO_BAD_INPUT, "reaches its limit of cycles, while others pass");
      return blame(c, r, error);
    }
  if (is_lavish)
    notes_add(&c->reference_sim->notes,
              "warning: a lane that hangs runs to its limit of cycles, which is more than %d times "
              "what the test takes",
              LAVISH_LIMIT);
  return true;
}

static void gather_traces(campaign *c, digest *sum) {
  uint32_t count = 0;
  array_each (r, c->references) {
    r->first_sample = count;
    count += r->sample_count;
    for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++) {
      digest_add_bytes(sum, r->samples[kind], arrlenu(r->samples[kind]) * sizeof(uint64_t));
      array_each (sample, r->samples[kind])
        arrput(c->varied.variation.monitors[kind].trace, *sample);
      arrfree(r->samples[kind]);
    }
    digest_add_bytes(sum, r->text, arrlenu(r->text));
    const char *name = c->reference_sim->bound.tests[r->test].name;
    arrput(c->findings->references, ((reference_summary){arena_strdup(&c->findings->arena, name),
                                                         r->seed, r->cycles, r->limit}));
  }
}

/* What lanes read for themselves counts through what the references have read and done. */
static void identify(campaign *c, const regression *of, digest sum) {
  arena *a = &c->findings->arena;
  const design *d = of->bound->design;
  char hash[33];
  design_hash(d, hash);
  digest_add(&sum,
             selection_hash(a, of, hash, of->bound->host.code ? of->bound->host.code->hash : NULL));
  digest_add(&sum, c->of_mutants ? "mutants" : "faults");
  array_each (source, d->sources)
    digest_add(&sum, source->hash);
  digest read = {0};
  array_each (file, c->reference_sim->files.reads)
    read.low64 += XXH3_64bits(file->hash ?: "", strlen(file->hash ?: "")); /* in any order */
  digest_add_bytes(&sum, &read, sizeof read);
  array_each (s, c->settings.all)
    if ((taro_option_at(s->id)->group >= TARO_OPTIONS_FAULTS && s->id != OPTION_NO_SHORTCUTS) ||
        s->id == OPTION_SEED)
      digest_add(&sum, setting_word(a, s));
  c->findings->run_hash = digest_text(a, &sum);
}

bool references_run(campaign *c, taro_error *error) {
  regression of = simulation_regression(c->reference_sim, &(taro_run){.summary_only = true}, NULL);
  bool ok = selection_plan(&of, error) &&
            (of.results->summary.lanes <= MOST_REFERENCE_CYCLES ||
             error_set(error, TARO_BAD_INPUT, "a campaign has at most %d seeds",
                       MOST_REFERENCE_CYCLES)) &&
            run_lanes(c, of.results, error) && (run_is_cut(&c->cut) || check_limits(c, error));
  if (ok && !run_is_cut(&c->cut)) {
    digest sum = {0};
    gather_traces(c, &sum);
    identify(c, &of, sum);
  }
  taro_results_destroy(of.results);
  return ok;
}
