/* What the host does for a lane's C code, whichever way that runs. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/base/text.h"
#include "sim/dpi/include/taro_witness.h"
#include "sim/host/code/code.h"
#include "sim/host/descriptor.h"

/* No design has it, since each of those has a count in its low bits. */
#define PASSING_DESCRIPTOR UINT32_MAX

void services_print(code_lane *lane, const char *text, size_t size) {
  if (lane->is_shared)
    array_append(&lane->last_words, text, size);
  else
    transcript_print(lane->call->transcript, lane->call->text, text, size);
}

int services_read_input(code_lane *lane) {
  reader *r = descriptor_enter(lane->call, SINGLE_FILE);
  return r ? reader_get(r) : EOF;
}

/* Frees the arena. Each lane would otherwise hold a block of one. */
static const char *give_text(code_lane *lane, arena *scratch, const char *text) {
  free(lane->text);
  lane->text = text ? memory_checked(strdup(text)) : NULL;
  arena_free(scratch);
  return lane->text;
}

static bool is_special(const char *name) {
  return (starts_with(name, "/dev/") && !starts_with(name, "/dev/shm/")) ||
         starts_with(name, "/proc/") || starts_with(name, "/sys/");
}

static const char *own_path(host_call *call, arena *a, const char *name) {
  const char *folder = NULL;
  return lane_disk_folder(call, a, &folder) ? lane_files_path(a, folder, name) : NULL;
}

/* A file that the code only looks at is an input too. */
static const char *path_to_read(host_call *call, arena *a, const char *name, bool reads) {
  const char *own = lane_disk_find_own(call, a, name);
  const char *path = own ?: data_files_locate(a, call->lane->test, name);
  if (!own && (file_is_plain(path) || access(path, F_OK) != 0))
    lane_disk_read(call, name);
  /* A folder that the lane has made is in no list of its files. */
  if (!own && call->transcript->files.has_folder && !reads && access(path, F_OK) != 0)
    return own_path(call, a, name);
  return path;
}

/* It is opened and closed as the design would, so that the lane knows the file as its own. */
static const char *path_to_write(host_call *call, arena *a, const char *name, const char *mode,
                                 int *failure) {
  *failure = descriptor_open(call, PASSING_DESCRIPTOR, name, mode);
  descriptor_close(call, PASSING_DESCRIPTOR);
  return *failure ? NULL : lane_disk_find_own(call, a, name);
}

static const char *path_to_change(host_call *call, arena *a, const char *name) {
  const char *path = lane_disk_flush(call) ? own_path(call, a, name) : NULL;
  if (path && access(path_folder(a, name), F_OK) == 0)
    call->has_error = !file_make_folder(path_folder(a, path), 0777, call->error);
  return path;
}

static const char *path_to_witness(host_call *call, arena *a) {
  const char *all = call->prepared->bound->host.witnesses;
  const char *path = all && calls_need_lane(call)
                         ? template_fill(a, all, call->lane->seed, call->lane->test->name)
                         : NULL;
  return path && access(path, F_OK) == 0 ? path : NULL;
}

static bool is_trace(const code_lane *lane, const char *name) {
  array_each (trace, lane->traces)
    if (data_files_are_same(lane->call->prepared->files, *trace, name))
      return true;
  return false;
}

static const char *find_path(code_lane *lane, arena *a, const char *name, path_use use,
                             int *failure) {
  host_call *call = lane->call;
  *failure = EIO;
  if (use == PATH_WITNESS)
    return path_to_witness(call, a);
  if (is_special(name))
    return name;
  /* A replay writes that file in its own time, and what the lane does must not depend on it. */
  if (is_trace(lane, name)) {
    *failure = PATH_IS_TRACE;
    return NULL;
  }
  if (use == PATH_READ || use == PATH_LOOK)
    return path_to_read(call, a, name, use == PATH_READ);
  if (!calls_need_lane(call))
    return NULL;
  return use == PATH_OWN ? path_to_change(call, a, name)
                         : path_to_write(call, a, name, use == PATH_UPDATE ? "r+" : "a", failure);
}

