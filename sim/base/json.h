/* Reading a JSON file, and writing strings into one that is too long to build as a tree. */
#ifndef TARO_BASE_JSON_H
#define TARO_BASE_JSON_H

#include <cjson/cJSON.h>
#include <stdint.h>
#include <stdio.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

/* The object in a plain or gzip file, for the caller to free with cJSON_Delete. An error says
 * whether the file is cut short, or at which line it stops being JSON. */
cJSON *json_read(const char *path, taro_error *error);

/* The same, from what file_read gave. */
cJSON *json_parse(const char *path, const char *text, size_t size, taro_error *error);

/* NULL if there is no such member, or no object. */
static inline const cJSON *json_get(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NULL if there is no such member, or it is no string. */
static inline const char *json_text(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(json_get(object, key));
}

/* Whether it is a whole number from 0 and below 2^53, and which. */
static inline bool json_as_count(const cJSON *item, uint64_t *count) {
  double value = cJSON_GetNumberValue(item);
  bool in_range = value >= 0 && value < 0x1p53;
  *count = in_range ? (uint64_t)value : 0;
  return in_range && value == (double)*count;
}

/* The length of the valid UTF-8 sequence of several bytes at `s`, or 0. */
int json_utf8_length(const unsigned char *s);
/* Writes a JSON string. A byte that is no part of valid UTF-8 is taken as Latin-1. */
void json_put_string(FILE *stream, const char *text);
/* Writes `, "key": "text"`, or nothing if the text is NULL. */
void json_put_member(FILE *stream, const char *key, const char *text);
/* Writes an array of strings. */
void json_put_strings(FILE *stream, const char *const *texts, size_t count);

/* Copies an array of strings into the arena, where it ends with NULL. An item that is no string
 * becomes an empty one. */
const char **json_copy_strings(arena *a, const cJSON *array);

#endif
