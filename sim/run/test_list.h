/* The tests of a run: those of tests.json, or the one that the options describe. */
#ifndef TARO_RUN_TEST_LIST_H
#define TARO_RUN_TEST_LIST_H

#include "sim/netlist/image.h"
#include "sim/run/options.h"
#include "sim/run/transcript.h"

typedef struct {
  const char *name, *path;
} redirection;

/* Arrays are stb_ds arrays. */
typedef struct {
  const char *name;
  uint64_t lanes;
  uint64_t first_seed;
  uint64_t *seeds; /* NULL if they count up from first_seed */
  uint64_t cycles; /* 0 for no limit */
  bool allow_limit;
  const char **plusargs;
  redirection *files;
  const char *folder;                      /* may be NULL */
  const char *recording, *recording_scope; /* either may be NULL */
  const uint32_t *first_inputs;            /* the recording's, as rows of stimulus */
  /* What set-up leaves, once it is known to be the same for all of the test's lanes. */
  image *image;
  transcript transcript;
} test;

/* Gives an stb_ds array of at least one test. Strings lie in the arena. */
bool test_list_create(test **tests, arena *a, const taro_options *options, taro_error *error);
void test_list_destroy(test *tests);

#endif
