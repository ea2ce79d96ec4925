#include "waves/vcd_tokens.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "sim/base/array.h"

enum { READ_BYTES = 1 << 15, LONGEST_TOKEN = 1 << 24, SHOWN_BYTES = 40, END_BYTES = 4 };
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool vcd_tokens_fail(const vcd_tokens *t, taro_error *error, const char *format, ...) {
  char text[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return error_set(error, TARO_BAD_INPUT, "%s:%" PRIu64 ": %s", t->path, t->line, text);
}

const char *vcd_token_show(vcd_token token, char text[static 48]) {
  size_t size = token.size < SHOWN_BYTES ? token.size : SHOWN_BYTES;
  for (size_t i = 0; i < size; i++)
    text[i] = (char)(token.text[i] > ' ' && token.text[i] <= '~' ? token.text[i] : '?');
  stpcpy(text + size, size < token.size ? "..." : "");
  return text;
}

/* Reads on, and keeps the previous token and all from `start` on, which it moves. It is not
 * inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static bool refill(vcd_tokens *t, size_t *start, taro_error *error) {
  size_t kept = t->previous.size, rest = t->end - *start;
  if (rest > LONGEST_TOKEN)
    return vcd_tokens_fail(t, error, "this word is too long for a VCD");
  if (kept)
    memmove(t->buffer, t->previous.text, kept);
  if (rest)
    memmove(t->buffer + kept, t->buffer + *start, rest);
  arrsetlen(t->buffer, kept + rest + READ_BYTES + 1);
  t->previous.text = t->buffer;
  *start = kept;
  t->at = t->end = kept + rest;
  int size = gzread(t->file, t->buffer + t->end, READ_BYTES), code = Z_OK;
  gzerror(t->file, &code);
  if (code == Z_ERRNO)
    return error_from_errno(error, errno, "read", t->path);
  if (size <= 0 && code != Z_OK)
    return vcd_tokens_fail(t, error, "the compressed file is %s",
                           code == Z_BUF_ERROR ? "cut short" : "damaged");
  t->end += (size_t)size;
  t->buffer[t->end] = ' ';
  t->drained = size == 0;
  return true;
}

bool vcd_tokens_open(vcd_tokens *t, int descriptor, const char *path, taro_error *error) {
  *t = (vcd_tokens){path, gzdopen(descriptor, "r"), .line = 1};
  if (!t->file) {
    close(descriptor);
    return error_set(error, TARO_MACHINE, "not enough memory to read %s", path);
  }
  if (!refill(t, &(size_t){0}, error))
    return false;
  size_t mark = strlen(BYTE_ORDER_MARK);
  t->at = t->end >= mark && memcmp(t->buffer, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
  return true;
}

void vcd_tokens_close(vcd_tokens *t) {
  if (t->file)
    gzclose(t->file);
  arrfree(t->buffer);
}

static bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

/* `end` is that of a word of at least END_BYTES. */
static bool ends_section(const char *end) {
  return memcmp(end - END_BYTES, "$end", END_BYTES) == 0;
}

bool vcd_tokens_next(vcd_tokens *t, taro_error *error) {
  t->previous = t->token;
  uint64_t line = t->line;
  size_t start = t->at;
  for (;;) {
    const char *buffer = t->buffer;
    size_t at = t->at;
    for (size_t end = t->end; start == at && at < end && is_blank(buffer[at]); start = ++at)
      t->line += buffer[at] == '\n';
    while ((unsigned char)buffer[at] > ' ' || !is_blank(buffer[at]))
      at++;
    t->at = at;
    if (at < t->end || t->drained)
      break;
    if (!refill(t, &start, error))
      return false;
  }
  if (!t->in_body && t->at - start > END_BYTES && ends_section(t->buffer + t->at))
    t->at -= END_BYTES; /* as in "1ns$end" */
  t->token = (vcd_token){t->buffer + start, t->at - start};
  if (t->token.size == 0)
    t->line = line; /* that of the last word */
  if (t->at < t->end || t->token.size == 0 || vcd_token_is(t->token, "$end"))
    return true;
  return vcd_tokens_fail(
      t, error,
      "the file is cut short: it ends at '%s', without a newline; if it is whole, add one",
      vcd_token_show(t->token, (char[48]){0}));
}

bool vcd_tokens_need(vcd_tokens *t, const char *what, taro_error *error) {
  return vcd_tokens_next(t, error) &&
         (t->token.size || vcd_tokens_fail(t, error, "the file is cut short in %s", what));
}

void vcd_tokens_put_back(vcd_tokens *t) {
  t->at -= t->token.size;
  t->token = t->previous;
}

bool vcd_token_starts_declaration(vcd_token word) {
  return vcd_token_is(word, "$timescale") || vcd_token_is(word, "$scope") ||
         vcd_token_is(word, "$var") || vcd_token_is(word, "$upscope") ||
         vcd_token_is(word, "$enddefinitions");
}

/* Where a writer has left out the $end, reading on to the next would swallow a declaration or the
 * first values. A comment may hold any word. */
bool vcd_tokens_skip(vcd_tokens *t, taro_error *error) {
  bool is_empty = vcd_token_is(t->token, "$upscope") || vcd_token_is(t->token, "$enddefinitions");
  bool is_comment = vcd_token_is(t->token, "$comment");
  while (vcd_tokens_need(t, "a section that has no $end", error)) {
    if (t->token.size >= END_BYTES && ends_section(t->token.text + t->token.size))
      return true;
    if (is_empty || (!is_comment && vcd_token_starts_declaration(t->token))) {
      vcd_tokens_put_back(t);
      return true;
    }
  }
  return false;
}
