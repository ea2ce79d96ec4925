/* A data file is read from the bytes that all lanes share. A file of the lane's own is read from
 * the disk, a block at a time. Where the lane also writes through the descriptor, lane_files has
 * its position between calls. */
#include "sim/host/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/path.h"
#include "sim/base/text.h"

enum { BLOCK_BYTES = 4096 };

static void fill_from_disk(reader *r) {
  int file = (int)TEMP_FAILURE_RETRY(open(r->path, O_RDONLY | O_CLOEXEC));
  arrsetlen(r->buffer, BLOCK_BYTES);
  ssize_t got =
      file < 0 ? -1 : TEMP_FAILURE_RETRY(pread(file, r->buffer, BLOCK_BYTES, (off_t)r->position));
  if (got < 0) {
    host_call *call = r->context;
    call->has_error = !error_from_errno(call->error, errno, "read", r->path);
  }
  if (file >= 0)
    close(file);
  r->bytes = r->buffer;
  r->start = r->position;
  r->size = (uint64_t)MAX(got, 0);
}

static void fill_from_terminal(reader *r) {
  const host_call *call = r->context;
  host_server *server = serving_server(call)->keeper;
  data_files_add_unchecked(call->prepared->files, "standard input");
  pthread_mutex_lock(&server->lock);
  if (r->position >= arrlenu(server->typed)) {
    char block[BLOCK_BYTES];
    ssize_t got = read(STDIN_FILENO, block, sizeof block);
    array_append(&server->typed, block, (size_t)MAX(got, 0));
  }
  r->start = r->position;
  r->size = MIN(arrlenu(server->typed) - MIN(r->position, arrlenu(server->typed)), BLOCK_BYTES);
  array_clear(r->buffer);
  array_append(&r->buffer, r->size ? server->typed + r->start : NULL, r->size);
  r->bytes = r->buffer;
  pthread_mutex_unlock(&server->lock);
}

static reader *add_reader(host_call *call, uint32_t descriptor, reader r) {
  host_lane *lane = serving_lane(call);
  r.descriptor = descriptor;
  arrput(lane->readers, r);
  return &arrlast(lane->readers);
}

static reader *add_own(host_call *call, uint32_t descriptor, const char *path, bool can_read) {
  return add_reader(
      call, descriptor,
      (reader){.can_read = can_read, .fill = fill_from_disk, .path = memory_checked(strdup(path))});
}

static reader *add_terminal(host_call *call, uint32_t descriptor) {
  reader r = reader_of_bytes(NULL, 0);
  r.fill = serving_server(call)->has_terminal ? fill_from_terminal : NULL;
  return !r.fill || calls_need_lane(call) ? add_reader(call, descriptor, r) : NULL;
}

/* For a descriptor that lane_files has. */
static reader *add_writer(host_call *call, uint32_t descriptor, bool can_read) {
  arena scratch = {0};
  const char *folder = NULL;
  reader *r = NULL;
  if (lane_disk_flush(call) && lane_disk_folder(call, &scratch, &folder)) {
    const char *name = lane_files_name(&call->transcript->files, descriptor);
    r = add_own(call, descriptor, lane_files_path(&scratch, folder, name), can_read);
  }
  arena_free(&scratch);
  return r;
}

/* The bytes of a data file, or NULL. `*failure` gets an errno. */
static const data_file *read_data(host_call *call, arena *a, const char *name, int *failure) {
  struct stat status;
  if (starts_with(name, "/dev/") && strcmp(name, "/dev/null") != 0 &&
      stat(data_files_locate(a, call->lane->test, name), &status) == 0 &&
      !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    calls_fail(call, "$fopen cannot read %s, which is no plain file", name);
    return NULL;
  }
  const data_file *file = *name ? lane_disk_read(call, name) : NULL;
  *failure = !file || file->is_missing ? ENOENT : EACCES;
  return file && file->raw ? file : NULL;
}

static int open_to_read(host_call *call, arena *a, uint32_t descriptor, const char *name) {
  if (strcmp(name, "/dev/stdin") == 0)
    return add_terminal(call, descriptor) ? 0 : ENOENT;
  const char *own = lane_disk_find_own(call, a, name);
  if (own && access(own, F_OK) != 0) /* the lane has removed it */
    return ENOENT;
  int failure = 0;
  const data_file *file = own ? NULL : read_data(call, a, name, &failure);
  if (own)
    add_own(call, descriptor, own, true);
  if (file)
    add_reader(call, descriptor, reader_of_bytes(file->raw, file->raw_size));
  struct stat status;
  if (failure == EACCES && stat(name, &status) == 0 && S_ISDIR(status.st_mode)) {
    add_reader(call, descriptor, (reader){0}); /* as in C, it opens but cannot be read */
    return 0;
  }
  return own || file ? 0 : failure;
}

