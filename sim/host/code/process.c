/* Runs a lane's code as a process of its own, for code that cannot share ours. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/dpi/runtime/channel.h"
#include "sim/host/code/code.h"

enum { MOST_PROCESSES = 256, LARGEST_MESSAGE = 4 * REPLY_MOST_ROWS + 4 };

typedef struct {
  process process;
  int channel;
  uint32_t misses; /* for channel_wait */
  bool has_ended;
} instance;

/* Returns false at the end of its output. */
static bool take_output(code_lane *lane) {
  const instance *in = lane->instance;
  char text[4096];
  ssize_t got = 0;
  while ((got = TEMP_FAILURE_RETRY(read(in->process.output, text, sizeof text))) > 0)
    services_print(lane, text, (size_t)got);
  return got < 0;
}

static int reap(instance *in) {
  arena scratch = {0};
  int status = process_wait(&in->process, &scratch).status;
  arena_free(&scratch);
  in->has_ended = true;
  return status;
}

/* `is_expected` says that it was told to end, and so gives the lane no verdict if all goes well. */
static void take_end(code_lane *lane, bool is_expected) {
  take_output(lane);
  int status = reap(lane->instance);
  if (status > 128 && status - 128 < SIGRTMIN)
    services_crash(lane, status - 128);
  else if (status || !is_expected)
    services_end(lane, status, NULL);
}

static void take_limbs(code_lane *lane, const char *bytes, size_t size) {
  uint32_t *limbs = size ? services_message(lane, (uint32_t)(size / sizeof *limbs)) : NULL;
  if (limbs)
    memcpy(limbs, bytes, size / sizeof *limbs * sizeof *limbs);
}

/* Returns whether the process goes on. */
static bool take_message(code_lane *lane, message_head head, const char *bytes) {
  int failure = 0;
  uint32_t rows = 0;
  const char *text = NULL;
  if (head.kind == MESSAGE_PATH || head.kind == MESSAGE_PLUSARG) {
    text = head.kind == MESSAGE_PATH
               ? services_find_path(lane, bytes, (path_use)head.number, &failure)
               : services_plusarg(lane, head.number);
    if (!services_stop(lane))
      channel_send(((instance *)lane->instance)->channel, MESSAGE_ANSWER,
                   text ? 0 : (uint32_t)failure ?: EINVAL, text, text ? strlen(text) : 0);
    return !services_stop(lane);
  }
  if (head.kind == MESSAGE_COMMAND || head.kind == MESSAGE_TELL) {
    int status = head.kind == MESSAGE_TELL ? services_tell(lane, (harness_topic)head.number, bytes)
                                           : services_run_command(lane, bytes);
    if (!services_stop(lane))
      channel_send(((instance *)lane->instance)->channel, MESSAGE_ANSWER, (uint32_t)status, NULL,
                   0);
    return !services_stop(lane);
  }
  if (head.kind == MESSAGE_STRING_BYTES) {
    channel_send(((instance *)lane->instance)->channel, MESSAGE_ANSWER,
                 design_string_bytes(lane->owner->design), NULL, 0);
    return true;
  }
  if (head.kind == MESSAGE_DONE || head.kind == MESSAGE_EVAL) {
    take_limbs(lane, bytes, head.size);
    lane->is_in_eval |= head.kind == MESSAGE_EVAL;
  } else if (head.kind == MESSAGE_EXPORT && head.size >= sizeof rows && lane->call->reply) {
    memcpy(&rows, bytes + head.size - sizeof rows, sizeof rows);
    take_limbs(lane, bytes, head.size - sizeof rows);
    services_export(lane, head.number, rows);
  } else {
    services_end(lane, 1, bytes);
  }
  return false;
}

/* Follows a stretch of the code. It is zeroed at the start of that. */
typedef struct {
  int64_t next_look;
  double first_seconds; /* of CPU time, at the first look */
} stopwatch;

enum { LOOK_MILLISECONDS = 250 };

static bool has_run_out(const code_lane *lane, stopwatch *watch) {
  int64_t now = channel_nanoseconds(), due = watch->next_look;
  clockid_t clock;
  if (!lane->owner->time_limit || now < due)
    return false;
  watch->next_look = now + LOOK_MILLISECONDS * INT64_C(1000000);
  if (!due || clock_getcpuclockid(((instance *)lane->instance)->process.id, &clock) != 0)
    return false;
  double seconds = clock_read(clock);
  watch->first_seconds = watch->first_seconds > 0 ? watch->first_seconds : seconds;
  return seconds - watch->first_seconds >= lane->owner->time_limit;
}

