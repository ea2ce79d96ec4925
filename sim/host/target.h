/* Stores values in a target of a reply, as an assignment would convert them. */
#ifndef TARO_HOST_TARGET_H
#define TARO_HOST_TARGET_H

#include "sim/netlist/host/calls.h"

/* Each wants the target's limbs to be zero. */

/* A vector keeps the last characters that fit. False if they do not fit a string. */
bool target_store_text(const call_target *target, uint32_t *reply, const char *text, size_t size);

void target_store_real(const call_target *target, uint32_t *reply, double value);

/* Digits in a base of up to 16. '_' is skipped, and x, z and ? count as 0. */
void target_store_digits(const call_target *target, uint32_t *reply, const char *digits,
                         size_t count, unsigned base, bool is_negative);

/* Clears the bits above its width. */
void target_trim(const call_target *target, uint32_t *reply);

#endif
