/* The words of a VCD, plain or gzip, read a buffer at a time. */
#ifndef TARO_WAVES_VCD_TOKENS_H
#define TARO_WAVES_VCD_TOKENS_H

#include <stdint.h>
#include <string.h>
#include <zlib.h>

#include "sim/base/error.h"

typedef struct {
  const char *text; /* not ended by a zero byte */
  size_t size;      /* 0 at the end of the file */
} vcd_token;

typedef struct {
  const char *path; /* for messages */
  gzFile file;
  char *buffer; /* an stb_ds array, in which a space follows what has been read */
  size_t at, end;
  bool drained;
  bool in_body; /* past the header, where a word that ends in $end may be a value and its code */
  uint64_t line;
  vcd_token token, previous; /* each lasts as long as it is one of these two */
} vcd_tokens;

/* Takes the descriptor. Call vcd_tokens_close even if this fails. */
bool vcd_tokens_open(vcd_tokens *t, int descriptor, const char *path, taro_error *error);
void vcd_tokens_close(vcd_tokens *t);

/* A last word that no newline follows may be cut, so it is an error, unless it is $end. */
bool vcd_tokens_next(vcd_tokens *t, taro_error *error);

/* As vcd_tokens_next, where the file must go on. `what` is what it is in the middle of. */
bool vcd_tokens_need(vcd_tokens *t, const char *what, taro_error *error);

/* Has the present token read again. */
void vcd_tokens_put_back(vcd_tokens *t);

/* Goes on from the keyword of a section to its $end, or to where that is plainly missing. */
bool vcd_tokens_skip(vcd_tokens *t, taro_error *error);

/* Gives the message the file and the present line, and returns false. */
bool vcd_tokens_fail(const vcd_tokens *t, taro_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The start of the token, fit for a message. */
const char *vcd_token_show(vcd_token token, char text[static 48]);

/* Whether it is $scope, $var or their like. */
bool vcd_token_starts_declaration(vcd_token word);

static inline bool vcd_token_is(vcd_token token, const char *word) {
  return token.size == strlen(word) && memcmp(token.text, word, token.size) == 0;
}

#endif
