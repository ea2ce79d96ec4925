/* The files that the user's code opens. The host says where each name leads for this lane. In a
 * library, those that a lane leaves open are closed as it ends. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime.h"

WRAPPED(fopen);
WRAPPED(fopen64);
WRAPPED(open);
WRAPPED(open64);
WRAPPED(creat);
WRAPPED(access);
WRAPPED(stat);
WRAPPED(stat64);
WRAPPED(mkdir);
WRAPPED(unlink);
WRAPPED(remove);
WRAPPED(rename);

/* NULL sets errno. The builder looks for this name, to see whether the code uses files. */
__attribute__((noinline)) const char *runtime_path(const char *name, path_use use) {
  int failure = 0;
  const char *path = *name ? runtime.services->find_path(runtime.host, name, use, &failure) : name;
  if (!path && failure == PATH_IS_TRACE)
    runtime.services->end(runtime.host, 1,
                          "not supported: a harness that uses its own trace file. Turn its tracing "
                          "off, and give --vcd or --fst");
  errno = path ? errno : failure;
  return path;
}

#if IN_PROCESS
#define note_open(stream, descriptor) ((void)0)
#else
WRAPPED(malloc);
WRAPPED(free);

/* These are not on the lane's heap, where an overrun could make one name another lane's file. */
typedef struct open_file {
  struct open_file *next;
  FILE *stream; /* or NULL */
  int descriptor;
} open_file;

static open_file *open_files;

/* Other lanes have taken the descriptors, which a lone run would not see. */
static void note_open(FILE *stream, int descriptor) {
  if (descriptor < 0 && (errno == EMFILE || errno == ENFILE))
    runtime_fail("the lanes together have too many files open: lower --batch, or raise ulimit -n");
  open_file *file = descriptor < 0 ? NULL : REAL(malloc)(sizeof *file);
  if (!file)
    return;
  *file = (open_file){open_files, stream, descriptor};
  open_files = file;
}
#endif

static bool is_output(const char *name) {
  return !IN_PROCESS && (strcmp(name, "/dev/stdout") == 0 || strcmp(name, "/dev/stderr") == 0);
}

/* The host has made a file that is to be created, so that cannot be exclusive. */
FILE *wrap_fopen(const char *name, const char *mode) {
  if (is_output(name))
    return stdout;
  bool updates = strchr(mode, '+');
  const char *path = runtime_path(name, *mode != 'r' ? PATH_CREATE
                                        : updates    ? PATH_UPDATE
                                                     : PATH_READ);
  if (!path)
    return NULL;
  FILE *stream = REAL(fopen)(path, (char[]){*mode, 'e', updates ? '+' : '\0', '\0'});
  note_open(stream, stream ? fileno(stream) : -1);
  return stream;
}

FILE *wrap_fopen64(const char *name, const char *mode) {
  return wrap_fopen(name, mode);
}

static int open_with(const char *name, int flags, mode_t mode) {
  if (is_output(name))
    return STDOUT_FILENO;
  bool writes = (flags & O_ACCMODE) != O_RDONLY,
       is_new = flags & O_CREAT && flags & (O_TRUNC | O_APPEND);
  const char *path = is_new ? NULL : runtime_path(name, writes ? PATH_UPDATE : PATH_READ);
  if (path && flags & O_CREAT && flags & O_EXCL) {
    errno = EEXIST;
    return -1;
  }
  path = path ?: flags & O_CREAT ? runtime_path(name, PATH_CREATE) : NULL;
  if (!path)
    return -1;
  int descriptor = REAL(open)(path, (flags & ~O_EXCL) | (IN_PROCESS ? 0 : O_CLOEXEC), mode);
  note_open(NULL, descriptor);
  return descriptor;
}

int wrap_open(const char *name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_with(name, flags, mode);
}

int wrap_open64(const char *name, int flags, ...) {
  return open_with(name, flags, 0666);
}

int wrap_creat(const char *name, mode_t mode) {
  return open_with(name, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int wrap_access(const char *name, int mode) {
  const char *path = runtime_path(name, PATH_LOOK);
  return path ? REAL(access)(path, mode) : -1;
}

int wrap_stat(const char *name, struct stat *status) {
  const char *path = runtime_path(name, PATH_LOOK);
  return path ? REAL(stat)(path, status) : -1;
}

int wrap_stat64(const char *name, struct stat64 *status) {
  return wrap_stat(name, (struct stat *)status);
}

int wrap_mkdir(const char *name, mode_t mode) {
  const char *path = runtime_path(name, PATH_OWN);
  return path ? REAL(mkdir)(path, mode) : -1;
}

int wrap_remove(const char *name) {
  const char *path = runtime_path(name, PATH_OWN);
  return path ? REAL(remove)(path) : -1;
}

int wrap_unlink(const char *name) {
  const char *path = runtime_path(name, PATH_OWN);
  return path ? REAL(unlink)(path) : -1;
}

int wrap_rename(const char *from, const char *to) {
  const char *path = runtime_path(from, PATH_UPDATE);
  char *old = path ? strdup(path) : NULL;
  path = old ? runtime_path(to, PATH_CREATE) : NULL;
  int result = path ? REAL(rename)(old, path) : -1;
  free(old);
  return result;
}

#if !IN_PROCESS
WRAPPED(fdopen);
WRAPPED(fclose);
WRAPPED(close);

static open_file **find_file(int descriptor) {
  open_file **link = &open_files;
  while (*link && (*link)->descriptor != descriptor)
    link = &(*link)->next;
  return link;
}

static void forget(int descriptor) {
  open_file **link = find_file(descriptor), *file = *link;
  *link = file ? file->next : NULL;
  REAL(free)(file);
}

FILE *wrap_fdopen(int descriptor, const char *mode) {
  if (descriptor >= 0 && descriptor <= STDERR_FILENO)
    return descriptor == STDIN_FILENO ? stdin : stdout;
  FILE *stream = REAL(fdopen)(descriptor, mode);
  if (stream) {
    forget(descriptor);
    note_open(stream, descriptor);
  }
  return stream;
}

/* Another lane may have been given a stream or a descriptor that this one has closed before. */
int wrap_fclose(FILE *stream) {
  if (streams_are_standard(stream))
    return 0;
  const open_file *file = open_files;
  while (file && file->stream != stream)
    file = file->next;
  if (!file && fileno(stream) >= 0)
    runtime_fail("C code has closed a file that it does not have open");
  if (file)
    forget(file->descriptor);
  return REAL(fclose)(stream);
}

int wrap_close(int descriptor) {
  if (!*find_file(descriptor)) {
    errno = EBADF;
    return descriptor >= 0 && descriptor <= STDERR_FILENO ? 0 : -1;
  }
  forget(descriptor);
  return REAL(close)(descriptor);
}

int files_flush(void) {
  int result = 0;
  for (const open_file *file = open_files; file; file = file->next)
    result |= file->stream ? fflush(file->stream) : 0;
  return result;
}

void files_release(void) {
  while (open_files) {
    open_file *file = open_files;
    open_files = file->next;
    if (file->stream)
      REAL(fclose)(file->stream);
    else
      REAL(close)(file->descriptor);
    REAL(free)(file);
  }
}
#endif