/* These two copy the code's text, so that a bad pointer crashes before anything is begun. */
const char *services_find_path(code_lane *lane, const char *name, path_use use, int *failure) {
  arena a = {0};
  return give_text(lane, &a, find_path(lane, &a, arena_strdup(&a, name), use, failure));
}

int services_run_command(code_lane *lane, const char *command) {
  arena a = {0};
  return command_run(lane->call, give_text(lane, &a, arena_strdup(&a, command)));
}

const char *services_plusarg(code_lane *lane, uint32_t index) {
  const lane_context *of = lane->call->lane;
  if (index >= test_count_words(of->test) ||
      (template_uses(test_word_template(of->test, index), 's') && !calls_need_lane(lane->call)))
    return NULL;
  arena a = {0};
  return give_text(lane, &a, test_word(&a, of->test, index, of->seed));
}

uint32_t *services_message(code_lane *lane, uint32_t rows) {
  host_call *call = lane->call;
  if (call->reply && rows < calls_signature(call)->reply_rows)
    return call->reply + 1;
  services_end(lane, 1, "the design has no room for what its C code gives");
  return NULL;
}

void services_export(code_lane *lane, uint32_t function, uint32_t rows) {
  arrput(lane->exports, ((struct called_export){lane->function, rows}));
  *lane->call->reply = REPLY_EXPORT + function;
}

bool services_tell(code_lane *lane, harness_topic topic, const char *text) {
  const file_home *home = lane->call->lane->home;
  if (topic == TOPIC_LONG_STRING) {
    calls_outgrow_strings(lane->call);
    return true;
  }
  if (topic == TOPIC_TRACE_NAME) {
    arrput(lane->traces, memory_checked(strdup(text)));
    return !lane->owner->image->starts_programs;
  }
  if (topic == TOPIC_OPTIONS) {
    array_clear(lane->options);
    array_append(&lane->options, text, strlen(text) + 1);
  } else {
    array_append(&lane->call->transcript->dumps, text, strlen(text) + 1);
  }
  return home && home->takes_traces;
}

static void fail(code_lane *lane, const char *message) {
  host_call *call = lane->call;
  const dpi_function *f =
      lane->function == NO_INDEX ? NULL : &lane->owner->design->dpi_functions[lane->function];
  if (f) {
    calls_fail(call, "in %s: %s", f->is_harness ? "the harness" : f->name, message);
    return;
  }
  arena a = {0};
  const char *text =
      arena_printf(&a, "as the C code %s: %s", call->reply ? "starts" : "ends", message);
  transcript_fail(call->transcript, text, strlen(text));
  arena_free(&a);
}

/* A condition may give the lane another verdict than its exit status would. */
static void tell_witness(code_lane *lane, taro_witness_ending ending, int status) {
  host_call *call = lane->call;
  arena a = {0};
  const char *path = path_to_witness(call, &a);
  const uint64_t fields[] = {ending, (uint64_t)status};
  if (path && !file_patch(path, offsetof(taro_witness, ending), (const char *)fields, sizeof fields,
                          call->error))
    call->has_error = true;
  arena_free(&a);
}

void services_end(code_lane *lane, int status, const char *message) {
  transcript *t = lane->call->transcript;
  if (!message)
    tell_witness(lane, TARO_WITNESS_EXITED, status);
  if (lane->is_shared) {
    t->is_lanes_own = true;
  } else if (message || status) {
    char exit_call[32];
    snprintf(exit_call, sizeof exit_call, "exit(%d)", status);
    fail(lane, message ?: exit_call);
  } else if (t->verdict != TARO_FAIL) {
    t->verdict = TARO_PASS;
    t->stopped = t->has_exited = true;
  }
}

void services_crash(code_lane *lane, int signal) {
  const char *why = signal == SIGSTKFLT ? "it has overflowed its stack" : strsignal(signal);
  arena a = {0};
  const char *message = arena_printf(&a, "C code has crashed: %s", why);
  if (signal == SIGXCPU && lane->owner->time_limit) {
    tell_witness(lane, TARO_WITNESS_TIMED_OUT, 0);
    message = arena_printf(
        &a, "it has computed for %u s without an eval() that changes anything: see --time-limit",
        lane->owner->time_limit);
  }
  services_end(lane, 1, message);
  arena_free(&a);
}
