/* Growable arrays and hash maps: stb_ds, with a 32-bit length and a loop. */
#ifndef TARO_BASE_ARRAY_H
#define TARO_BASE_ARRAY_H

#include <stdint.h>

#include <stb/stb_ds.h>

#define array_count(array) ((uint32_t)arrlenu(array))

/* Keeps the array's room. */
#define array_clear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

/* `item` points at each element in turn. The body must not grow the array. */
#define array_each(item, array)                                                                    \
  for (typeof(*(array)) *(item) = (array); (item) && (item) < (array) + arrlenu(array); (item)++)

#endif
