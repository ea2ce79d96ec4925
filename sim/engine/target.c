#include "sim/engine/target.h"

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

bool target_open(target *t, const char *name, const backend_request *request, bool may_interpret,
                 taro_error *error) {
  bool is_cpu = strcmp(name, "cpu") == 0;
  *t = (target){request->binding, .on_device = strcmp(name, "gpu") == 0};
  t->backend = t->on_device ? gpu_backend_open(request, error)
               : is_cpu     ? cpu_backend_open(request, error)
                            : interp_backend_open(request, error);
  if (!t->backend && is_cpu && may_interpret && !has_compiler())
    t->backend = interp_backend_open(request, error);
  return t->backend != NULL;
}

void target_close(target *t) {
  if (t->backend)
    t->backend->ops->close(t->backend);
}
