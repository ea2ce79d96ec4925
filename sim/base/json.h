/* Reading a JSON file. */
#ifndef TARO_BASE_JSON_H
#define TARO_BASE_JSON_H

#include <cjson/cJSON.h>

#include "sim/base/error.h"

/* The object in a plain or gzip file, for the caller to free with cJSON_Delete. An error says
 * whether the file is cut short, or at which line it stops being JSON. */
cJSON *json_read(const char *path, taro_error *error);

/* NULL if there is no such member, or no object. */
static inline const cJSON *json_get(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

#endif
