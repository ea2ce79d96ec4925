#include "sim/base/json.h"

#include <string.h>

#include "sim/base/file.h"

#define SPACE " \t\r\n"

static void reject_at(const char *path, const char *text, const char *at, const char *why,
                      taro_error *error) {
  size_t line = 1;
  const char *start = text;
  for (const char *c = text; c < at; c++)
    if (*c == '\n')
      line++, start = c + 1;
  error_set(error, TARO_BAD_INPUT, "%s:%zu:%td: %s", path, line, at - start + 1, why);
}

static bool leaves_a_brace_open(const char *c, const char *end) {
  ptrdiff_t depth = 0;
  for (bool quoted = false; c < end; c += quoted && *c == '\\' ? 2 : 1) {
    quoted ^= *c == '"';
    depth += quoted ? 0 : (*c == '{') - (*c == '}');
  }
  return depth > 0;
}

cJSON *json_parse(const char *path, const char *text, size_t size, taro_error *error) {
  const char *first = text + strspn(text, "\xef\xbb\xbf" SPACE); /* past a byte order mark */
  const char *end = text + size;
  while (end > first && end[-1] && strchr(SPACE, end[-1]))
    end--;
  if (*first != '{') {
    error_set(error, TARO_BAD_INPUT, "%s: %s", path,
              first == end ? "the file is empty" : "not a JSON object in UTF-8");
    return NULL;
  }
  const char *stop = first;
  cJSON *root = cJSON_ParseWithOpts(first, &stop, false);
  if (root && stop == end)
    return root;
  if (root)
    reject_at(path, text, stop + strspn(stop, SPACE), "text follows the JSON object", error);
  else if (leaves_a_brace_open(first, end) &&
           !memchr(stop, '\n', (size_t)(stop < end ? end - stop : 0)))
    reject_at(path, text, end, "the JSON ends early: the file is truncated", error);
  else
    reject_at(path, text, stop, "not valid JSON", error);
  cJSON_Delete(root);
  return NULL;
}

cJSON *json_read(const char *path, taro_error *error) {
  arena scratch = {0};
  size_t size = 0;
  const char *text = file_read(&scratch, path, &size, error);
  cJSON *root = text ? json_parse(path, text, size, error) : NULL;
  arena_free(&scratch);
  return root;
}

int json_utf8_length(const unsigned char *s) {
  int length = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;
  unsigned low = s[0] == 0xe0 ? 0xa0 : s[0] == 0xf0 ? 0x90 : 0x80;
  unsigned high = s[0] == 0xed ? 0x9f : s[0] == 0xf4 ? 0x8f : 0xbf;
  if (s[0] < 0xc2 || s[0] > 0xf4 || s[1] < low || s[1] > high)
    return 0;
  for (int i = 2; i < length; i++)
    if ((s[i] & 0xc0) != 0x80)
      return 0;
  return length;
}

/* cJSON passes on every byte above 0x7f, valid or not. A report has millions of short strings, so
 * those stay on the stack. */
void json_put_string(FILE *stream, const char *text) {
  char small[512];
  cJSON item = {.type = cJSON_String, .valuestring = (char *)text};
  char *large = cJSON_PrintPreallocated(&item, small, sizeof small, false)
                    ? NULL
                    : memory_checked(cJSON_PrintUnformatted(&item));
  int valid = 0; /* bytes of a sequence that are still to come */
  for (const unsigned char *at = (unsigned char *)(large ?: small); *at; at++, valid -= valid > 0)
    if (*at < 0x7f || valid || (valid = json_utf8_length(at)))
      putc_unlocked(*at, stream);
    else
      fprintf(stream, "\\u%04x", *at);
  cJSON_free(large);
}

void json_put_member(FILE *stream, const char *key, const char *text) {
  if (!text)
    return;
  fprintf(stream, ", \"%s\": ", key);
  json_put_string(stream, text);
}

void json_put_strings(FILE *stream, const char *const *texts, size_t count) {
  fputc('[', stream);
  for (size_t i = 0; i < count; i++) {
    fputs(i ? ", " : "", stream);
    json_put_string(stream, texts[i]);
  }
  fputc(']', stream);
}

const char **json_copy_strings(arena *a, const cJSON *array) {
  const char **texts = arena_new(a, const char *, cJSON_GetArraySize(array) + 1);
  const char **next = texts;
  for (const cJSON *item = array ? array->child : NULL; item; item = item->next)
    *next++ = arena_strdup(a, cJSON_GetStringValue(item) ?: "");
  return texts;
}