/* As for a $fopen that needs no reply, a lane with a folder gets the folders that exist here. */
static int find_obstacle(host_call *call, arena *a, const char *name) {
  struct stat status;
  const char *folder = NULL, *parent = arena_printf(a, "%s/", path_folder(a, name));
  if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
    return EISDIR;
  bool has_parent = stat(parent, &status) == 0 ||
                    (call->transcript->files.has_folder && lane_disk_folder(call, a, &folder) &&
                     stat(lane_files_path(a, folder, parent), &status) == 0);
  return *name && has_parent ? 0 : ENOENT;
}

/* "r+" changes the lane's own copy of a data file, unless it is a lone lane. */
static int open_to_update(host_call *call, arena *a, uint32_t descriptor, const char *name) {
  lane_files *files = &call->transcript->files;
  const char *own = lane_disk_find_own(call, a, name), *folder = NULL;
  int failure = 0;
  const data_file *file = own ? NULL : read_data(call, a, name, &failure);
  if (own && access(own, F_OK) != 0)
    return ENOENT;
  if ((!own && !file) || !lane_disk_folder(call, a, &folder))
    return failure;
  bool is_in_place = own || (!folder && strcmp(file->path, name) == 0 && !file->is_missing);
  const char *written = lane_disk_find_written(call, name);
  lane_files_open(files, descriptor, arena_strdup(a, written ?: name), is_in_place ? 'u' : 'w');
  if (!is_in_place)
    lane_files_write(files, descriptor, file->raw, file->raw_size);
  return 0;
}

static int open_to_write(host_call *call, arena *a, uint32_t descriptor, const char *name,
                         const char *mode) {
  lane_files *files = &call->transcript->files;
  call->is_declined = call->differs != NULL;
  int failure = call->is_declined ? ENOENT
                : *mode == 'r'    ? open_to_update(call, a, descriptor, name)
                                  : find_obstacle(call, a, name);
  if (!failure && *mode != 'r')
    lane_files_open(files, descriptor, name, *mode);
  if (lane_files_name(files, descriptor) && strchr(mode, '+') && add_writer(call, descriptor, true))
    lane_files_seek(files, descriptor, 0);
  return failure;
}

int descriptor_open(host_call *call, uint32_t descriptor, const char *name, const char *mode) {
  if (!*mode || !strchr("rwa", *mode))
    return EINVAL;
  arena scratch = {0};
  int failure = *mode == 'r' && !strchr(mode, '+')
                    ? open_to_read(call, &scratch, descriptor, name)
                    : open_to_write(call, &scratch, descriptor, name, mode);
  arena_free(&scratch);
  return failure;
}

void descriptor_close(host_call *call, uint32_t descriptor) {
  host_state *kept = &serving_lane(call)->base;
  kept->close_file(kept, descriptor);
  lane_files_close(&call->transcript->files, descriptor);
}

int64_t descriptor_size(const reader *r) {
  struct stat status;
  return !r->fill ? (int64_t)r->size : r->path && stat(r->path, &status) == 0 ? status.st_size : -1;
}

static reader *find_reader(host_call *call, uint32_t descriptor) {
  array_each (r, serving_lane(call)->readers)
    if (r->descriptor == descriptor)
      return r;
  if (descriptor == SINGLE_FILE)
    return add_terminal(call, descriptor);
  /* Shared calls do not know which files the lanes have open for writing. */
  call->is_declined = call->differs && descriptor;
  call_kind kind = calls_signature(call)->kind;
  bool asks_position = kind == CALL_FTELL || kind == CALL_FSEEK;
  return asks_position && lane_files_name(&call->transcript->files, descriptor)
             ? add_writer(call, descriptor, false)
             : NULL;
}

/* Brings a file of the lane's own up to date with what the lane has written. */
static bool catch_up(host_call *call, reader *r) {
  lane_files *files = &call->transcript->files;
  uint32_t writes = files->writes + serving_lane(call)->commands;
  if (r->writes != writes && !lane_disk_flush(call))
    return false;
  r->size = r->writes == writes ? r->size : 0;
  r->writes = writes;
  uint64_t position =
      lane_files_name(files, r->descriptor) ? lane_files_tell(files, r->descriptor) : r->position;
  if (position != r->position && position != (uint64_t)reader_tell(r))
    reader_seek(r, position == FILE_END ? (uint64_t)descriptor_size(r) : position);
  return true;
}

reader *descriptor_enter(host_call *call, uint32_t descriptor) {
  reader *r = find_reader(call, descriptor);
  if (r)
    r->context = call;
  return r && (!r->path || catch_up(call, r)) ? r : NULL;
}

void descriptor_leave(host_call *call, reader *r) {
  lane_files *files = &call->transcript->files;
  if (r && r->path && lane_files_name(files, r->descriptor))
    lane_files_seek(files, r->descriptor, (uint64_t)MAX(reader_tell(r), 0));
}
