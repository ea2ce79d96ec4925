#include "sim/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <sched.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/base/array.h"

bool process_start(process *p, const char *const *argv, const char *folder, taro_error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return error_set(error, TARO_MACHINE, "cannot run %s: %s", argv[0], strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  if (folder)
    posix_spawn_file_actions_addchdir_np(&actions, folder);
  int number = posix_spawnp(&p->id, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (number != 0) {
    close(ends[0]);
    return error_set(error, TARO_MACHINE, "cannot run %s: %s", argv[0], strerror(number));
  }
  p->output = ends[0];
  return true;
}

process_result process_wait(process *p, arena *a) {
  char *text = NULL;
  char chunk[4096];
  for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(p->output, chunk, sizeof chunk))) > 0;)
    array_append(&text, chunk, (size_t)got);
  close(p->output);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(p->id, &status, 0));
  process_result result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                           arena_copy(a, text, arrlenu(text))};
  arrfree(text);
  return result;
}

bool process_run(arena *a, const char *const *argv, const char *folder, process_result *result,
                 taro_error *error) {
  process p = {0};
  if (!process_start(&p, argv, folder, error))
    return false;
  *result = process_wait(&p, a);
  return true;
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
