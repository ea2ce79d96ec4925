#include "sim/engine/run_target.h"

#include <string.h>

#include "sim/base/process.h"

static bool has_compiler(void) {
  const char *argv[] = {"cc", "--version", NULL};
  arena scratch = {0};
  process_result result;
  taro_error error;
  bool found = process_run(&scratch, argv, NULL, &result, &error);
  arena_free(&scratch);
  return found;
}

bool run_target_open(run_target *t, const char *name, const backend_request *request,
                     bool may_interpret, taro_error *error) {
  bool is_cpu = strcmp(name, "cpu") == 0;
  *t = (run_target){request->binding, .on_device = strcmp(name, "gpu") == 0};
  t->backend = t->on_device ? gpu_backend_open(request, error)
               : is_cpu     ? cpu_backend_open(request, error)
                            : interp_backend_open(request, error);
  if (!t->backend && is_cpu && may_interpret && !has_compiler())
    t->backend = interp_backend_open(request, error);
  return t->backend != NULL;
}

void run_target_close(run_target *t) {
  if (t->backend)
    t->backend->ops->close(t->backend);
}
