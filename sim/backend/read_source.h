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
  unsigned pitch; /* of a vector's limbs; 0 for a file */
  unsigned size, position, field;
  int has_ended;
  int ahead[2]; /* the next two, or -1: a GPU takes long for each */
} scan_source;

SCAN_FUNCTION unsigned scan_byte(const scan_source *from, unsigned position) {
  unsigned below = from->size - 1 - position;
  return from
      ->bytes[(unsigned long long)(below / 4) * from->pitch + (from->pitch ? below % 4 : position)];
}

SCAN_FUNCTION int scan_look(const scan_source *from, unsigned position) {
  return position < from->size ? (int)scan_byte(from, position) : -1;
}

SCAN_FUNCTION void scan_start(scan_source *from) {
  from->ahead[0] = scan_look(from, from->position);
  from->ahead[1] = scan_look(from, from->position + 1);
}

SCAN_FUNCTION int scan_peek(scan_source *from) {
  from->has_ended |= from->ahead[0] < 0;
  return from->ahead[0];
}

SCAN_FUNCTION void scan_take(scan_source *from) {
  from->ahead[0] = from->ahead[1];
  from->ahead[1] = scan_look(from, ++from->position + 1);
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
