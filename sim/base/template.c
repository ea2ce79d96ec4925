#include "sim/base/template.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

bool template_uses(const char *text, char letter) {
  for (const char *at = strchr(text, '%'); at && at[1]; at = strchr(at + 2, '%'))
    if (at[1] == letter)
      return true;
  return false;
}

/* A file's name may have 255 bytes, so a long name of a test is cut, and ends in a hash of the
 * whole. */
enum { LONGEST_NAME = 160, HASH_SIZE = 18 };

static char *put_name(char *out, const char *name) {
  const char *start = out;
  for (const char *at = name; *at; at++) {
    if (out - start >= LONGEST_NAME)
      return out +
             snprintf(out, HASH_SIZE, "~%016" PRIx64, (uint64_t)XXH3_64bits(name, strlen(name)));
    unsigned char c = (unsigned char)*at;
    if (isalnum(c) || c == '_' || (at != name && (c == '.' || c == '-')))
      *out++ = *at;
    else
      out += snprintf(out, 4, "%%%02X", c);
  }
  return out;
}

const char *template_fill(arena *a, const char *text, uint64_t seed, const char *test_name) {
  enum { SEED_SIZE = 21 };
  size_t size = strlen(text) + 1;
  for (const char *at = text; (at = strchr(at, '%')); at++)
    size += SEED_SIZE + (test_name ? 3 * strlen(test_name) : 0);
  char *filled = arena_alloc(a, size);
  for (char *out = filled; *text; text++) {
    int letter = text[0] == '%' ? text[1] : 0;
    if (letter == 's')
      out += snprintf(out, SEED_SIZE, "%" PRIu64, seed);
    else if (letter == 't' && test_name)
      out = put_name(out, test_name);
    else
      *out++ = *text;
    text += letter == 's' || letter == '%' || (letter == 't' && test_name);
  }
  return filled;
}

const char *template_quote(arena *a, const char *text) {
  char *quoted = arena_alloc(a, 2 * strlen(text) + 1);
  for (char *out = quoted; *text; *out++ = *text++)
    if (*text == '%')
      *out++ = '%';
  return quoted;
}
