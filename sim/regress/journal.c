#include "sim/regress/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include "sim/base/file.h"

typedef struct {
  uint64_t size, hash;
} entry_head;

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

bool journal_read(journal *j, journal_taker *take, void *context, taro_error *error) {
  arena scratch = {0};
  size_t size = 0;
  size_t at = 0;
  const char *bytes = take ? file_read(&scratch, j->path, &size, error) : "";
  bool ok = bytes != NULL;
  for (entry_head head; ok && size - at >= sizeof head; at += sizeof head + head.size) {
    memcpy(&head, bytes + at, sizeof head);
    const char *body = bytes + at + sizeof head;
    if (head.size > size - at - sizeof head || XXH3_64bits(body, head.size) != head.hash)
      break;
    ok = take(context, body, head.size, error);
  }
  arena_free(&scratch);
  return ok && (ftruncate(j->descriptor, (off_t)at) == 0 ||
                error_from_errno(error, errno, "write", j->path));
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
