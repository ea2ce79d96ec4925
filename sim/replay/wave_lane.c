/* Takes a replayed lane's time steps to its files and its watcher. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/engine/batch.h"
#include "sim/replay/wave_set.h"

enum { FILE_COUNT = sizeof((wave_lane *)NULL)->files / sizeof(wave_writer *) };

/* Returns the path of the lane's $dumpfile. */
static char *declare_dump(const wave_set *set, const wave_lane *lane) {
  arena scratch = {0};
  const char *folder = set->primary->folder;
  const char *path = lane->dump.name ?: "dump.vcd";
  if (folder)
    path = lane_files_path(&scratch, template_fill(&scratch, folder, lane->seed, lane->test->name),
                           path);
  guard_declare(set->primary->guard, GUARD_OUTPUT, "$dumpfile", path);
  char *kept = memory_checked(strdup(path));
  arena_free(&scratch);
  return kept;
}

void wave_lane_add(wave_set *set, const wave_request *request) {
  const lane_span *span = results_span(set->primary->results, request->index);
  wave_lane lane = {*request, span->test, span_seed(span, request->index),
                    .clock = binding_starts_high(&set->primary->bound->binding)};
  const shared_setup *shared = procedures_shared(set->primary->prepared, span->test);
  if (set->follows_dumps && shared->image)
    dump_take(&lane.dump, set->primary->bound->netlist, shared->transcript.dumps);
  if (lane.dump.chosen)
    free(declare_dump(set, &lane));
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

static bool open_dump(const wave_set *set, wave_lane *lane, taro_error *error) {
  const netlist *n = set->primary->bound->netlist;
  for (uint32_t i = 0; i < array_count(n->signals); i++)
    lane->dump.chosen[i] &= set->chosen[i];
  lane->dump_layout = wave_plan_lay_out(n, lane->dump.chosen, set->rows);
  if (!lane->dump_layout.signals && set->primary->settings->wave_scopes)
    return error_set(error, TARO_BAD_INPUT, "--wave-scope leaves nothing of what $dumpvars names");
  arena scratch = {0};
  const char *path = lane->dump_path = declare_dump(set, lane);
  if (guard_check(set->primary->guard, error) &&
      (!set->primary->folder || file_make_folder(path_folder(&scratch, path), 0777, error)))
    lane->files[0] =
        writer_open(set->spool, path, writer_format_of(path), &lane->dump_layout, error);
  arena_free(&scratch);
  return lane->files[0] != NULL;
}

bool wave_lane_open_files(const wave_set *set, wave_lane *lane, taro_error *error) {
  if (lane->opened || (set->follows_dumps && !lane->dump.chosen))
    return true;
  lane->opened = true;
  if (set->follows_dumps)
    return open_dump(set, lane, error);
  const char *vcd = lane->request.vcd, *fst = lane->request.fst;
  return (!vcd || (lane->files[0] =
                       writer_open(set->spool, vcd, writer_format_of(vcd), &set->layout, error))) &&
         (!fst || (lane->files[1] = writer_open(set->spool, fst, FORMAT_FST, &set->layout, error)));
}

static void write_sample(wave_lane *lane, const uint32_t *sample) {
  dump_state *dump = &lane->dump;
  for (int i = 0; i < FILE_COUNT; i++) {
    wave_writer *file = lane->files[i];
    if (!file)
      continue;
    if (dump->off || (dump->limit && writer_bytes(file) >= dump->limit))
      writer_pause(file, lane->tick);
    else
      writer_sample(file, lane->tick, sample, dump->all);
    if (dump->flush)
      writer_flush(file);
  }
  dump->all = dump->flush = lane->is_held = false;
}

typedef struct {
  lane_sink sink;
  wave_set *set;
} wave_sink;

/* The lane's $dump commands since its last point apply from this one. The task is suspended while
 * the files lag behind. */
static bool take_point(lane_sink *sink, frame *f, uint32_t place, const uint32_t *record) {
  if (record[0] != RECORD_PROBES)
    return true;
  wave_set *set = ((wave_sink *)sink)->set;
  wave_lane *lane = &set->lanes[f->batch->orders[place].index];
  char **commands = &f->batch->transcripts[place].dumps;
  uint64_t tick = window_number(record + 1);
  const uint32_t *sample = record + RECORD_PROBES_HEAD;
  wave_point point = {tick, .sample = sample};
  count_cycle(set, lane, &point);
  if (lane->is_held && tick > lane->tick)
    write_sample(lane, lane->held);
  if (*commands && set->follows_dumps)
    dump_take(&lane->dump, set->primary->bound->netlist, *commands);
  arrfree(*commands);
  if (point.cycle < lane->request.from || point.cycle > lane->request.to)
    return true;
  wave_watcher *watcher = lane->request.watcher;
  if ((watcher && !watcher->take(watcher, &point, &f->error)) ||
      !wave_lane_open_files(set, lane, &f->error))
    return false;
  lane->tick = tick;
  lane->was_shown = true;
  if (!set->binding.recorded) {
    write_sample(lane, sample);
  } else if (set->chosen) {
    arrsetlen(lane->held, set->probes.rows);
    memcpy(lane->held, sample, set->probes.rows * sizeof *sample);
    lane->is_held = true;
  }
  bool has_spooled = false;
  for (int i = 0; i < FILE_COUNT; i++)
    has_spooled |= lane->files[i] && writer_has_spooled(lane->files[i]);
  return !has_spooled || spool_pace(set->spool, f->task, &f->error);
}

void wave_lane_close_files(wave_lane *lane) {
  if (lane->is_held)
    write_sample(lane, lane->held);
  for (int i = 0; i < FILE_COUNT; i++) {
    if (lane->files[i])
      writer_close(lane->files[i], lane->tick);
    lane->files[i] = NULL;
  }
  arrfree(lane->held);
  layout_free(&lane->dump_layout);
}

static bool take_end(lane_sink *sink, frame *f, const ended_lane *end) {
  wave_set *set = ((wave_sink *)sink)->set;
  wave_lane *lane = &set->lanes[end->order->index];
  wave_watcher *watcher = lane->request.watcher;
  bool ok = wave_lane_open_files(set, lane, &f->error);
  wave_lane_close_files(lane);
  return ok && (!watcher || !watcher->end || watcher->end(watcher, &f->error));
}

void wave_lane_attach(wave_set *set, lane_run *replay) {
  wave_sink s = {{sizeof s, .take_record = take_point, .take_lane = take_end}, set};
  lane_run_add_sink(replay, &s.sink);
}

void wave_lane_free(wave_lane *lane) {
  dump_free(&lane->dump);
  free(lane->dump_path);
}
