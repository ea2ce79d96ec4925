/* Tests on strings. */
#ifndef TARO_BASE_TEXT_H
#define TARO_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* What follows `start`, or NULL if the text is NULL or starts otherwise. */
static inline const char *text_after(const char *text, const char *start) {
  return text && starts_with(text, start) ? text + strlen(start) : NULL;
}

static inline bool ends_with(const char *text, size_t length, const char *end) {
  return length >= strlen(end) && !strncmp(text + length - strlen(end), end, strlen(end));
}

/* Whether the text is one of the words, which spaces separate. */
static inline bool is_one_of(const char *text, size_t length, const char *words) {
  for (size_t size; *words; words += size + (words[size] == ' ')) {
    size = strcspn(words, " ");
    if (size == length && !memcmp(words, text, length))
      return true;
  }
  return false;
}

static inline bool is_among(const char *text, const char *words) {
  return is_one_of(text, strlen(text), words);
}

#endif