/* A child of its own may still hold the channel open. */
static bool has_exited(const instance *in) {
  siginfo_t end = {0};
  waitid(P_PID, (id_t)in->process.id, &end, WEXITED | WNOHANG | WNOWAIT);
  return end.si_pid && !poll(&(struct pollfd){in->channel, POLLIN, 0}, 1, 0);
}

/* Serves the process until it is through with what it was asked, or has ended. */
static void follow(code_lane *lane, bool expects_end) {
  instance *in = lane->instance;
  stopwatch watch = {0};
  struct pollfd ends[] = {{in->channel, POLLIN, 0}, {in->process.output, POLLIN, 0}};
  char *bytes = NULL;
  for (bool goes_on = true; goes_on;) {
    if (!channel_wait(ends, 2, LOOK_MILLISECONDS, &in->misses) && has_exited(in)) {
      take_end(lane, expects_end);
      break;
    }
    ends[1].fd = ends[1].revents && !take_output(lane) ? -1 : ends[1].fd;
    if (has_run_out(lane, &watch)) {
      kill(in->process.id, SIGKILL);
      reap(in);
      services_crash(lane, SIGXCPU);
      break;
    }
    if (!ends[0].revents)
      continue;
    message_head head;
    goes_on = channel_get(in->channel, &head, sizeof head) && head.size <= LARGEST_MESSAGE;
    arrsetlen(bytes, goes_on ? head.size + 1 : 1);
    arrlast(bytes) = '\0';
    if (goes_on && channel_get(in->channel, bytes, head.size)) {
      goes_on = take_message(lane, head, bytes);
    } else {
      shutdown(in->channel, SHUT_RDWR);
      take_end(lane, expects_end);
      goes_on = false;
    }
  }
  arrfree(bytes);
}

static void start(code_lane *lane) {
  host_call *call = lane->call;
  arena scratch = {0};
  instance in = {0};
  const char *argv[] = {file_resolve(&scratch, lane->owner->image->path), NULL};
  call->has_error =
      !process_start_talking(&in.process, argv, CODE_CHANNEL, &in.channel, call->error);
  arena_free(&scratch);
  if (call->has_error)
    return;
  fcntl(in.process.output, F_SETFL, O_NONBLOCK);
  lane->instance = memcpy(memory_checked(malloc(sizeof in)), &in, sizeof in);
  follow(lane, false);
}

static void make_call(code_lane *lane, const code_call *call) {
  char *bytes = NULL;
  array_append(&bytes, call, sizeof *call);
  array_append(&bytes, call->limbs, call->rows * sizeof *call->limbs);
  array_append(&bytes, call->file, strlen(call->file));
  channel_send(((instance *)lane->instance)->channel, MESSAGE_CALL, 0, bytes, arrlenu(bytes));
  arrfree(bytes);
  follow(lane, false);
}

static void answer(code_lane *lane, const uint32_t *limbs, uint32_t rows) {
  channel_send(((instance *)lane->instance)->channel, MESSAGE_ANSWER, 0, limbs,
               rows * sizeof *limbs);
  follow(lane, false);
}

static void finish(code_lane *lane) {
  channel_send(((instance *)lane->instance)->channel, MESSAGE_FINISH, 0, NULL, 0);
  follow(lane, true);
}

/* It gets a moment to write what its streams hold. */
static void release(code_lane *lane) {
  enum { PATIENT_MILLISECONDS = 2000 };
  instance *in = lane->instance;
  if (!in->has_ended) {
    channel_send(in->channel, MESSAGE_RELEASE, 0, NULL, 0);
    poll(&(struct pollfd){in->channel, POLLRDHUP, 0}, 1, PATIENT_MILLISECONDS);
    kill(in->process.id, SIGKILL);
    reap(in);
  }
  close(in->channel);
  free(in);
}

static void close_host(code_host *host) {
  (void)host;
}

code_host *process_open(void) {
  static const code_way way = {start, make_call, answer, finish, release, close_host, NULL};
  code_host *host = memory_checked(malloc(sizeof *host));
  *host = (code_host){&way, .most_lanes = MOST_PROCESSES};
  return host;
}
