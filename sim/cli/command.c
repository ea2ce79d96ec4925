#include "sim/cli/command.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool command_fail(taro_error *error, taro_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return false;
}

void command_print_notes(const char *const *notes) {
  for (; *notes; notes++)
    fprintf(stderr, "%s\n", *notes);
}

void *command_allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) {
    perror("taro-sim");
    abort();
  }
  return memory;
}

char *command_quote(const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
  bool needs_quotes = !*word || word[strspn(word, plain)];
  char *quoted = command_allocate(4 * strlen(word) + 3);
  char *out = stpcpy(quoted, needs_quotes ? "'" : "");
  for (; *word; word++)
    out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
  *out = needs_quotes ? '\'' : '\0';
  return quoted;
}
