/* The one rule for when a test in C that needs a GPU is skipped. presence.py is Python's. */
#ifndef TARO_TESTS_GPU_PRESENCE_H
#define TARO_TESTS_GPU_PRESENCE_H

#include <stdbool.h>

/* True only if there is no driver or it sees no device, and TARO_REQUIRE_GPU is unset, empty or 0.
 * Otherwise the test must run, and fails if the GPU does not work. It asks the driver and not
 * taro-sim, so that no fault of ours can turn a failure into a skip. */
bool gpu_tests_are_skipped(void);

#endif
