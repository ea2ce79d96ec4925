/* taro-sim info: describes a design and its kernels. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/cli/command.h"

enum { SCHEDULE, DOT, EMIT, COVERAGE };
enum { KERNEL_PATH_SIZE = PATH_MAX + 16 };

static bool cannot_write(const char *path, taro_error *error) {
  bool is_machine = errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EFBIG;
  return command_fail(error, is_machine ? TARO_MACHINE : TARO_BAD_INPUT, "cannot write %s: %s",
                      path, strerror(errno));
}

static bool write_file(taro_sim *sim, bool for_gpu, const char *path, bool is_source,
                       taro_error *error) {
  FILE *stream = fopen(path, "we");
  if (!stream)
    return cannot_write(path, error);
  taro_inspection streams = {.dot = is_source ? NULL : stream, .source = is_source ? stream : NULL};
  bool ok = taro_sim_inspect(sim, for_gpu, &streams, error);
  bool written = !ferror(stream);
  written = fclose(stream) == 0 && written;
  return ok && (written || cannot_write(path, error));
}

static const char *kernel_path(char path[static KERNEL_PATH_SIZE], const char *folder,
                               bool for_gpu) {
  snprintf(path, KERNEL_PATH_SIZE, "%s/kernel.%s", folder, for_gpu ? "cu" : "c");
  return path;
}

static bool emit(taro_sim *sim, const char *folder, taro_error *error) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST)
    return cannot_write(folder, error);
  char path[KERNEL_PATH_SIZE];
  return write_file(sim, true, kernel_path(path, folder, true), true, error) &&
         write_file(sim, false, kernel_path(path, folder, false), true, error);
}

static void declare_outputs(const invocation *call) {
  char path[KERNEL_PATH_SIZE];
  taro_options_declare_file(call->options, TARO_FILE_WRITTEN, "--dot", call->values[DOT]);
  for (int for_gpu = 0; call->values[EMIT] && for_gpu < 2; for_gpu++)
    taro_options_declare_file(call->options, TARO_FILE_WRITTEN, "--emit",
                              kernel_path(path, call->values[EMIT], for_gpu));
}

static bool info(const invocation *call, taro_error *error) {
  const char *backend = taro_options_get(call->options, "backend");
  bool for_gpu = !backend || strcmp(backend, "gpu") == 0 || strcmp(backend, "auto") == 0;
  taro_inspection streams = {.summary = stdout, .schedule = call->values[SCHEDULE] ? stdout : NULL};
  if (call->values[COVERAGE] && !taro_options_set(call->options, "coverage", "/dev/null", error))
    return false;
  declare_outputs(call);
  taro_sim *sim = taro_sim_create(call->design, call->options, error);
  bool ok = sim && taro_sim_inspect(sim, for_gpu, &streams, error) &&
            (!call->values[DOT] || write_file(sim, for_gpu, call->values[DOT], false, error)) &&
            (!call->values[EMIT] || emit(sim, call->values[EMIT], error));
  taro_sim_destroy(sim);
  return ok;
}

const command info_command = {
    .name = "info",
    .usage = "DESIGN [--schedule] [--dot FILE] [--emit DIR] [options]",
    .summary = "describe a design and its kernel: the GPU's, unless --backend cpu",
    .groups = TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_ENGINE,
    .options = {[SCHEDULE] = {"schedule", NULL, "also print the kernel's loop nest", 0},
                [DOT] = {"dot", "FILE", "write the partitions, for Graphviz", 0},
                [EMIT] = {"emit", "DIR", "write the generated kernel.cu and kernel.c there", 0},
                [COVERAGE] = {"coverage", NULL, "the kernel of a run that takes coverage", 0}},
    .run = info,
};
