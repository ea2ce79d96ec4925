/* Loads a user's testbench, and matches its ports with the design's. */
#ifndef TARO_STIMULUS_TESTBENCH_H
#define TARO_STIMULUS_TESTBENCH_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"
#include "taro/testbench.h"

/* All zero where there is none. */
typedef struct {
  void *library;
  taro_testbench calls;
  bool opened;
  void *context;
  uint32_t *inputs, *outputs; /* for each port that it lists, the index of the design's */
  uint32_t *input_rows;       /* where each input lies in a cycle's stimulus */
  const char **files;         /* stb_ds: its libraries, and a file that its argument names */
  uint32_t input_count, output_count;
} testbench;

/* Call testbench_close even if this fails. */
bool testbench_open(testbench *tb, arena *a, const netlist *n, const char *path,
                    const char *argument, taro_error *error);
void testbench_close(testbench *tb);

#endif
