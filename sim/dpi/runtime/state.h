/* Which lane the runtime serves, and in which call. This header also compiles as C++. */
#ifndef TARO_DPI_RUNTIME_STATE_H
#define TARO_DPI_RUNTIME_STATE_H

#include "abi.h"

typedef struct {
  const code_services *services;
  void *host;
  const code_call *call; /* the innermost */
  uint32_t scope;
} runtime_state;

extern runtime_state runtime;

#endif
