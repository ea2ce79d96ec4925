/* The name that a misspelt word stands for. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "taro/sim.h"

enum { LONGEST = 255 };

static bool same(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many letters must be added, dropped, changed or swapped with the next, whatever the case. */
static size_t distance(const char *word, size_t length, const char *name, size_t size) {
  size_t rows[3][LONGEST + 1];
  for (size_t i = 0; i <= length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
    for (size_t k = 0; k <= size; k++) {
      row[k] = i && k ? MIN(above[k - 1] + !same(word[i - 1], name[k - 1]),
                            MIN(above[k], row[k - 1]) + 1)
                      : i + k;
      if (i > 1 && k > 1 && same(word[i - 1], name[k - 2]) && same(word[i - 2], name[k - 1]))
        row[k] = MIN(row[k], before[k - 2] + 1);
    }
  }
  return rows[length % 3][size];
}

void taro_guess_offer(taro_guess *guess, const char *name) {
  size_t length = strlen(guess->word);
  size_t most = MIN(length / 3, 3);
  for (const char *tail = name; tail; tail = strchr(tail, '.') ? strchr(tail, '.') + 1 : NULL) {
    size_t size = strlen(tail);
    if (size > LONGEST || size > length + most || length > size + most)
      continue;
    size_t edits = distance(guess->word, length, tail, size);
    if (edits <= most && (!guess->best || edits < guess->edits))
      *guess = (taro_guess){guess->word, name, edits};
  }
}
