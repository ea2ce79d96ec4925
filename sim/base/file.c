#include "sim/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "sim/base/array.h"
#include "sim/base/digest.h"
#include "sim/base/path.h"

enum { CHUNK = 1 << 16 };

bool file_check_read(gzFile file, const char *path, taro_error *error) {
  int number = errno;
  int code = Z_OK;
  const char *reason = gzerror(file, &code);
  if (code == Z_ERRNO)
    return error_from_errno(error, number, "read", path);
  return code == Z_OK || error_set(error, TARO_BAD_INPUT, "cannot unpack %s", reason);
}

char *file_read(arena *a, const char *path, size_t *size, taro_error *error) {
  gzFile file = gzopen(path, "rbe");
  if (!file) {
    error_from_errno(error, errno, "read", path);
    return NULL;
  }
  char *bytes = NULL;
  size_t length = 0;
  for (int got = 1; got > 0; length += got > 0 ? (size_t)got : 0) {
    arrsetlen(bytes, length + CHUNK);
    got = gzread(file, bytes + length, CHUNK);
  }
  char *copy = file_check_read(file, path, error) ? arena_copy(a, bytes, length) : NULL;
  if (size)
    *size = length;
  gzclose(file);
  arrfree(bytes);
  return copy;
}

char *file_read_raw(arena *a, const char *path, size_t *size, taro_error *error) {
  FILE *file = fopen(path, "rbe");
  char *bytes = NULL;
  for (size_t got = 1; file && got > 0;) {
    got = fread(arraddnptr(bytes, CHUNK), 1, CHUNK, file);
    arrsetlen(bytes, arrlenu(bytes) - CHUNK + got);
  }
  bool ok = (file && !ferror(file)) || error_from_errno(error, errno, "read", path);
  char *copy = ok ? arena_copy(a, bytes, arrlenu(bytes)) : NULL;
  *size = arrlenu(bytes);
  if (file)
    fclose(file);
  arrfree(bytes);
  return copy;
}

bool file_is_plain(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *file_hash(arena *a, const char *path) {
  arena scratch = {0};
  size_t size = 0;
  taro_error ignored;
  const char *text = file_is_plain(path) ? file_read(&scratch, path, &size, &ignored) : NULL;
  const char *hash = text ? digest_of(a, text, size) : NULL;
  arena_free(&scratch);
  return hash;
}

const char *file_identity(arena *a, const char *path) {
  struct stat s;
  if (stat(path, &s) != 0)
    return "";
  return arena_printf(a, "%ju %jd %jd.%ld %jd.%ld", (uintmax_t)s.st_ino, (intmax_t)s.st_size,
                      (intmax_t)s.st_mtim.tv_sec, s.st_mtim.tv_nsec, (intmax_t)s.st_ctim.tv_sec,
                      s.st_ctim.tv_nsec);
}

static const char *resolve(arena *a, const char *path, int *links_left) {
  char *real = realpath(path, NULL);
  if (real) {
    path = arena_strdup(a, real);
    free(real);
    return path;
  }
  if (strcmp(path, ".") == 0 || strlen(path) >= PATH_MAX)
    return path;
  const char *folder = resolve(a, path_folder(a, path), links_left), *name = basename(path);
  if (!*name || strcmp(name, ".") == 0)
    return folder;
  if (strcmp(name, "..") == 0)
    return path_folder(a, folder);
  path = arena_printf(a, "%s/%s", strcmp(folder, "/") ? folder : "", name);
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) || --*links_left < 0)
    return path;
  char *target = arena_alloc(a, PATH_MAX + 1);
  return readlink(path, target, PATH_MAX) > 0 ? resolve(a, path_join(a, folder, target), links_left)
                                              : path;
}

const char *file_resolve(arena *a, const char *path) {
  enum { MOST_LINKS = 40 }; /* as in Linux */
  return resolve(a, path, &(int){MOST_LINKS});
}

bool file_begin(file_draft *draft, const char *path, taro_error *error) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  bool in_place = exists && !S_ISREG(status.st_mode);
  /* A link keeps pointing at the file, which is the one replaced. */
  *draft = (file_draft){.path = exists && !in_place ? realpath(path, NULL) : strdup(path)};
  uint64_t unique = 0;
  char *temporary = NULL;
  if (draft->path && in_place)
    draft->stream = fopen(path, "we");
  else if (draft->path && getrandom(&unique, sizeof unique, 0) > 0 &&
           asprintf(&temporary, "%s.%llx.tmp", draft->path, (unsigned long long)unique) > 0)
    draft->stream = fopen(draft->temporary = temporary, "wxe");
  if (draft->stream)
    return true;
  error_from_errno(error, errno, "write", path);
  file_abandon(draft);
  return false;
}

bool file_commit(file_draft *draft, taro_error *error) {
  bool ok = !ferror(draft->stream);
  int number = errno;
  if (fclose(draft->stream) != 0 ||
      (ok && draft->temporary && rename(draft->temporary, draft->path) != 0)) {
    ok = false;
    number = errno;
  }
  draft->stream = NULL;
  if (!ok)
    error_from_errno(error, number, "write", draft->path);
  file_abandon(draft);
  return ok;
}

void file_abandon(file_draft *draft) {
  if (draft->stream)
    fclose(draft->stream);
  if (draft->temporary)
    unlink(draft->temporary);
  free(draft->temporary);
  free(draft->path);
  *draft = (file_draft){0};
}

bool file_check_writable(const char *path, taro_error *error) {
  struct stat status;
  file_draft draft;
  if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
    return true;
  if (!file_begin(&draft, path, error))
    return false;
  file_abandon(&draft);
  return true;
}

bool file_write(const char *path, const void *data, size_t size, taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  fwrite(data, 1, size, draft.stream);
  return file_commit(&draft, error);
}

static bool put_bytes(const char *path, int flags, uint64_t offset, const char *bytes, size_t size,
                      taro_error *error) {
  int file = (int)TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (file < 0)
    return error_from_errno(error, errno, "write", path);
  ssize_t written = offset ? lseek(file, (off_t)offset, SEEK_SET) : 0;
  for (size_t done = 0; written >= 0 && done < size; done += (size_t)written)
    written = TEMP_FAILURE_RETRY(write(file, bytes + done, size - done));
  int failure = written < 0 ? errno : 0;
  if (close(file) != 0 && !failure)
    failure = errno;
  return !failure || error_from_errno(error, failure, "write", path);
}

bool file_add(const char *path, bool truncates, const char *bytes, size_t size, taro_error *error) {
  return put_bytes(path, truncates ? O_TRUNC : O_APPEND, 0, bytes, size, error);
}

bool file_patch(const char *path, uint64_t offset, const char *bytes, size_t size,
                taro_error *error) {
  return put_bytes(path, 0, offset, bytes, size, error);
}

bool file_make_folder(const char *path, unsigned mode, taro_error *error) {
  arena scratch = {0};
  char *prefix = arena_printf(&scratch, "%s/", path);
  bool ok = true;
  for (char *slash = strchr(prefix + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(prefix, mode) != 0 && errno != EEXIST)
      ok = error_from_errno(error, errno, "make the folder", prefix);
    *slash = '/';
  }
  arena_free(&scratch);
  return ok;
}
