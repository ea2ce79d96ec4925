#include "sim/regress/report/json_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#include "sim/base/arena.h"
#include "sim/base/array.h"
#include "sim/base/file.h"
#include "sim/base/text.h"

enum { DEEPEST = 64, CHUNK_BYTES = 1 << 14 };

typedef struct {
  const char *path;
  const json_stream *streams;
  void *context;
  taro_error *error;
  cJSON *root;
  cJSON *open[DEEPEST]; /* the objects and arrays that have not yet ended */
  int depth;
  const json_stream *stream;   /* of the root's member at hand, or NULL */
  uint64_t taken;              /* of its items */
  char *key, *text;            /* stb_ds, each with a zero at its end */
  const char *wanted, *others; /* keys at which to stop, or NULL */
  json_key found;
} builder;

static const char *terminated(char **buffer, const void *text, size_t length) {
  array_clear(*buffer);
  char *copy = memcpy(arraddnptr(*buffer, length + 1), text, length);
  copy[length] = '\0';
  return copy;
}

static bool attach(builder *b, cJSON *item) {
  memory_checked(item);
  if (b->depth == 0) {
    b->root = item;
    return cJSON_IsObject(item) ||
           error_set(b->error, TARO_BAD_INPUT, "%s: not a JSON object", b->path);
  }
  cJSON *parent = b->open[b->depth - 1];
  if (!(cJSON_IsArray(parent) ? cJSON_AddItemToArray(parent, item)
                              : cJSON_AddItemToObject(parent, b->key, item)))
    memory_exhausted();
  return true;
}

/* Called as each value ends. */
static bool hand_over(builder *b) {
  if (b->depth != 2 || !b->stream || cJSON_IsObject(b->open[1]) != b->stream->is_object)
    return true;
  bool ok = b->stream->take(b->context, b->open[1]->child) ||
            error_prefix(b->error, "%s: %s[%zu]: ", b->path, b->stream->key, (size_t)b->taken);
  cJSON_DeleteItemFromArray(b->open[1], 0);
  b->taken++;
  return ok;
}

static int on_null(void *b) {
  return attach(b, cJSON_CreateNull()) && hand_over(b);
}

static int on_boolean(void *b, int value) {
  return attach(b, cJSON_CreateBool(value)) && hand_over(b);
}

static int on_number(void *context, const char *text, size_t length) {
  builder *b = context;
  double value = strtod(terminated(&b->text, text, length), NULL);
  return attach(b, cJSON_CreateNumber(value)) && hand_over(b);
}

static int on_string(void *context, const unsigned char *text, size_t length) {
  builder *b = context;
  return attach(b, cJSON_CreateString(terminated(&b->text, text, length))) && hand_over(b);
}

static int on_key(void *context, const unsigned char *text, size_t length) {
  builder *b = context;
  const char *key = terminated(&b->key, text, length);
  if (b->depth > 1)
    return true;
  if (b->wanted && (is_among(key, b->wanted) || is_among(key, b->others))) {
    b->found = is_among(key, b->wanted) ? JSON_KEY_WANTED : JSON_KEY_OTHER;
    return false;
  }
  b->stream = NULL;
  b->taken = 0;
  for (const json_stream *s = b->streams; s->key; s++)
    b->stream = strcmp(s->key, key) == 0 ? s : b->stream;
  return true;
}

static bool open_item(builder *b, cJSON *item) {
  if (!attach(b, item))
    return false;
  if (b->depth == DEEPEST)
    return error_set(b->error, TARO_BAD_INPUT, "%s: the JSON is nested too deeply", b->path);
  b->open[b->depth++] = item;
  return true;
}

static int on_object(void *b) {
  return open_item(b, cJSON_CreateObject());
}

static int on_array(void *b) {
  return open_item(b, cJSON_CreateArray());
}

static int on_end(void *context) {
  builder *b = context;
  b->depth--;
  return hand_over(b);
}

static size_t count_lines(const unsigned char *text, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size; i++)
    count += text[i] == '\n';
  return count;
}

static bool parse(builder *b, gzFile file, yajl_handle parser) {
  unsigned char chunk[CHUNK_BYTES];
  size_t line = 1;
  for (int size; (size = gzread(file, chunk, sizeof chunk)) > 0;) {
    size_t mark = !b->root && size >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    yajl_status status = yajl_parse(parser, chunk + mark, (size_t)size - mark);
    if (status == yajl_status_client_canceled)
      return false;
    if (status != yajl_status_ok)
      return error_set(b->error, TARO_BAD_INPUT, "%s:%zu: not valid JSON", b->path,
                       line + count_lines(chunk, yajl_get_bytes_consumed(parser)));
    line += count_lines(chunk, (size_t)size);
  }
  if (!file_check_read(file, b->path, b->error))
    return false;
  if (!b->root)
    return error_set(b->error, TARO_BAD_INPUT, "%s: the file holds no JSON object", b->path);
  return b->depth == 0 ||
         error_set(b->error, TARO_BAD_INPUT, "%s:%zu: the JSON ends early: the file is truncated",
                   b->path, line);
}

static cJSON *build(builder *b) {
  static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                           .yajl_boolean = on_boolean,
                                           .yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_end,
                                           .yajl_start_array = on_array,
                                           .yajl_end_array = on_end};
  gzFile file = gzopen(b->path, "rbe");
  if (!file) {
    error_from_errno(b->error, errno, "read", b->path);
    return NULL;
  }
  yajl_handle parser = memory_checked(yajl_alloc(&callbacks, NULL, b));
  yajl_config(parser, yajl_dont_validate_strings, 1);
  bool ok = parse(b, file, parser);
  yajl_free(parser);
  gzclose(file);
  arrfree(b->key);
  arrfree(b->text);
  if (ok)
    return b->root;
  cJSON_Delete(b->root);
  return NULL;
}

cJSON *json_stream_read(const char *path, const json_stream *streams, void *context,
                        taro_error *error) {
  return build(&(builder){path, streams, context, .error = error});
}

json_key json_stream_find_key(const char *path, const char *wanted, const char *others) {
  builder b = {path, &(json_stream){0}, .error = &(taro_error){0}, .wanted = wanted,
               .others = others};
  cJSON_Delete(build(&b));
  return b.found;
}
