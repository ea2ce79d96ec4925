/* Takes a replayed lane's time steps to its files and its watcher. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sim/base/text.h"
#include "sim/engine/batch.h"
#include "sim/replay/wave_set.h"

void wave_lane_add(wave_set *set, const wave_request *request) {
  const lane_span *span = results_span(set->primary->results, request->index);
  wave_lane lane = {*request, span->test, span_seed(span, request->index),
                    .clock = binding_starts_high(&set->primary->bound->binding)};
  const shared_setup *shared = procedures_shared(set->primary->prepared, span->test);
  if (set->follows_dumps && shared->image)
    dump_take(&lane.dump, set->primary->bound->netlist, shared->transcript.dumps);
  if (lane.dump.chosen)
    free(wave_lane_declare_dump(set, &lane));
  set->wanted |= !set->follows_dumps || lane.dump.chosen || request->watcher;
  arrput(set->lanes, lane);
}

/* A cycle ends with the point at which the main clock rises. */
static void count_cycle(const wave_set *set, wave_lane *lane, wave_point *point) {
  const binding *b = &set->binding;
  point->cycle = lane->cycles;
  if (b->cycle == CYCLE_CLOCK) {
    point->ends_cycle = point->tick == waveform_rise(&b->clocks[0], lane->cycles);
  } else {
    bool level = b->cycle == CYCLE_SIGNAL && point->sample[set->clock_row];
    point->ends_cycle = b->cycle == CYCLE_POINT || (level && !lane->clock);
    lane->clock = level;
  }
  lane->cycles += point->ends_cycle;
}

typedef struct {
  lane_sink sink;
  wave_set *set;
} wave_sink;

/* A harness's commands are about the point before them, which is held. As in Verilator, a dump is
 * dropped unless its time is later than the last. */
static bool take_command(const wave_set *set, wave_lane *lane, const char *command,
                         taro_error *error) {
  const char *time = text_after(command, "at ");
  uint64_t tick = time ? strtoull(time, NULL, 10) : 0;
  dump_take_one(&lane->dump, set->primary->bound->netlist, command);
  if (!lane->dump.is_traced)
    return true;
  lane->is_held = false;
  if (dump_opens_trace(command)) {
    wave_lane_close_files(lane);
    lane->opened = lane->has_dumped = false;
    lane->tick = 0;
    return wave_lane_open_files(set, lane, error);
  }
  if (time && lane->held && (tick > lane->tick || !lane->has_dumped)) {
    lane->tick = tick;
    lane->has_dumped = true;
    wave_lane_write(lane, lane->held);
  }
  if (strcmp(command, "close") == 0)
    wave_lane_close_files(lane);
  return true;
}

static bool take_commands(const wave_set *set, wave_lane *lane, frame *f, uint32_t place) {
  char **commands = &f->batch->transcripts[place].dumps;
  bool ok = true;
  dump_each_command(command, set->follows_dumps ? *commands : NULL) {
    ok = ok && take_command(set, lane, command, &f->error);
  }
  arrfree(*commands);
  return ok;
}

/* A harness may leave the time as it is, or set it back. Its waves still show each of the clock's
 * edges, a tick after the last. */
static uint64_t harness_tick(const wave_set *set, const wave_lane *lane, const wave_point *point) {
  uint64_t time = window_number(point->sample + set->time_row);
  if (!lane->held)
    return time ?: point->tick;
  bool has_moved = set->binding.cycle == CYCLE_POINT
                       ? !time
                       : point->sample[set->clock_row] != lane->held[set->clock_row];
  return MAX(time, lane->tick + has_moved);
}

/* The lane's $dump commands since its last point apply from this one. The task is suspended while
 * the files lag behind. */
static bool take_point(lane_sink *sink, frame *f, uint32_t place, const uint32_t *record) {
  if (record[0] != RECORD_PROBES)
    return true;
  wave_set *set = ((wave_sink *)sink)->set;
  wave_lane *lane = &set->lanes[f->batch->orders[place].index];
  const uint32_t *sample = record + RECORD_PROBES_HEAD;
  bool has_harness = set->primary->bound->harness_time != NO_NODE;
  wave_point point = {window_number(record + 1), .sample = sample};
  count_cycle(set, lane, &point);
  point.tick = has_harness ? harness_tick(set, lane, &point) : point.tick;
  if (lane->is_held && point.tick > lane->tick)
    wave_lane_write(lane, lane->held);
  if (!take_commands(set, lane, f, place))
    return false;
  if (point.cycle < lane->request.from || point.cycle > lane->request.to) {
    if (lane->dump.is_traced)
      arrfree(lane->held);
    return true;
  }
  wave_watcher *watcher = lane->request.watcher;
  if ((watcher && !watcher->take(watcher, &point, &f->error)) ||
      !wave_lane_open_files(set, lane, &f->error))
    return false;
  lane->tick = lane->dump.is_traced ? lane->tick : point.tick;
  lane->was_shown = true;
  if (!set->binding.recorded && !has_harness) {
    wave_lane_write(lane, sample);
  } else if (set->chosen) {
    arrsetlen(lane->held, set->probes.rows);
    memcpy(lane->held, sample, set->probes.rows * sizeof *sample);
    lane->is_held = !lane->dump.is_traced;
  }
  return !wave_lane_has_spooled(lane) || spool_pace(set->spool, f->task, &f->error);
}

static bool take_end(lane_sink *sink, frame *f, const ended_lane *end) {
  wave_set *set = ((wave_sink *)sink)->set;
  wave_lane *lane = &set->lanes[end->order->index];
  wave_watcher *watcher = lane->request.watcher;
  bool ok = (!set->primary->bound->harness_time || take_commands(set, lane, f, end->lane)) &&
            wave_lane_open_files(set, lane, &f->error);
  wave_lane_close_files(lane);
  return ok && (!watcher || !watcher->end || watcher->end(watcher, &f->error));
}

void wave_lane_attach(wave_set *set, lane_run *replay) {
  wave_sink s = {{sizeof s, .take_record = take_point, .take_lane = take_end}, set};
  lane_run_add_sink(replay, &s.sink);
}

void wave_lane_free(wave_lane *lane) {
  arrfree(lane->held);
  dump_free(&lane->dump);
  free(lane->dump_path);
}
