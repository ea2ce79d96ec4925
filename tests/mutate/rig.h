/* Imports designs with mutants in a scratch folder, and runs them on the interpreter. */
#ifndef TARO_TESTS_MUTATE_RIG_H
#define TARO_TESTS_MUTATE_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/frontend/frontend.h"

typedef struct {
  arena arena;
  const char *folder;  /* the working folder, while the test runs */
  const void *subject; /* the test's initial state */
  design **designs;
  taro_error error;
} rig;

int rig_open(void **fixture);
int rig_close(void **fixture);

#define assert_done(r, call)                                                                       \
  do {                                                                                             \
    if (!(call))                                                                                   \
      fail_msg("%s", (r)->error.message);                                                          \
  } while (0)

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_open, rig_close)

void rig_write(rig *r, const char *path, const char *text);
const char *rig_read(rig *r, const char *path);

/* Spaces separate the words. The rig owns the design. The first gives NULL after an error, and the
 * second fails the test. */
design *rig_try_import(rig *r, const char *words, design_variation variation);
design *rig_import(rig *r, const char *words, design_variation variation);

/* Fails the test unless the shell command succeeds. */
void rig_shell(rig *r, const char *command);

/* Makes a design with marks start with this id in its one state of ORIGIN_MUTANT. */
void rig_select(design *d, uint32_t id);

/* The verdict, cycles, signature, message and text of each lane. `options` is as in "lanes=4
 * cycles=9". If `hit` is not NULL, it gets for each cover point whether some lane has hit it. */
const char *rig_run(rig *r, design *d, const char *options, bool *hit);

#endif
