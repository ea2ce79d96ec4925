/* A test: the seeds, files, held inputs and conditions that some of a run's lanes share. Tests
 * differ only in the state that their lanes start with, so one kernel serves them all. */
#ifndef TARO_BIND_TEST_H
#define TARO_BIND_TEST_H

#include <regex.h>

#include "sim/base/digest.h"
#include "sim/interp/program.h"
#include "sim/netlist/binding.h"

typedef struct {
  const char *name, *path;
} redirection;

/* An input that a test holds at a value. */
typedef struct {
  const char *name, *value;
} assignment;

typedef struct {
  const char *memory, *path;
  uint64_t base;
  program_origin origin;
} load_order;

/* How the message of a fail condition on a signal starts. */
#define CONDITION_MESSAGE "the fail condition "

/* A signal and a value, or with no signal, a regular expression for a printed line. */
typedef struct {
  bool fails;
  const char *signal, *text;
  uint32_t stop_bit; /* of binding.stop, once it is bound */
  uint32_t width;
  const uint32_t *value;
} condition;

/* The first value of a state that the run has added to the netlist. */
typedef struct {
  uint32_t state;
  const uint32_t *limbs;
} preset;

/* A condition on printed lines. */
typedef struct {
  regex_t regex;
  /* An stb_ds array: any line that matches holds one of these. NULL if that is not known. regexec
   * is slow and takes a lock, so most lines should not reach it. */
  const char **clues;
} line_pattern;

/* What a test wants of its lanes' text. */
typedef struct {
  const line_pattern **passes, **fails; /* stb_ds arrays */
  bool reports_tail; /* the end of the text goes into a report, and not only the summary */
  bool stop_passes;
} text_rules;

/* Arrays are stb_ds arrays. */
typedef struct {
  const char *name;
  bool is_listed; /* it is from --tests or --programs */
  uint64_t lanes;
  uint64_t first_seed;
  uint64_t *seeds; /* NULL if they count up from first_seed */
  uint64_t cycles; /* 0 for no limit */
  bool allow_limit;
  const char **plusargs;    /* its own, then the run's, then those of the import */
  const char **arguments;   /* for a harness: the run's, then its own */
  uint32_t own_plusargs;    /* without a list of tests, the run's count as its own */
  uint32_t stored_plusargs; /* the last of those are the import's, if the run names no program */
  bool has_program_plusarg; /* --programs made the first */
  const char *program_argument; /* the file that --programs has put into one; may be NULL */
  redirection *files;
  const char *folder;                      /* may be NULL */
  const char *recording, *recording_scope; /* either may be NULL */
  const uint32_t *first_inputs;            /* the recording's, as rows of stimulus */
  assignment *sets;
  load_order *loads;
  condition *conditions;

  /* What binding makes of `sets`, `loads` and `conditions`. */
  drive *drives; /* in the arena; NULL if they are the binding's */
  program *programs;
  preset *presets;
  text_rules rules;
  digest programs_read; /* of their contents */
} test;

void test_release(test *t);

static inline uint64_t test_seed(const test *t, uint64_t lane) {
  return t->seeds ? t->seeds[lane] : t->first_seed + lane;
}

/* The words that a lane's C code sees after the program's name: arguments, and then plusargs. */
uint32_t test_count_words(const test *t);
const char *test_word(arena *a, const test *t, uint32_t index, uint64_t seed);
const char *test_word_template(const test *t, uint32_t index); /* may lack its plus sign */

/* Whether it has a pass condition. */
bool test_wants_pass(const test *t);

/* Adds all that may change what a lane of the test does, but for its seed, its limit and the
 * contents of its files. Without `folders`, only the last part of each path counts. */
void test_digest(const test *t, bool folders, digest *sum);

/* Puts the test's name before the error's message, if it is one of a list. Returns false. */
bool test_blame(const test *t, taro_error *error);

#endif
