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

typedef enum {
  WAVE_BITS,
  WAVE_REAL,  /* 64 bits that hold a double */
  WAVE_EVENT, /* it fires whenever the bits change */
  WAVE_TYPE_COUNT
} wave_type;

/* 32-bit limbs, least significant first, with zeros above the width. */
typedef struct {
  wave_type type;
  uint32_t width;
  const uint32_t *constant; /* NULL if each sample gives it */
  uint32_t row;             /* of its first limb in a sample */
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

static inline uint32_t wave_limbs(uint32_t width) {
  return (width + 31) / 32;
}

static inline const uint32_t *wave_value_limbs(const wave_value *value, const uint32_t *sample) {
  return value->constant ? value->constant : sample + value->row;
}

/* Each name that these get is one token of printable characters, and not $end. That
 * of a signal is followed by its range, if it has one. */
typedef struct {
  void (*enter)(void *context, const char *name);
  void (*signal)(void *context, const wave_signal *signal, const char *name);
  void (*leave)(void *context);
} layout_visitor;

/* Depth first, with a scope's signals before its scopes. */
void layout_walk(const wave_layout *layout, const layout_visitor *visitor, void *context);

void layout_free(wave_layout *layout);

/* Such as "10ps", for a power of ten of a second from -15 to 2. */
const char *layout_timescale(int power, char text[static 8]);

#endif
