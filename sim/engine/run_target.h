/* A binding, and the back end that was opened for it. */
#ifndef TARO_ENGINE_RUN_TARGET_H
#define TARO_ENGINE_RUN_TARGET_H

#include "sim/backend/backend.h"

typedef struct {
  const binding *binding;
  backend *backend;
  bool on_device; /* it computes beside the workers, and not on them */
} run_target;

/* `name` is "gpu", "cpu" or "interp". */
bool run_target_open(run_target *t, const char *name, const backend_request *request,
                     taro_error *error);
void run_target_close(run_target *t);

#endif
