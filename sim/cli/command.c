#include "sim/cli/command.h"

#include <ctype.h>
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

void *command_allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) {
    perror("taro-sim");
    abort();
  }
  return memory;
}

/* As $'...', so that the command stays on one line and says nothing to a terminal. */
static char *escape(char *quoted, const char *word) {
  char *out = stpcpy(quoted, "$'");
  for (const unsigned char *at = (const unsigned char *)word; *at; at++)
    out += snprintf(out, 5, iscntrl(*at) || strchr("'\\", *at) ? "\\%03o" : "%c", *at);
  *out = '\'';
  return quoted;
}

char *command_quote(const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
  bool needs_quotes = !*word || word[strspn(word, plain)];
  char *quoted = command_allocate(4 * strlen(word) + 4);
  for (const char *at = word; *at; at++)
    if (iscntrl((unsigned char)*at))
      return escape(quoted, word);
  char *out = stpcpy(quoted, needs_quotes ? "'" : "");
  for (; *word; word++)
    out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
  *out = needs_quotes ? '\'' : '\0';
  return quoted;
}

void command_print_quoted(const char *before, const char *word) {
  char *quoted = command_quote(word);
  fprintf(stderr, "%s%s", before, quoted);
  free(quoted);
}
