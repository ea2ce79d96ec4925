#include "sim/interp/lane_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/netlist/format.h"

#define SINGLE_FILE 0x80000000U

/* One opening of a file. */
struct lane_file {
  uint32_t descriptor; /* 0 once it is closed */
  bool appends;
  bool truncates;     /* at the next flush */
  char *name, *bytes; /* stb_ds arrays; a zero byte ends the name */
};

struct appended_file {
  char *key;
  off_t value;
};

static bool names(uint32_t descriptor, uint32_t file) {
  return (descriptor | file) & SINGLE_FILE ? descriptor == file : (descriptor & file) != 0;
}

static void open_file(lane_files *f, uint32_t descriptor, const char *text, size_t size) {
  struct lane_file file = {.descriptor = descriptor, .appends = size && *text == 'a'};
  file.truncates = !file.appends;
  array_append(&file.name, text + 1, size ? size - 1 : 0);
  arrput(file.name, '\0');
  arrput(f->files, file);
  f->pending += arrlenu(file.name);
}

void lane_files_take(lane_files *f, char **printed, const netlist *n, const effect *e,
                     const uint32_t *limbs) {
  uint32_t descriptor = limbs[0];
  char *whole = NULL;
  format_effect(&whole, n, e, limbs);
  const char *text = whole + sizeof descriptor;
  size_t size = e->kind == EFFECT_CLOSE ? 0 : arrlenu(whole) - sizeof descriptor;
  array_each (file, f->files) {
    if (!names(descriptor, file->descriptor))
      continue;
    if (e->kind == EFFECT_WRITE) {
      array_append(&file->bytes, text, size);
      f->pending += size;
    } else {
      file->descriptor = 0;
    }
  }
  bool prints =
      names(descriptor, 1) || descriptor == SINGLE_FILE + 1 || descriptor == SINGLE_FILE + 2;
  if (e->kind == EFFECT_OPEN)
    open_file(f, descriptor, text, size);
  else if (prints)
    array_append(printed, text, size);
  arrfree(whole);
}

/* Lanes that share an absolute name, or one that climbs, would overwrite each other's files. */
const char *lane_files_path(arena *a, const char *folder, const char *name) {
  if (!folder)
    return name;
  char *inner = arena_printf(a, "/%s", name);
  for (char *climb = inner; (climb = strstr(climb, "/../"));)
    climb[1] = climb[2] = '_';
  return arena_printf(a, "%s%s", folder, inner);
}

const char *lane_files_name(const lane_files *f, size_t index) {
  return index < arrlenu(f->files) ? f->files[index].name : NULL;
}

static bool flush_file(struct lane_file *file, const char *path, taro_error *error) {
  FILE *stream = fopen(path, file->truncates ? "we" : "ae");
  if (!stream)
    return error_from_errno(error, errno, "write", path);
  bool ok = !file->bytes || fwrite(file->bytes, arrlenu(file->bytes), 1, stream) == 1;
  ok &= fclose(stream) == 0;
  file->truncates = false;
  arrfree(file->bytes);
  return ok || error_from_errno(error, errno, "write", path);
}

static void note_size(lane_files *f, const char *path) {
  if (!f->appended)
    sh_new_strdup(f->appended);
  struct stat status;
  if (shgeti(f->appended, path) < 0)
    shput(f->appended, path, stat(path, &status) == 0 ? status.st_size : 0);
}

bool lane_files_take_back(lane_files *f, taro_error *error) {
  for (ptrdiff_t i = 0; i < shlen(f->appended); i++) {
    const struct appended_file *file = &f->appended[i];
    if (file_is_plain(file->key) && truncate(file->key, file->value) != 0)
      return error_from_errno(error, errno, "write", file->key);
  }
  return true;
}

bool lane_files_flush(lane_files *f, const char *folder, taro_error *error) {
  arena scratch = {0};
  bool ok = true;
  size_t kept = 0;
  array_each (file, f->files) {
    const char *path = lane_files_path(&scratch, folder, file->name);
    if (file->appends)
      note_size(f, path);
    ok = ok && (!folder || file_make_folder(path_folder(&scratch, path), 0777, error)) &&
         flush_file(file, path, error);
    if (file->descriptor || !ok)
      f->files[kept++] = *file;
    else
      arrfree(file->name);
  }
  if (f->files)
    arrsetlen(f->files, kept);
  f->pending = 0;
  arena_free(&scratch);
  return ok;
}

lane_files lane_files_copy(const lane_files *f) {
  lane_files copy = {.pending = f->pending};
  array_each (file, f->files) {
    struct lane_file twin = {
        .descriptor = file->descriptor, .appends = file->appends, .truncates = file->truncates};
    array_append(&twin.name, file->name, arrlenu(file->name));
    array_append(&twin.bytes, file->bytes, arrlenu(file->bytes));
    arrput(copy.files, twin);
  }
  return copy;
}

void lane_files_free(lane_files *f) {
  array_each (file, f->files) {
    arrfree(file->name);
    arrfree(file->bytes);
  }
  arrfree(f->files);
  shfree(f->appended);
  f->pending = 0;
}
