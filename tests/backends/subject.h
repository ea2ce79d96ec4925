/* The back end under test. */
#ifndef TARO_TESTS_BACKENDS_SUBJECT_H
#define TARO_TESTS_BACKENDS_SUBJECT_H

#include "sim/backend/backend.h"

typedef struct {
  const char *name;
  backend *(*open)(const backend_request *request, taro_error *error);
  kernel_form form;
  bool scalar;
  tier_choice tier;
} subject;

/* Finds the one that the program's argument names. Returns 0, or the status to exit with. */
int subject_choose(int argc, char **argv, subject *chosen);

#endif
