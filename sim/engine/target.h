/* A binding, and the back end that was opened for it. */
#ifndef TARO_ENGINE_TARGET_H
#define TARO_ENGINE_TARGET_H

#include "sim/backend/backend.h"

typedef struct {
  const binding *binding;
  backend *backend;
  bool on_device; /* it computes beside the workers, and not on them */
} target;

/* `name` is "gpu", "cpu" or "interp". With `may_interpret`, the interpreter stands in for the CPU's
 * kernel on a machine that has no C compiler. */
bool target_open(target *t, const char *name, const backend_request *request, bool may_interpret,
                 taro_error *error);
void target_close(target *t);

#endif
