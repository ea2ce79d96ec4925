#include "sim/run/waves.h"

#include <inttypes.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/run/template.h"
#include "waves/vcd.h"

typedef struct {
  uint64_t index; /* in the main run */
  const char *path;
  vcd_writer *file;
  uint64_t cycles; /* that had ended before the next point */
  bool clock;      /* a counted signal's last level */
} wave_lane;

struct wave_set {
  arena arena;
  const wave_plan *plan;
  const binding *binding;
  uint32_t record_rows;
  wave_lane *lanes;
};

static bool find_seed(const lane_span *span, uint64_t seed, uint64_t *index) {
  uint64_t offset = span->seeds ? 0 : seed - span->first_seed;
  while (span->seeds && offset < span->count && span->seeds[offset] != seed)
    offset++;
  *index = span->first + offset;
  return offset < span->count;
}

static bool add_lane(wave_set *set, const char *pattern, const lane_span *span, uint64_t index,
                     lane_span **spans, taro_error *error) {
  uint64_t seed = span_seed(span, index);
  const char *path = template_fill(&set->arena, pattern, seed, span->test->name);
  array_each (other, set->lanes) {
    if (other->index == index)
      return true;
    if (strcmp(other->path, path) == 0)
      return error_set(error, TARO_BAD_INPUT,
                       "--vcd %s names one file for several lanes: put %s in it", pattern,
                       template_uses(pattern, 's') ? "%t, for the test," : "%s, for the seed,");
  }
  arrput(set->lanes, ((wave_lane){.index = index, .path = path}));
  arrput(*spans,
         ((lane_span){.test = span->test, .count = 1, .first_seed = seed, .limit = span->limit}));
  return true;
}

static bool choose_lanes(wave_set *set, const char *pattern, const taro_results *results,
                         lane_span **spans, taro_error *error) {
  if (!set->plan->seeds)
    return add_lane(set, pattern, results->spans, 0, spans, error);
  array_each (seed, set->plan->seeds) {
    bool found = false;
    array_each (span, results->spans) {
      uint64_t index = 0;
      if (!find_seed(span, *seed, &index))
        continue;
      found = true;
      if (!add_lane(set, pattern, span, index, spans, error))
        return false;
    }
    if (!found)
      return error_set(error, TARO_BAD_INPUT, "--wave-seeds: no lane has the seed %" PRIu64, *seed);
  }
  return true;
}

wave_set *waves_begin(const taro_sim *sim, const taro_results *results, lane_span **spans,
                      taro_error *error) {
  arena a = {0};
  wave_set *set = arena_new(&a, wave_set, 1);
  binding traced = sim->main.binding;
  waves_bind(sim->waves, &traced);
  *set = (wave_set){a, sim->waves, &sim->main.binding,
                    window_record_rows(sim->netlist, &traced, RECORD_PROBES), NULL};
  bool ok = choose_lanes(set, options_text(sim->options, OPTION_VCD), results, spans, error);
  array_each (lane, set->lanes) {
    ok = ok && file_check_writable(lane->path, error);
  }
  if (ok)
    return set;
  arrfree(*spans);
  waves_end(set);
  return NULL;
}

void waves_end(wave_set *set) {
  if (!set)
    return;
  array_each (lane, set->lanes) {
    taro_error ignored; /* the run has already failed */
    if (lane->file)
      vcd_close(lane->file, &ignored);
  }
  arrfree(set->lanes);
  arena a = set->arena;
  arena_free(&a);
}

uint32_t waves_record_rows(const wave_set *set) {
  return set->record_rows;
}

/* The cycle that a point belongs to: one ends with the point at which the main clock rises. */
static uint64_t cycle_of(const wave_set *set, wave_lane *lane, uint64_t tick,
                         const uint32_t *probes) {
  if (set->binding->cycle == CYCLE_CLOCK) {
    const waveform *clock = &set->binding->clocks[0];
    uint64_t first_rise = clock->first + (clock->level ? clock->low : 0);
    return tick <= first_rise ? 0 : (tick - first_rise - 1) / (clock->high + clock->low) + 1;
  }
  uint64_t cycle = lane->cycles;
  bool level = set->binding->cycle == CYCLE_SIGNAL && probes[set->plan->rows];
  lane->cycles += set->binding->cycle == CYCLE_POINT || (level && !lane->clock);
  lane->clock = level;
  return cycle;
}

static bool open_file(const wave_set *set, wave_lane *lane, taro_error *error) {
  if (!lane->file)
    lane->file = vcd_open(lane->path, &set->plan->layout, error);
  return lane->file != NULL;
}

bool waves_take(wave_set *set, uint64_t index, uint64_t tick, const uint32_t *probes,
                taro_error *error) {
  wave_lane *lane = &set->lanes[index];
  uint64_t cycle = cycle_of(set, lane, tick, probes);
  return cycle < set->plan->from || cycle > set->plan->to ||
         (open_file(set, lane, error) && vcd_sample(lane->file, tick, probes, error));
}

bool waves_close_lane(wave_set *set, uint64_t index, taro_error *error) {
  wave_lane *lane = &set->lanes[index];
  bool ok = open_file(set, lane, error) && vcd_close(lane->file, error);
  lane->file = NULL;
  return ok;
}

bool waves_verify(const wave_set *set, const taro_results *results, const taro_results *replayed,
                  taro_error *error) {
  array_each (lane, set->lanes) {
    taro_lane first = taro_results_lane(results, lane->index);
    if (first.signature != taro_results_lane(replayed, (uint64_t)(lane - set->lanes)).signature)
      return error_set(error, TARO_FAILED,
                       "%s does not show what seed %" PRIu64 " did: its replay ended differently. "
                       "Either the testbench depends on more than the seed, or this is a fault of "
                       "taro-sim",
                       lane->path, first.seed);
  }
  return true;
}
