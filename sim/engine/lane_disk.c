#include "sim/engine/lane_disk.h"

#include <unistd.h>

#include "sim/engine/procedures/loading.h"

file_place lane_disk_place(const bound_design *bound, const lane_context *lane) {
  static const file_home nowhere = {0};
  return (file_place){lane->home ?: &nowhere, lane->seed, lane->test->name, lane->is_first,
                      bound->host.reads_back};
}

static file_place place_for_reading(host_call *call) {
  file_place to = lane_disk_place(call->prepared->bound, call->lane);
  to.reads_back = true;
  call->transcript->is_lanes_own = true;
  return to;
}

bool lane_disk_flush(host_call *call) {
  file_place to = place_for_reading(call);
  call->has_error |= !lane_files_flush(&call->transcript->files, &to, call->error);
  return !call->has_error;
}

bool lane_disk_folder(host_call *call, arena *a, const char **folder) {
  file_place to = place_for_reading(call);
  call->has_error |= !lane_files_folder(a, &call->transcript->files, &to, folder, call->error);
  return !call->has_error;
}

typedef struct {
  data_files *files;
  const char *name;
} sought_name;

static bool is_sought(const char *name, void *context) {
  const sought_name *sought = context;
  return data_files_are_same(sought->files, sought->name, name);
}

const char *lane_disk_find_written(const host_call *call, const char *name) {
  return lane_files_find(&call->transcript->files, is_sought,
                         &(sought_name){call->prepared->files, name});
}

/* A command writes where it likes, so what it may have made is read afresh. */
static const char *find_made(host_call *call, arena *a, const char *name) {
  const char *folder = call->transcript->commands;
  if (folder && *folder && *name != '/') {
    const char *path = lane_files_path(a, folder, name);
    return access(path, F_OK) == 0 ? path : NULL;
  }
  bool is_given = data_files_locate(a, call->lane->test, name) != name;
  return folder && !is_given && access(name, F_OK) == 0 ? name : NULL;
}

const char *lane_disk_find_own(host_call *call, arena *a, const char *name) {
  const char *written = lane_disk_find_written(call, name), *folder = NULL;
  written = written ? arena_strdup(a, written) : NULL;
  const char *path = !written ? find_made(call, a, name)
                     : lane_disk_flush(call) && lane_disk_folder(call, a, &folder)
                         ? lane_files_path(a, folder, written)
                         : NULL;
  if (path)
    lane_disk_note_read(call, name);
  return path;
}

void lane_disk_note_read(host_call *call, const char *name) {
  if (call->loading)
    loading_note_name(call->loading, name);
  transcript_note_read(call->transcript, name, false);
}

const data_file *lane_disk_read(host_call *call, const char *name) {
  data_files *files = call->prepared->files;
  call->is_declined = call->differs && call->differs(call->context, name);
  if (call->is_declined)
    return NULL;
  const data_file *file = call->loading
                              ? loading_open(call->loading, name)
                              : data_files_read_for_lane(files, call->lane->test, name, false);
  if (file->raw)
    transcript_note_read(call->transcript, name, strcmp(file->path, name) != 0);
  call->has_error |= !guard_check(files->guard, call->error);
  return call->has_error ? NULL : file;
}
