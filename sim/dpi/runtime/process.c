/* A lane as a process of its own. It prints, exits and crashes as any program does, and the host
 * watches that. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"
#include "runtime.h"

/* Whichever thread talks to the host holds this. The first lets go of it only to run the user's
 * code, so another that opens a file between calls waits for the next. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static uint32_t *outgoing;
static size_t outgoing_bytes;

static void send_message(message_kind kind, uint32_t number, const void *bytes, size_t size) {
  if (!channel_send(CODE_CHANNEL, kind, number, bytes, size))
    _exit(1);
}

/* The bytes are from malloc, and a zero follows them. */
static char *receive(message_head *head) {
  static uint32_t misses;
  channel_wait(&(struct pollfd){CODE_CHANNEL, POLLIN, 0}, 1, -1, &misses);
  char *bytes = channel_get(CODE_CHANNEL, head, sizeof *head) ? calloc(1, head->size + 1) : NULL;
  if (!bytes || !channel_get(CODE_CHANNEL, bytes, head->size))
    _exit(1);
  return bytes;
}

/* The libraries that the program has started with, and how many it has loaded in all. */
static size_t first_libraries;
static unsigned long long noted_loads;

static int count_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  first_libraries++;
  noted_loads = library->dlpi_adds;
  return 0;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *seen) {
  (void)size;
  size_t index = (*(size_t *)seen)++;
  if (index == 0 && library->dlpi_adds == noted_loads)
    return 1;
  noted_loads = library->dlpi_adds;
  if (index >= first_libraries)
    runtime_path(library->dlpi_name, PATH_READ);
  return 0;
}

/* Those that the code has opened count as files that it has read. A wrapper of dlopen would change
 * where the loader looks for them. */
static void note_libraries(void) {
  dl_iterate_phdr(note_library, &(size_t){0});
}

WRAPPED(dlclose);

int wrap_dlclose(void *library) {
  note_libraries();
  return REAL(dlclose)(library);
}

static void make_call(char *bytes) {
  code_call *call = (code_call *)bytes;
  call->limbs = (const uint32_t *)(call + 1);
  call->file = (const char *)(call->limbs + call->rows);
  pthread_mutex_unlock(&turn);
  runtime_call(call);
  note_libraries();
  pthread_mutex_lock(&turn);
  send_message(MESSAGE_DONE, 0, outgoing, outgoing_bytes);
  outgoing_bytes = 0;
}

/* Does as the host says, until it answers. The answer lasts until this thread's next. */
static const char *ask(message_kind kind, uint32_t *number, const void *question, size_t size) {
  static _Thread_local char *answer;
  pthread_mutex_lock(&turn);
  send_message(kind, *number, question, size);
  outgoing_bytes = kind == MESSAGE_EXPORT || kind == MESSAGE_EVAL ? 0 : outgoing_bytes;
  message_head head;
  char *bytes = NULL;
  for (; bytes = receive(&head), head.kind == MESSAGE_CALL; free(bytes))
    make_call(bytes);
  pthread_mutex_unlock(&turn);
  if (head.kind == MESSAGE_FINISH)
    exit(0);
  if (head.kind == MESSAGE_RELEASE) {
    fflush(NULL);
    _exit(0);
  }
  free(answer);
  *number = head.number;
  return answer = bytes;
}

static const char *find_path(void *host, const char *name, path_use use, int *failure) {
  (void)host;
  uint32_t number = use;
  const char *path = ask(MESSAGE_PATH, &number, name, strlen(name));
  *failure = (int)number;
  return number ? NULL : path;
}

static const char *plusarg(void *host, uint32_t index) {
  (void)host;
  const char *text = ask(MESSAGE_PLUSARG, &index, NULL, 0);
  return index ? NULL : text;
}

WRAPPED(system);

int wrap_system(const char *command) {
  uint32_t status = 0;
  if (!command)
    return 1;
  ask(MESSAGE_COMMAND, &status, command, strlen(command));
  return (int)status << 8;
}

static uint32_t *message(void *host, uint32_t rows) {
  (void)host;
  free(outgoing);
  outgoing_bytes = rows * sizeof *outgoing;
  if (!(outgoing = calloc(rows + 1, sizeof *outgoing)))
    abort();
  return outgoing;
}

static const uint32_t *call_export(void *host, uint32_t index, uint32_t rows) {
  (void)host;
  outgoing[outgoing_bytes / sizeof rows] = rows;
  return (const uint32_t *)ask(MESSAGE_EXPORT, &index, outgoing, outgoing_bytes + sizeof rows);
}

static const uint32_t *eval(void *host) {
  (void)host;
  int own_errno = errno;
  const char *seen = ask(MESSAGE_EVAL, &(uint32_t){0}, outgoing, outgoing_bytes);
  errno = own_errno;
  return (const uint32_t *)seen;
}

static void expect(void *host, const void *model, size_t bytes, const void *context) {
  (void)host, (void)model, (void)bytes, (void)context;
}

static bool tell(void *host, harness_topic topic, const char *text) {
  (void)host;
  uint32_t number = topic;
  ask(MESSAGE_TELL, &number, text, strlen(text));
  return number;
}

static void end(void *host, int status, const char *text) {
  (void)host;
  ask(MESSAGE_FAIL, &(uint32_t){0}, text, strlen(text));
  _exit(status);
}

static uint32_t string_bytes(void *host) {
  (void)host;
  uint32_t bytes = 0;
  ask(MESSAGE_STRING_BYTES, &bytes, NULL, 0);
  return bytes;
}

static const code_services services = {.find_path = find_path,
                                       .plusarg = plusarg,
                                       .message = message,
                                       .call_export = call_export,
                                       .eval = eval,
                                       .expect = expect,
                                       .end = end,
                                       .tell = tell,
                                       .string_bytes = string_bytes};

/* This runs before any constructor, also those of shared libraries. */
static void attach(void) {
  runtime.services = &services;
  setvbuf(stdout, NULL, _IONBF, 0);
  fcntl(CODE_CHANNEL, F_SETFD, FD_CLOEXEC);
  dl_iterate_phdr(count_library, NULL);
}

__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = attach;

/* The linker starts the program here, since a harness has a main() of its own. */
int serve_host(void) __asm__("__wrap_main");

int serve_host(void) {
  ask(MESSAGE_DONE, &(uint32_t){0}, NULL, 0);
  return 1;
}
