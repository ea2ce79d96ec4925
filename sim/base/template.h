/* Text in which %s stands for a lane's seed, %t for its test, and %% for a per cent sign. */
#ifndef TARO_BASE_TEMPLATE_H
#define TARO_BASE_TEMPLATE_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/base/arena.h"

bool template_uses(const char *text, char letter);

/* The test's name is made safe as one part of a path, and different names stay different. With a
 * NULL name, %t stays as it is. */
const char *template_fill(arena *a, const char *text, uint64_t seed, const char *test_name);

/* A template that gives `text` itself. */
const char *template_quote(arena *a, const char *text);

#endif
