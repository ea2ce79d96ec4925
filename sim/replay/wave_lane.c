/* Takes a replayed lane's points of time to its files and its watcher. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/interp/lane_files.h"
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
  guard_declare(&set->primary->sim->guard, GUARD_OUTPUT, "$dumpfile", path);
  char *kept = memory_checked(strdup(path));
  arena_free(&scratch);
  return kept;
}

void wave_lane_add(wave_set *set, const wave_request *request) {
  const lane_span *span = results_span(set->primary->results, request->index);
  wave_lane lane = {*request, span->test, span_seed(span, request->index),
                    .clock = binding_starts_high(&set->primary->sim->main.binding)};
  if (set->follows_dumps && span->test->image)
    dump_take(&lane.dump, set->primary->sim->netlist, span->test->transcript.dumps);
  if (lane.dump.chosen)
    free(declare_dump(set, &lane));
  set->wanted |= !set->follows_dumps || lane.dump.chosen || request->watcher;
  arrput(set->lanes, lane);
}

/* A cycle ends with the point at which the main clock rises. */
static void count_cycle(const wave_set *set, wave_lane *lane, wave_point *point) {
  const binding *b = &set->target.binding;
  point->cycle = lane->cycles;
  if (b->cycle == CYCLE_CLOCK) {
    const waveform *clock = &b->clocks[0];
    uint64_t first_rise = clock->first + (clock->level ? clock->low : 0);
    point->ends_cycle = point->tick == first_rise + lane->cycles * (clock->high + clock->low);
  } else {
    bool level = b->cycle == CYCLE_SIGNAL && point->sample[set->clock_row];
    point->ends_cycle = b->cycle == CYCLE_POINT || (level && !lane->clock);
    lane->clock = level;
  }
  lane->cycles += point->ends_cycle;
}

static bool open_dump(const wave_set *set, wave_lane *lane, taro_error *error) {
  const netlist *n = set->primary->sim->netlist;
  for (uint32_t i = 0; i < array_count(n->signals); i++)
    lane->dump.chosen[i] &= set->chosen[i];
  lane->dump_layout = wave_plan_lay_out(n, lane->dump.chosen, set->rows);
  if (!lane->dump_layout.signals && options_find(set->primary->sim->options, OPTION_WAVE_SCOPE))
    return error_set(error, TARO_BAD_INPUT, "--wave-scope leaves nothing of what $dumpvars names");
  arena scratch = {0};
  const char *path = lane->dump_path = declare_dump(set, lane);
  if (guard_check(&set->primary->sim->guard, error) &&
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

bool waves_take(wave_set *set, uint64_t index, uint64_t tick, const uint32_t *sample,
                char **commands, taro_task *task, taro_error *error) {
  wave_lane *lane = &set->lanes[index];
  wave_point point = {tick, .sample = sample};
  count_cycle(set, lane, &point);
  if (lane->is_held && tick > lane->tick)
    write_sample(lane, lane->held);
  if (*commands && set->follows_dumps)
    dump_take(&lane->dump, set->primary->sim->netlist, *commands);
  arrfree(*commands);
  if (point.cycle < lane->request.from || point.cycle > lane->request.to)
    return true;
  wave_watcher *watcher = lane->request.watcher;
  if ((watcher && !watcher->take(watcher, &point, error)) ||
      !wave_lane_open_files(set, lane, error))
    return false;
  lane->tick = tick;
  lane->was_shown = true;
  if (!set->target.binding.recorded) {
    write_sample(lane, sample);
  } else if (set->chosen) {
    arrsetlen(lane->held, set->probes.rows);
    memcpy(lane->held, sample, set->probes.rows * sizeof *sample);
    lane->is_held = true;
  }
  bool has_spooled = false;
  for (int i = 0; i < FILE_COUNT; i++)
    has_spooled |= lane->files[i] && writer_has_spooled(lane->files[i]);
  return !has_spooled || spool_pace(set->spool, task, error);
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

bool waves_close_lane(wave_set *set, uint64_t index, taro_error *error) {
  wave_lane *lane = &set->lanes[index];
  wave_watcher *watcher = lane->request.watcher;
  bool ok = wave_lane_open_files(set, lane, error);
  wave_lane_close_files(lane);
  return ok && (!watcher || !watcher->end || watcher->end(watcher, error));
}

void wave_lane_free(wave_lane *lane) {
  dump_free(&lane->dump);
  free(lane->dump_path);
}
