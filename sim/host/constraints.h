/* Serves the solver's calls: see sim/solve/message.h. */
#ifndef TARO_HOST_CONSTRAINTS_H
#define TARO_HOST_CONSTRAINTS_H

#include "sim/engine/calls.h"

typedef struct constraint_host constraint_host;

/* Reads the design's messages. Returns NULL if one is damaged, or does not fit its call. */
constraint_host *constraints_open(const bound_design *bound, taro_error *error);
void constraints_close(constraint_host *host);

void serve_constraints(host_call *call);

#endif
