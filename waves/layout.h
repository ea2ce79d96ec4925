/* What a waveform file holds, whatever its format. */
#ifndef TARO_WAVES_LAYOUT_H
#define TARO_WAVES_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#define WAVE_NO_SCOPE UINT32_MAX

typedef struct {
  const char *name;
  uint32_t parent; /* an earlier scope, or WAVE_NO_SCOPE */
} wave_scope;

/* 32-bit limbs, least significant first, with zeros above the width. */
typedef struct {
  uint32_t width;
  const uint32_t *constant; /* NULL if each sample gives it */
} wave_value;

/* Signals that share a value are aliases. */
typedef struct {
  const char *name;
  uint32_t scope, value;
  bool is_parameter;
  bool has_range;
  int32_t left, right;
} wave_signal;

/* The arrays are stb_ds arrays. */
typedef struct {
  int time_precision; /* a tick, as a power of ten of a second */
  wave_scope *scopes;
  wave_value *values;
  wave_signal *signals;
} wave_layout;

#endif
