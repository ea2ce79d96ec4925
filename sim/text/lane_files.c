#include "sim/text/lane_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"

/* One opening of a file, or several in turn. */
struct lane_file {
  uint32_t descriptor; /* 0 once it is closed */
  bool appends;
  bool truncates;     /* at the next flush */
  bool is_made;       /* it has been flushed before */
  char *name, *bytes; /* stb_ds arrays; a zero byte ends the name */
};

struct appended_file {
  char *key;
  off_t value;
};

static bool names(uint32_t descriptor, uint32_t file) {
  return (descriptor | file) & SINGLE_FILE ? descriptor == file : (descriptor & file) != 0;
}

static void close_files(lane_files *f, uint32_t descriptor) {
  array_each (file, f->files)
    if (names(descriptor, file->descriptor))
      file->descriptor = 0;
}

/* The latest opening of what may be the same file. */
static struct lane_file *find_earlier(const lane_files *f, const char *name) {
  for (size_t i = arrlenu(f->files); i-- > 0;)
    if (strcmp(basename(f->files[i].name), basename(name)) == 0)
      return &f->files[i];
  return NULL;
}

/* A testbench may open a file, add a line and close it in every cycle. That takes one entry. */
static void open_file(lane_files *f, const printer *p, const uint32_t *limbs) {
  struct lane_file file = {.descriptor = limbs[0]};
  printer_append(p, &file.name, limbs);
  file.appends = arrlenu(file.name) && *file.name == 'a';
  file.truncates = !file.appends;
  if (arrlenu(file.name))
    arrdel(file.name, 0);
  arrput(file.name, '\0');
  close_files(f, file.descriptor);
  struct lane_file *earlier = find_earlier(f, file.name);
  if (earlier && earlier->descriptor && !f->shares_a_file) {
    f->shares_a_file = true;
    f->pending = 0;
  }
  if (!earlier || f->shares_a_file || strcmp(earlier->name, file.name) != 0) {
    arrput(f->files, file);
    f->pending += sizeof file + arrlenu(file.name);
    return;
  }
  arrfree(file.name);
  earlier->descriptor = file.descriptor;
  earlier->truncates |= file.truncates;
  if (file.truncates)
    array_clear(earlier->bytes);
}

/* The text is made once, in the first place that takes it. */
static void write_files(lane_files *f, char **printed, const printer *p, const uint32_t *limbs) {
  char **first = descriptor_prints(limbs[0]) ? printed : NULL;
  size_t start = first ? arrlenu(*first) : 0;
  if (first)
    printer_append(p, first, limbs);
  array_each (file, f->files) {
    if (!names(limbs[0], file->descriptor))
      continue;
    size_t before = arrlenu(file->bytes);
    if (first) {
      array_append(&file->bytes, *first + start, arrlenu(*first) - start);
    } else {
      first = &file->bytes;
      start = before;
      printer_append(p, first, limbs);
    }
    f->pending += arrlenu(file->bytes) - before;
  }
}

void lane_files_take(lane_files *f, char **printed, const printer *p, const uint32_t *limbs) {
  if (p->effect.kind == EFFECT_WRITE)
    write_files(f, printed, p, limbs);
  else if (p->effect.kind == EFFECT_OPEN)
    open_file(f, p, limbs);
  else
    close_files(f, limbs[0]);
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

/* In a folder that has just been made there is no link, so the guard need not look at the disk. */
static bool admit(arena *a, const file_place *to, bool is_folder_new, const char *name,
                  const char *path, taro_error *error) {
  guarded_file file = {GUARD_DESIGN_OUTPUT, "the design's output", .path = path};
  if (is_folder_new && to->resolved && !strchr(name, '/'))
    file.absent_at = arena_printf(a, "%s/%s", to->resolved, name);
  if (!to->declares)
    return guard_try_file(to->guard, &file, error);
  guard_declare_file(to->guard, &file);
  return guard_check(to->guard, error);
}

static bool make_folders(arena *a, lane_files *f, const file_place *to, const char *name,
                         const char *path, taro_error *error) {
  bool is_needed = to->folder && (!f->has_folder || strchr(name, '/'));
  f->has_folder = true;
  return !is_needed || file_make_folder(path_folder(a, path), 0777, error);
}

static bool flush_file(arena *a, lane_files *f, struct lane_file *file, const file_place *to,
                       bool is_folder_new, taro_error *error) {
  if (file->is_made && !file->truncates && !arrlenu(file->bytes))
    return true;
  const char *path = lane_files_path(a, to->folder, file->name);
  if (!file->is_made && ((to->guard && !admit(a, to, is_folder_new, file->name, path, error)) ||
                         !make_folders(a, f, to, file->name, path, error)))
    return false;
  if (!file->is_made && file->appends)
    note_size(f, path);
  bool ok = file_add(path, file->truncates, file->bytes, arrlenu(file->bytes), error);
  file->is_made = true;
  file->truncates = false;
  array_clear(file->bytes);
  return ok;
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static bool make_own_folder(lane_files *f, const file_place *to) {
  if (!to->folder || f->has_folder || !arrlenu(f->files))
    return false;
  bool is_new = mkdir(to->folder, 0777) == 0;
  f->has_folder = is_new || errno == EEXIST;
  return is_new;
}

bool lane_files_flush(lane_files *f, const file_place *to, taro_error *error) {
  arena scratch = {0};
  bool is_folder_new = make_own_folder(f, to);
  bool ok = true;
  size_t kept = 0;
  array_each (file, f->files) {
    ok = ok && flush_file(&scratch, f, file, to, is_folder_new, error);
    if (file->descriptor || !ok) {
      f->files[kept++] = *file;
    } else {
      arrfree(file->name);
      arrfree(file->bytes);
    }
  }
  if (f->files)
    arrsetlen(f->files, kept);
  f->pending = 0;
  arena_free(&scratch);
  return ok;
}

lane_files lane_files_copy(const lane_files *f) {
  lane_files copy = {.pending = f->pending, .shares_a_file = f->shares_a_file};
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
  *f = (lane_files){0};
}
