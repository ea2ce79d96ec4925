/* Serves the calls of calls.h for the lanes of one simulation. */
#ifndef TARO_HOST_HOST_H
#define TARO_HOST_HOST_H

#include "sim/engine/calls.h"

/* `has_terminal` says that there is one lane, which may read our standard input. Unless `first`
 * is NULL, the lanes are those of that server, which remembers their input and their commands. */
call_server *host_open(const bound_design *bound, bool has_terminal, call_server *first,
                       taro_error *error);

/* Once every transcript has been freed. */
void host_close(call_server *base);

#endif
