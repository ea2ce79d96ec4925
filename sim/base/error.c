#include "sim/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#undef error_set
#undef error_prefix
#undef error_from_errno

bool error_set(taro_error *error, taro_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return false;
}

bool error_prefix(taro_error *error, const char *format, ...) {
  taro_error cause = *error;
  char prefix[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(prefix, sizeof prefix, format, arguments);
  va_end(arguments);
  return error_set(error, cause.status, "%s%s", prefix, cause.message);
}

bool error_from_errno(taro_error *error, int number, const char *action, const char *path) {
  bool bad_path = number == ENOENT || number == ENOTDIR || number == EISDIR || number == EACCES ||
                  number == ENAMETOOLONG || number == ELOOP || number == EEXIST;
  return error_set(error, bad_path ? TARO_BAD_INPUT : TARO_MACHINE, "cannot %s %s: %s", action,
                   path, strerror(number));
}
