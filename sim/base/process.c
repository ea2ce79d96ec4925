#include "sim/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/base/array.h"
#include "sim/base/file.h"

/* Unless `passed` is NULL, it has a descriptor of ours and the number that the program gets it as.
 */
static bool spawn(process *p, const char *const *argv, const char *folder, bool leads_group,
                  const int *passed, taro_error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return error_set(error, TARO_MACHINE, "cannot run %s: %s", argv[0], strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  if (passed)
    posix_spawn_file_actions_adddup2(&actions, passed[0], passed[1]);
  if (folder)
    posix_spawn_file_actions_addchdir_np(&actions, folder);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, leads_group ? POSIX_SPAWN_SETPGROUP : 0);
  int number = posix_spawnp(&p->id, argv[0], &actions, &attributes, (char *const *)argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (number != 0) {
    close(ends[0]);
    return error_set(error, TARO_MACHINE, "cannot run %s: %s", argv[0], strerror(number));
  }
  p->output = ends[0];
  return true;
}

bool process_start(process *p, const char *const *argv, const char *folder, taro_error *error) {
  return spawn(p, argv, folder, false, NULL, error);
}

bool process_start_talking(process *p, const char *const *argv, int number, int *channel,
                           taro_error *error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return error_set(error, TARO_MACHINE, "cannot run %s: %s", argv[0], strerror(errno));
  bool ok = spawn(p, argv, NULL, false, (int[]){ends[1], number}, error);
  close(ends[1]);
  if (!ok)
    close(ends[0]);
  *channel = ends[0];
  return ok;
}

/* Returns once there is output to read, or its end. SIGTERM lets a compiler remove its temporary
 * files, and SIGKILL follows for a program that ignores it. */
static void await_output(const process *p, const atomic_bool *stop) {
  enum { POLL_MILLISECONDS = 10, PATIENT_POLLS = 20 };
  struct pollfd output = {p->output, POLLIN, 0};
  for (int signals = 0, ready = 0; stop && ready <= 0; ready = poll(&output, 1, POLL_MILLISECONDS))
    if (*stop)
      kill(-p->id, signals++ < PATIENT_POLLS ? SIGTERM : SIGKILL);
}

static process_result collect(process *p, const atomic_bool *stop, arena *a) {
  char *text = NULL;
  char chunk[4096];
  for (ssize_t got = 1; got > 0;) {
    await_output(p, stop);
    got = TEMP_FAILURE_RETRY(read(p->output, chunk, sizeof chunk));
    array_append(&text, chunk, got > 0 ? (size_t)got : 0);
  }
  close(p->output);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(p->id, &status, 0));
  process_result result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                           arena_copy(a, text, arrlenu(text))};
  arrfree(text);
  return result;
}

process_result process_wait(process *p, arena *a) {
  return collect(p, NULL, a);
}

bool process_run_until(arena *a, const char *const *argv, const char *folder,
                       const atomic_bool *stop, process_result *result, taro_error *error) {
  process p = {0};
  if (!spawn(&p, argv, folder, stop != NULL, NULL, error))
    return false;
  *result = collect(&p, stop, a);
  return true;
}

bool process_run(arena *a, const char *const *argv, const char *folder, process_result *result,
                 taro_error *error) {
  return process_run_until(a, argv, folder, NULL, result, error);
}

static void list_children(arena *a, pid_t parent, pid_t **ids) {
  glob_t lists = {0};
  glob(arena_printf(a, "/proc/%d/task/*/children", parent), 0, NULL, &lists);
  for (size_t i = 0; i < lists.gl_pathc; i++) {
    char *rest = file_read(a, lists.gl_pathv[i], NULL, &(taro_error){0});
    for (pid_t id; rest && (id = (pid_t)strtol(rest, &rest, 10)) > 0;)
      arrput(*ids, id);
  }
  globfree(&lists);
}

/* All are listed first, since the children of one that has ended are no longer ours. */
void process_end_descendants(void) {
  arena scratch = {0};
  pid_t *ids = NULL;
  list_children(&scratch, getpid(), &ids);
  for (size_t i = 0; i < arrlenu(ids); i++)
    list_children(&scratch, ids[i], &ids);
  array_each (id, ids)
    kill(*id, SIGTERM);
  arrfree(ids);
  arena_free(&scratch);
}

unsigned process_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

/* The workers have the process's locale, and the caller may have one of its own. */
bool process_check_locale(taro_error *error) {
  locale_t own = uselocale(LC_GLOBAL_LOCALE);
  bool ok = strcmp(nl_langinfo(RADIXCHAR), ".") == 0;
  uselocale(own);
  return (ok && strcmp(nl_langinfo(RADIXCHAR), ".") == 0) ||
         error_set(error, TARO_BAD_INPUT,
                   "the locale's decimal point is not '.': call setlocale(LC_NUMERIC, \"C\")");
}
