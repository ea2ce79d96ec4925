/* The tests of a run: those of tests.json, one for each program of a glob, or the one that the
 * options describe. */
#ifndef TARO_REGRESS_TEST_LIST_H
#define TARO_REGRESS_TEST_LIST_H

#include "sim/base/digest.h"
#include "sim/engine/transcript.h"
#include "sim/interp/program.h"
#include "sim/netlist/binding.h"
#include "sim/options/options.h"

typedef struct {
  const char *name, *path;
} redirection;

/* Of an input. */
typedef struct {
  const char *name, *value;
} assignment;

typedef struct {
  const char *memory, *path;
  uint64_t base;
  program_origin origin;
} load_order;

/* A signal and a value, or with no signal, a regular expression for a printed line. */
typedef struct {
  bool fails;
  const char *signal, *text;
  uint32_t slot; /* its bit of binding.stop, once it is bound */
  uint32_t width;
  const uint32_t *value;
} condition;

/* The first value of a state that the run has added to the netlist. */
typedef struct {
  uint32_t state;
  const uint32_t *limbs;
} preset;

/* Arrays are stb_ds arrays. */
typedef struct {
  const char *name;
  uint64_t lanes;
  uint64_t first_seed;
  uint64_t *seeds; /* NULL if they count up from first_seed */
  uint64_t cycles; /* 0 for no limit */
  bool allow_limit;
  const char **plusargs;    /* its own, then the run's, then those of the import */
  uint32_t own_plusargs;    /* without a list of tests, the run's count as its own */
  uint32_t stored_plusargs; /* the last of those are the import's, if the run names no program */
  bool has_program_plusarg; /* --programs made the first */
  redirection *files;
  const char *folder;                      /* may be NULL */
  const char *recording, *recording_scope; /* either may be NULL */
  const uint32_t *first_inputs;            /* the recording's, as rows of stimulus */
  assignment *sets;
  load_order *loads;
  condition *conditions;

  /* Its inputs, programs and conditions, once they are bound to the design. */
  drive *drives; /* in the arena; NULL if they are the binding's */
  program *programs;
  preset *presets;
  text_rules rules;

  /* What set-up leaves, once it is known to be the same for all of the test's lanes. */
  image *image;
  transcript transcript;
  bool borrows;      /* the image and the transcript are an earlier test's */
  digest files_read; /* its programs, and the files that the set-up of its first seed read */
} test;

/* Gives an stb_ds array of at least one test, and one of those that --test leaves out, which are
 * unchecked and only say what files they name. Strings lie in the arena. */
bool test_list_create(test **tests, test **left_out, arena *a, const netlist *n,
                      const taro_options *options, taro_error *error);
void test_list_destroy(test *tests);

/* Whether it has a pass condition. */
bool test_wants_pass(const test *t);

/* Adds all that may change what a lane of the test does, but for its seed, its limit and the
 * contents of its files. Without `folders`, only the last part of each path counts. */
void test_digest(const test *t, bool folders, digest *sum);

/* Puts the test's name before the error's message, if it is one of a list. Returns false. */
bool test_blame(const test *t, const taro_options *options, taro_error *error);

/* ---- For the makers of lists ---- */

typedef struct {
  test **tests, **left_out;
  arena *arena;
  const netlist *netlist;
  const taro_options *options;
  taro_error *error;
} list_maker;

/* Whether --test keeps it. */
bool test_list_chooses(const list_maker *m, const char *name);

/* Adds a test to the one list or the other, and returns it. */
test *test_list_add(const list_maker *m, const char *name);

/* Gives it whatever it lacks and the command line has. */
bool test_list_finish(const list_maker *m, test *t);

/* Takes "@BASE" off the end of a path, if it has one. */
uint64_t test_list_take_base(char *path);

bool test_json_read(const list_maker *m, const char *path);
bool test_glob_expand(const list_maker *m, const setting *s);

#endif
