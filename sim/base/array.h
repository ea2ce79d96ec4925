/* Growable arrays and hash maps: stb_ds, with a 32-bit length and a loop. */
#ifndef TARO_BASE_ARRAY_H
#define TARO_BASE_ARRAY_H

#include <stdint.h>
#include <string.h>

#include <stb/stb_ds.h>

#define array_count(array) ((uint32_t)arrlenu(array))

/* Keeps the array's room. */
#define array_clear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

/* `item` points at each element in turn. The body must not grow the array. */
#define array_each(item, array)                                                                    \
  for (typeof(*(array)) *(item) = (array); (item) && (item) < (array) + arrlenu(array); (item)++)

/* `bytes` may be NULL if there are none. */
static inline void array_append(char **array, const char *bytes, size_t count) {
  if (count)
    memcpy(arraddnptr(*array, count), bytes, count);
}

#endif
