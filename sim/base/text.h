/* Strings. */
#ifndef TARO_BASE_TEXT_H
#define TARO_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

#endif
