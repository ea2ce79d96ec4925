/* Built for a later release. */
#include "taro/testbench.h"

const taro_testbench taro_bench = {.version = TARO_TESTBENCH_VERSION + 1};
