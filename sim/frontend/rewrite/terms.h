/* Expressions as they are written. The sized tree has no parentheses, and does not say where a node
 * starts or ends, so this parses the tokens. */
#ifndef TARO_FRONTEND_REWRITE_TERMS_H
#define TARO_FRONTEND_REWRITE_TERMS_H

#include "sim/frontend/rewrite/rules.h"

typedef enum {
  TERM_NUMBER,
  TERM_NAME,          /* with selects, a call or a cast: its operands are indices and arguments */
  TERM_CONCATENATION, /* or a replication */
  TERM_PATTERN,       /* or a stream: it takes its type from where it stands */
  TERM_GROUP,         /* in parentheses */
  TERM_UNARY,
  TERM_BINARY,
  TERM_CHOICE,
} term_kind;

typedef struct term {
  term_kind kind;
  token_span span;
  token_span op; /* the listing has a token for each character of `<=`; the `?` of a choice */
  const char *spelling; /* of the operator, or "" */
  /* Those that are understood and need not be constant. A unary or binary operator and a choice
   * have all of theirs. */
  struct term *operands, *next;
} term;

/* NULL unless the tokens are one expression. */
term *term_parse(const listing *s, token_span tokens);

/* The operator that starts at this token, with the token after it in `*end`. */
const char *term_read_operator(const listing *s, token_id t, token_id *end);

/* Of a binary operator: from 1 for `||`, and 0 for any other text. */
int term_precedence(const char *spelling);

#endif
