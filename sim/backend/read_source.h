/* What the scanner reads from in reads.h. This text is also part of the GPU's kernels. */
#ifndef TARO_BACKEND_READ_SOURCE_H
#define TARO_BACKEND_READ_SOURCE_H

#ifndef TARO_BACKEND_ABI_H
#include "sim/backend/abi.h"
#endif

#define SCAN_FUNCTION PAGE_FUNCTION

/* The bytes of a file, or of a vector in a record, from its highest. */
typedef struct {
  const unsigned char *bytes;
  unsigned long long pitch; /* of a vector's limbs; 0 for a file */
  unsigned size, position, field;
  int has_ended;
} scan_source;

SCAN_FUNCTION unsigned scan_byte(const scan_source *from, unsigned position) {
  unsigned below = from->size - 1 - position;
  return from->bytes[from->pitch ? below / 4 * from->pitch + below % 4 : position];
}

SCAN_FUNCTION int scan_peek(scan_source *from) {
  from->has_ended |= from->position >= from->size;
  return from->position < from->size ? (int)scan_byte(from, from->position) : -1;
}

SCAN_FUNCTION void scan_take(scan_source *from) {
  from->position++;
}

SCAN_FUNCTION void scan_begin(scan_source *from) {
  from->field = from->position;
}

SCAN_FUNCTION unsigned scan_count(scan_source *from) {
  return from->position - from->field;
}

SCAN_FUNCTION unsigned scan_taken(scan_source *from, unsigned index) {
  return scan_byte(from, from->field + index);
}

SCAN_FUNCTION int scan_has_ended(scan_source *from) {
  return from->has_ended;
}

#endif
