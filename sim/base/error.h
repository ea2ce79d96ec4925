/* Filling a taro_error. */
#ifndef TARO_BASE_ERROR_H
#define TARO_BASE_ERROR_H

#include <stdbool.h>

#include "taro/error.h"

/* Each returns false, so that a caller can `return error_set(...)`. */
bool error_set(taro_error *error, taro_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts text before the message, such as the file in which the fault lies. */
bool error_prefix(taro_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "cannot ACTION PATH: reason". The status says whether the user or the machine is at fault. */
bool error_from_errno(taro_error *error, int number, const char *action, const char *path);

/* The static analyzer sees one file at a time, and would follow paths on which they return true. */
#ifdef __clang_analyzer__
#define error_set(...) (error_set(__VA_ARGS__), false)
#define error_prefix(...) (error_prefix(__VA_ARGS__), false)
#define error_from_errno(...) (error_from_errno(__VA_ARGS__), false)
#endif

#endif
