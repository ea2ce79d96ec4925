#include "sim/cli/command.h"

#include <stdarg.h>

bool command_fail(taro_error *error, taro_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return false;
}

void command_print_quoted(const char *before, const char *word) {
  fputs(before, stderr);
  taro_print_word(stderr, word);
}

void command_print_words(const char *const *words) {
  for (; *words; words++)
    command_print_quoted(" ", *words);
}
