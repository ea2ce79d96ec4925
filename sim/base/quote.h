/* Users' text, made safe for a terminal, a shell or a glob. taro/sim.h declares the first two. */
#ifndef TARO_BASE_QUOTE_H
#define TARO_BASE_QUOTE_H

#include "sim/base/arena.h"
#include "taro/sim.h"

/* A glob that matches only this name. */
const char *quote_glob(arena *a, const char *name);

#endif
