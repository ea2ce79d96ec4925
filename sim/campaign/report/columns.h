/* A mutant's columns count bytes, and those of Stryker's schema count characters. A byte that is no
 * part of valid UTF-8 is one character, as it is in the JSON. */
#ifndef TARO_CAMPAIGN_REPORT_COLUMNS_H
#define TARO_CAMPAIGN_REPORT_COLUMNS_H

#include "sim/netlist/variation/mutant.h"

/* An stb_ds array of where each line of the text starts. */
const char **columns_find_lines(const char *text);

typedef enum { TO_CHARACTERS, TO_BYTES } column_unit;

/* Whatever lies past the end of its line counts alike in both units. */
uint32_t columns_convert(const char *const *lines, source_place place, column_unit unit);

#endif
