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

/* For qsort. */
static inline int array_compare_32(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}
static inline int array_compare_64(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* `bytes` may be NULL if there are none. */
static inline void array_append(char **array, const void *bytes, size_t count) {
  if (count)
    memcpy(arraddnptr(*array, count), bytes, count);
}

/* Appends a list that ends with NULL, such as the words of a command, without the NULL. */
static inline void array_append_words(const char ***array, const char *const *words) {
  for (; *words; words++)
    arrput(*array, *words);
}

#endif
