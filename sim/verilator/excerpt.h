/* The part of a value or a text in which two sides differ. */
#ifndef TARO_VERILATOR_EXCERPT_H
#define TARO_VERILATOR_EXCERPT_H

#include "taro/compare.h"

/* Writes both sides of the difference, in hex. */
void excerpt_values(taro_difference *d, const uint32_t *ours, const uint32_t *theirs,
                    uint32_t width);

/* Writes one side: the line that holds `offset`, or some of it, as a C string. */
void excerpt_line(char *out, const char *text, size_t size, size_t offset);

#endif
