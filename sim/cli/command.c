#include "sim/cli/command.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

bool command_fail(taro_error *error, taro_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return false;
}

void command_print_quoted(const char *before, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
  if (*word && !word[strspn(word, plain)]) {
    fprintf(stderr, "%s%s", before, word);
    return;
  }
  /* As $'...', so that the command stays on one line and says nothing to a terminal. */
  bool escapes = false;
  for (const char *at = word; *at; at++)
    escapes |= iscntrl((unsigned char)*at) != 0;
  fprintf(stderr, "%s%s", before, escapes ? "$'" : "'");
  for (const unsigned char *at = (const unsigned char *)word; *at; at++)
    if (escapes && (iscntrl(*at) || strchr("'\\", *at)))
      fprintf(stderr, "\\%03o", *at);
    else
      fprintf(stderr, *at == '\'' ? "'\\''" : "%c", *at);
  fputc('\'', stderr);
}

void command_print_words(const char *const *words) {
  for (; *words; words++)
    command_print_quoted(" ", *words);
}
