/* Every option of Verilator's: how many words it takes, and what the import does with it. */
#ifndef TARO_FRONTEND_VERILATOR_OPTIONS_H
#define TARO_FRONTEND_VERILATOR_OPTIONS_H

#include <stdbool.h>

typedef enum {
  FLAG_PASSED,  /* Verilator is given it, and the tree shows its effect */
  FLAG_READ,    /* the import acts on it itself: see arguments.c */
  FLAG_BUILD,   /* dropped: it concerns Verilator's C++ model, its reports or its own process */
  FLAG_TUNING,  /* dropped: it tunes an optimisation, or asks for what taro-sim always does */
  FLAG_REFUSED, /* it would change results in a way that taro-sim does not model */
} flag_use;

typedef struct {
  flag_use use;
  int words;          /* 2 if a value follows */
  const char *reason; /* of a refusal */
  const char *names;
} flag_rule;

/* NULL if the word is no option of Verilator's. */
const flag_rule *flag_find(const char *word);

/* Whether the word is among names that spaces part, with one leading dash or two. In `names`,
 * "-I*" is a prefix, and "-[no-]timing" stands for -timing, -no-timing and -notiming. */
bool flag_is(const char *word, const char *names);

#endif
