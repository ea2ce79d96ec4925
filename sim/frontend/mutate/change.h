/* A change: a mutant as an edit of the listing's tokens. */
#ifndef TARO_FRONTEND_MUTATE_CHANGE_H
#define TARO_FRONTEND_MUTATE_CHANGE_H

#include "sim/frontend/mutate/survey.h"

/* A place in the text: where a token starts, or where it ends. */
typedef uint32_t border;

static inline border border_before(token_id t) {
  return 2 * t;
}
static inline border border_after(token_id t) {
  return 2 * t + 1;
}

/* Tokens, with the blanks and comments between its two borders. */
typedef struct {
  border from, to;
} passage;

static inline passage passage_of(token_span tokens) {
  return (passage){border_before(tokens.first), border_after(tokens.last)};
}

/* How a mark M wraps its host. Only the first two copy text. */
typedef enum {
  FORM_CHOICE,    /* (M ? (changed host) : (host)) */
  FORM_STATEMENT, /* begin if (M) changed host else host end */
  FORM_ZERO,      /* (M ? 1'sb0 : (host)), which keeps the host's width and sign */
  FORM_INVERTED,  /* (M ^ (|(host))) */
  FORM_TRUE,      /* (M | (|(host))) */
  FORM_FALSE,     /* (~M & (|(host))) */
} mark_form;

typedef struct {
  const char *mutator;
  token_span replaced;
  const char *text; /* the replacement, in which each @ stands for the next of `kept` */
  passage kept[3];
  token_span host; /* the expression or statement that the mark wraps */
  mark_form form;
  token_id statement; /* the token that has the survey's facts */
} change;

/* mutators.c. Every change that can be made, in the order of the listing, as an stb_ds array. */
change *mutators_apply(const survey *s);

typedef struct {
  const change *change;
  uint32_t index; /* among the chosen mutants */
} mark;

/* render.c. Each gives the whole text of the listing. `marks` is an stb_ds array. */
const char *render_marks(const listing *s, const mark *marks, uint32_t mutant_count);
const char *render_edits(const listing *s, const mark *marks);

#endif
