/* Reading a JSON object whose arrays are too long to hold as a tree. */
#ifndef TARO_REGRESS_REPORT_JSON_STREAM_H
#define TARO_REGRESS_REPORT_JSON_STREAM_H

#include "sim/base/json.h"

/* An array among the object's members. Each of its items is freed once `take` has seen it. */
typedef struct {
  const char *key;
  bool (*take)(void *context, const cJSON *item);
  bool is_object; /* in place of an array; each item's `string` is its key */
} json_stream;

/* As json_read, but the arrays of `streams`, which ends with a NULL key, are left empty. A `take`
 * that returns false must have filled the error. */
cJSON *json_stream_read(const char *path, const json_stream *streams, void *context,
                        taro_error *error);

/* Reads only as far as the object's first key that is among `wanted` or `others`, which spaces
 * separate, and says which. */
typedef enum { JSON_KEY_NONE, JSON_KEY_WANTED, JSON_KEY_OTHER } json_key;
json_key json_stream_find_key(const char *path, const char *wanted, const char *others);

#endif
