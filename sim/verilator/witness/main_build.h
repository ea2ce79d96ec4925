/* The parts of a model's build that the user's own harness needs. */
#ifndef TARO_VERILATOR_WITNESS_MAIN_BUILD_H
#define TARO_VERILATOR_WITNESS_MAIN_BUILD_H

#include "sim/verilator/builder.h"

extern const model_main witnessed_main;

#endif
