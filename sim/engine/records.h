/* Turns a lane's records into text, verdicts and waves, and hands the text on. */
#ifndef TARO_ENGINE_RECORDS_H
#define TARO_ENGINE_RECORDS_H

#include "sim/engine/lane_run.h"

/* Takes `count` consecutive rows, but no record from after `last_tick`. */
bool records_take(batch *b, uint32_t lane, const uint32_t *rows, uint32_t count, uint64_t last_tick,
                  taro_error *error);

/* Whether anything but the signature takes this lane's text. */
bool records_want_text(const batch *b, uint32_t lane);

/* Hands on what the lane has written, and what it has printed since its text had `before` bytes. */
bool records_pass_text(batch *b, uint32_t lane, size_t before, bool is_last, taro_error *error);

/* Appends the lane's text to its log. */
bool records_flush_log(batch *b, uint32_t lane, taro_error *error);

#endif
