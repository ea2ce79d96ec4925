/* $test$plusargs and $value$plusargs. A pattern is a prefix and perhaps a conversion: "n=%d". */
#ifndef TARO_INTERP_PLUSARG_H
#define TARO_INTERP_PLUSARG_H

#include <stdint.h>

#include "sim/base/error.h"

/* What follows the pattern's prefix in the plusarg, or NULL if it does not start with that. */
const char *plusarg_match(const char *plusarg, const char *pattern);

/* Whether the conversion is %s. */
bool plusarg_reads_text(const char *pattern);

/* Reads `text` by the pattern's conversion, as far as it is a number of that kind. A pattern
 * without a conversion that $value$plusargs knows is an error. */
bool plusarg_convert(uint32_t *limbs, uint32_t width, const char *pattern, const char *text,
                     taro_error *error);

#endif
