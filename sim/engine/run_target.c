#include "sim/engine/run_target.h"

#include <string.h>

bool run_target_open(run_target *t, const char *name, const backend_request *request,
                     taro_error *error) {
  *t = (run_target){request->binding, .on_device = strcmp(name, "gpu") == 0};
  t->backend = t->on_device               ? gpu_backend_open(request, error)
               : strcmp(name, "cpu") == 0 ? cpu_backend_open(request, error)
                                          : interp_backend_open(request, error);
  return t->backend != NULL;
}

void run_target_close(run_target *t) {
  if (t->backend)
    t->backend->ops->close(t->backend);
}
