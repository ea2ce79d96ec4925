/* The tests of a run: those of tests.json, one for each program of a glob, or the one that the
 * options describe. */
#ifndef TARO_REGRESS_TEST_LIST_H
#define TARO_REGRESS_TEST_LIST_H

#include "sim/bind/settings.h"

/* Gives an stb_ds array of at least one test, and one of those that --test leaves out, which are
 * unchecked and only say what files they name. Strings lie in the arena. */
bool test_list_create(test **tests, test **left_out, arena *a, const design *d,
                      const run_settings *settings, taro_error *error);
void test_list_destroy(test *tests);

/* ---- For the makers of lists ---- */

typedef struct {
  test **tests, **left_out;
  arena *arena;
  const netlist *netlist;
  const run_settings *settings;
  taro_error *error;
  bool has_harness;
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
