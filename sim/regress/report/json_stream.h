/* Reading a JSON object whose arrays are too long to hold as a tree. */
#ifndef TARO_REGRESS_REPORT_JSON_STREAM_H
#define TARO_REGRESS_REPORT_JSON_STREAM_H

#include "sim/base/json.h"

/* An array among the object's members. Each of its items is freed once `take` has seen it. */
typedef struct {
  const char *key;
  bool (*take)(void *context, const cJSON *item);
} json_stream;

/* As json_read, but the arrays of `streams`, which ends with a NULL key, are left empty. A `take`
 * that returns false must have filled the error. */
cJSON *json_stream_read(const char *path, const json_stream *streams, void *context,
                        taro_error *error);

#endif
