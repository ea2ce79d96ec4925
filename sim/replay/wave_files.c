/* Opens, writes and closes the files of a replayed lane. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/replay/wave_set.h"

enum { FILE_COUNT = sizeof((wave_lane *)NULL)->files / sizeof(wave_writer *) };

char *wave_lane_declare_dump(const wave_set *set, const wave_lane *lane) {
  arena scratch = {0};
  const char *folder = set->primary->folder;
  const char *path = lane->dump.name ?: "dump.vcd";
  if (folder)
    path = lane_files_path(&scratch, template_fill(&scratch, folder, lane->seed, lane->test->name),
                           path);
  guard_declare(set->primary->guard, GUARD_OUTPUT,
                lane->dump.is_traced ? "the harness's trace" : "$dumpfile", path);
  char *kept = memory_checked(strdup(path));
  arena_free(&scratch);
  return kept;
}

static bool open_dump(const wave_set *set, wave_lane *lane, taro_error *error) {
  const netlist *n = set->primary->bound->netlist;
  for (uint32_t i = 0; i < array_count(n->signals); i++)
    lane->dump.chosen[i] &= set->chosen[i];
  lane->dump_layout = wave_plan_lay_out(n, lane->dump.chosen, set->rows);
  if (lane->dump.is_traced)
    lane->dump_layout.time_precision = lane->dump.precision;
  if (!lane->dump_layout.signals && set->primary->settings->wave_scopes)
    return error_set(error, TARO_BAD_INPUT, "--wave-scope leaves nothing of what $dumpvars names");
  arena scratch = {0};
  free(lane->dump_path);
  const char *path = lane->dump_path = wave_lane_declare_dump(set, lane);
  if (guard_check(set->primary->guard, error) &&
      ((!set->primary->folder && !lane->dump.is_traced) ||
       file_make_folder(path_folder(&scratch, path), 0777, error)))
    lane->files[0] =
        writer_open(set->spool, path, lane->dump.is_fst ? FORMAT_FST : writer_format_of(path),
                    &lane->dump_layout, error);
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

void wave_lane_write(wave_lane *lane, const uint32_t *sample) {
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

bool wave_lane_has_spooled(wave_lane *lane) {
  bool has_spooled = false;
  for (int i = 0; i < FILE_COUNT; i++)
    has_spooled |= lane->files[i] && writer_has_spooled(lane->files[i]);
  return has_spooled;
}

void wave_lane_close_files(wave_lane *lane) {
  if (lane->is_held)
    wave_lane_write(lane, lane->held);
  for (int i = 0; i < FILE_COUNT; i++) {
    if (lane->files[i])
      writer_close(lane->files[i], lane->tick);
    lane->files[i] = NULL;
  }
  layout_free(&lane->dump_layout);
}
