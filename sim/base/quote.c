#include "sim/base/quote.h"

#include <ctype.h>
#include <string.h>

void taro_print_text(FILE *stream, const char *text, size_t size) {
  for (const unsigned char *at = (const unsigned char *)text; size > 0; at++, size--)
    fprintf(stream, *at < ' ' || *at == 0x7f ? "\\x%02x" : "%c", *at);
}

void taro_print_word(FILE *stream, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
  if (*word && !word[strspn(word, plain)]) {
    fputs(word, stream);
    return;
  }
  /* As $'...', so that the command stays on one line and says nothing to a terminal. */
  bool escapes = false;
  for (const char *at = word; *at; at++)
    escapes |= iscntrl((unsigned char)*at) != 0;
  fputs(escapes ? "$'" : "'", stream);
  for (const unsigned char *at = (const unsigned char *)word; *at; at++)
    if (escapes && (iscntrl(*at) || strchr("'\\", *at)))
      fprintf(stream, "\\%03o", *at);
    else
      fprintf(stream, *at == '\'' ? "'\\''" : "%c", *at);
  fputc('\'', stream);
}

const char *quote_glob(arena *a, const char *name) {
  char *glob = arena_alloc(a, 2 * strlen(name) + 1);
  for (char *out = glob; *name; *out++ = *name++)
    if (strchr("*?[\\", *name))
      *out++ = '\\';
  return glob;
}
