#include "tests/backends/subject.h"

#include <stdio.h>
#include <string.h>

#include "taro/taskgraph_cuda.h"
#include "tests/gpu/presence.h"

enum { EXIT_SKIPPED = 77 };

int subject_choose(int argc, char **argv, subject *chosen) {
  static const subject subjects[] = {{"cpu", cpu_backend_open, FORM_WORD, false},
                                     {"cpu_sliced", cpu_backend_open, FORM_SLICED, false},
                                     {"cpu_scalar", cpu_backend_open, FORM_WORD, true},
                                     {"gpu", gpu_backend_open, FORM_WORD, false},
                                     {"gpu_sliced", gpu_backend_open, FORM_SLICED, false},
                                     {"interp", interp_backend_open, FORM_AUTO, false}};
  for (size_t i = 0; argc == 2 && i < sizeof subjects / sizeof *subjects; i++) {
    if (strcmp(argv[1], subjects[i].name) != 0)
      continue;
    *chosen = subjects[i];
    if (chosen->open != gpu_backend_open)
      return 0;
    if (gpu_tests_are_skipped())
      return EXIT_SKIPPED;
    /* The context stays, so that each trial need not start the driver again. */
    char message[512];
    if (taro_cuda_create(0, 1, message, sizeof message))
      return 0;
    fprintf(stderr, "%s\n", message);
    return TARO_MACHINE;
  }
  fprintf(stderr, "usage: %s cpu|cpu_sliced|cpu_scalar|gpu|gpu_sliced|interp\n", argv[0]);
  return TARO_BAD_INPUT;
}
