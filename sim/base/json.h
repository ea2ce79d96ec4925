/* Reading a JSON file. */
#ifndef TARO_BASE_JSON_H
#define TARO_BASE_JSON_H

#include <cjson/cJSON.h>
#include <stdint.h>

#include "sim/base/error.h"

/* The object in a plain or gzip file, for the caller to free with cJSON_Delete. An error says
 * whether the file is cut short, or at which line it stops being JSON. */
cJSON *json_read(const char *path, taro_error *error);

/* NULL if there is no such member, or no object. */
static inline const cJSON *json_get(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Whether it is a whole number from 0 and below 2^53, and which. */
static inline bool json_as_count(const cJSON *item, uint64_t *count) {
  double value = cJSON_GetNumberValue(item);
  bool in_range = value >= 0 && value < 0x1p53;
  *count = in_range ? (uint64_t)value : 0;
  return in_range && value == (double)*count;
}

#endif
