#include "sim/regress/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "sim/base/array.h"

typedef struct {
  uint64_t size, hash;
} entry_head;

bool journal_can_lie_beside(const char *report) {
  struct stat status;
  return report && strncmp(report, "/dev/", 5) != 0 &&
         (stat(report, &status) != 0 || S_ISREG(status.st_mode));
}

bool journal_open(journal *j, const char *path, taro_error *error) {
  int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return error_from_errno(error, errno, "write", path);
  /* Some cluster file systems have no locks, and that should stop no run. */
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    return error_set(error, TARO_BAD_INPUT, "another run is writing %s", path);
  }
  *j = (journal){path, descriptor};
  return true;
}

/* Returns how many bytes there were before the end, or -1. */
static ssize_t read_all(int descriptor, char *bytes, size_t size, off_t at) {
  size_t done = 0;
  for (ssize_t got = 1; got > 0 && done < size; done += (size_t)got)
    if ((got = TEMP_FAILURE_RETRY(pread(descriptor, bytes + done, size - done, at + (off_t)done))) <
        0)
      return -1;
  return (ssize_t)done;
}

/* Leaves `*whole` false at the end of the file, and at an entry that was cut off. */
static bool read_entry(const journal *j, off_t at, off_t end, char **body, bool *whole) {
  entry_head head = {0};
  ssize_t got = read_all(j->descriptor, (char *)&head, sizeof head, at);
  *whole = got == sizeof head && head.size > 0 && head.size <= (uint64_t)(end - at) - sizeof head;
  if (!*whole)
    return got >= 0;
  arrsetlen(*body, head.size);
  got = read_all(j->descriptor, *body, head.size, at + got);
  *whole = (uint64_t)got == head.size && XXH3_64bits(*body, head.size) == head.hash;
  return got >= 0;
}

bool journal_read(journal *j, journal_taker *take, void *context, taro_error *error) {
  char *body = NULL;
  off_t at = 0;
  off_t end = lseek(j->descriptor, 0, SEEK_END);
  bool ok = true;
  for (bool whole = take != NULL; ok && whole;) {
    ok = (read_entry(j, at, end, &body, &whole) ||
          error_from_errno(error, errno, "read", j->path)) &&
         (!whole || take(context, body, arrlenu(body), error));
    at += whole ? (off_t)(sizeof(entry_head) + arrlenu(body)) : 0;
  }
  arrfree(body);
  return ok &&
         (ftruncate(j->descriptor, at) == 0 || error_from_errno(error, errno, "write", j->path));
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
  for (ssize_t written = 0; size > 0; bytes += written, size -= (size_t)written)
    if ((written = TEMP_FAILURE_RETRY(write(descriptor, bytes, size))) < 0)
      return false;
  return true;
}

bool journal_append(journal *j, const void *bytes, size_t size, taro_error *error) {
  entry_head head = {size, XXH3_64bits(bytes, size)};
  return (write_all(j->descriptor, (const char *)&head, sizeof head) &&
          write_all(j->descriptor, bytes, size)) ||
         error_from_errno(error, errno, "write", j->path);
}

void journal_close(journal *j, bool keep) {
  if (!j->path)
    return;
  if (!keep)
    unlink(j->path);
  close(j->descriptor);
  *j = (journal){0};
}
