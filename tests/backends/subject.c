#include "tests/backends/subject.h"

#include <stdio.h>
#include <string.h>

#include "taro/taskgraph_cuda.h"
#include "tests/gpu/presence.h"

enum { EXIT_SKIPPED = 77 };

int subject_choose(int argc, char **argv, subject *chosen) {
  static const subject subjects[] = {
      {"cpu", cpu_backend_open, .form = FORM_WORD},
      {"cpu_sliced", cpu_backend_open, .form = FORM_SLICED},
      {"cpu_scalar", cpu_backend_open, FORM_WORD, .scalar = true},
      {"cpu_flat", cpu_backend_open, FORM_WORD, .tier = TIER_INTERPRETED},
      {"cpu_flat_scalar", cpu_backend_open, FORM_WORD, true, TIER_INTERPRETED},
      {"cpu_tiers", cpu_backend_open, FORM_WORD, .tier = TIER_ALTERNATE},
      {"cpu_tiers_sliced", cpu_backend_open, FORM_SLICED, .tier = TIER_ALTERNATE},
      {"gpu", gpu_backend_open, .form = FORM_WORD},
      {"gpu_sliced", gpu_backend_open, .form = FORM_SLICED},
      {"interp", interp_backend_open, .form = FORM_AUTO}};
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
  fprintf(stderr, "usage: %s ", argv[0]);
  for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++)
    fprintf(stderr, "%s%s", i ? "|" : "", subjects[i].name);
  fputc('\n', stderr);
  return TARO_BAD_INPUT;
}
