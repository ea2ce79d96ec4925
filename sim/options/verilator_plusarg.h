/* The plusargs that a model of Verilator's takes for itself, such as +verilator+seed+5. */
#ifndef TARO_OPTIONS_VERILATOR_PLUSARG_H
#define TARO_OPTIONS_VERILATOR_PLUSARG_H

#include "sim/options/options.h"

/* Gives the setting of --seed or --init that means the same, or one whose id is OPTION_COUNT if the
 * plusarg needs none. It is an error if it would change a result or make a file, and no option
 * does that. The plusarg, with or without its '+', must outlive the setting.
 * With `has_zero_x`, +verilator+rand+reset+N needs none. */
bool verilator_plusarg_read(const char *plusarg, bool has_zero_x, setting *implied,
                            taro_error *error);

/* Whether a design's stb_ds array of arguments has `--x-initial 0` or `fast`, with which
 * Verilator's model starts from zeros whatever its plusargs say. */
bool verilator_plusarg_has_zero_x(const char **arguments);

bool verilator_plusarg_is_quiet(const char *plusarg);

#endif
