#include "sim/regress/report/causes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/base/text.h"
#include "sim/bind/hang.h"
#include "sim/bind/test.h"

/* Messages that hold arbitrary text would make a group each. Those past this many share one. */
enum { MOST_CAUSES = 10000 };

typedef struct cause_entry {
  char *key;
  taro_cause value;
} cause_entry;

/* Finds a word such as "fifo.sv:41:". */
static bool append_place(char **key, const char *message) {
  for (const char *word = message; *(word += strspn(word, " ")); word += strcspn(word, " ")) {
    size_t name = strcspn(word, ": ");
    size_t digits = word[name] == ':' ? strspn(word + name + 1, "0123456789") : 0;
    const char *dot = memrchr(word, '.', name);
    if (digits && word[name + 1 + digits] == ':' && dot && isalpha((unsigned char)dot[1])) {
      array_append(key, word, name + 1 + digits);
      return true;
    }
  }
  return false;
}

/* Any word that could be a number, in any base and with any padding, becomes '#'. */
static void append_shape(char **key, const char *message) {
  while (*message) {
    size_t length = 0;
    while (isalnum((unsigned char)message[length]) || message[length] == '_')
      length++;
    bool is_number = length && (isdigit((unsigned char)*message) ||
                                strspn(message, "0123456789abcdefABCDEF") == length);
    if (is_number)
      arrput(*key, '#');
    else if (!strchr(" -", *message))
      array_append(key, message, length ? length : 1);
    message += length ? length : 1;
  }
}

/* All lanes that reach their limit share one cause, since where their processes then wait is partly
 * chance. */
const char *cause_key(char **key, const char *message) {
  array_clear(*key);
  if (starts_with(message, CONDITION_MESSAGE) || starts_with(message, HANG_IDLE))
    array_append(key, message, strlen(message));
  else if (starts_with(message, HANG_AT_LIMIT))
    array_append(key, message, strlen(HANG_AT_LIMIT));
  else if (!append_place(key, message))
    append_shape(key, message);
  arrput(*key, '\0');
  return *key;
}

static cause_entry *find_entry(cause_set *set, const char *message) {
  if (!set->by_key)
    sh_new_arena(set->by_key);
  cause_key(&set->key, message);
  if (shlen(set->by_key) >= MOST_CAUSES && shgeti(set->by_key, set->key) < 0)
    set->key[0] = '\0';
  if (shgeti(set->by_key, set->key) < 0)
    shput(set->by_key, set->key, (taro_cause){0});
  return shgetp(set->by_key, set->key);
}

static bool is_earlier(uint64_t cycles, uint64_t index, const taro_cause *than) {
  return cycles != than->earliest.cycles ? cycles < than->earliest.cycles : index < than->index;
}

void cause_free(taro_cause *cause) {
  free((char *)cause->earliest.message);
  free((char *)cause->earliest.tail);
  *cause = (taro_cause){0};
}

void cause_join(taro_cause *cause, const taro_cause *more) {
  const taro_lane *lane = &more->earliest;
  uint64_t count = cause->count + more->count;
  if (more->count && (!cause->count || is_earlier(lane->cycles, more->index, cause))) {
    cause_free(cause);
    cause->index = more->index;
    cause->earliest = (taro_lane){.test = lane->test,
                                  .seed = lane->seed,
                                  .ended = true,
                                  .hung = hang_is_cause(lane->verdict, lane->message),
                                  .verdict = lane->verdict,
                                  .message = strdup(lane->message),
                                  .tail = lane->tail ? strdup(lane->tail) : NULL,
                                  .cycles = lane->cycles,
                                  .signature = lane->signature};
  }
  cause->count = count;
}

void causes_add(cause_set *set, const taro_cause *more) {
  cause_join(&find_entry(set, more->earliest.message)->value, more);
}

void causes_free(cause_set *set) {
  for (ptrdiff_t i = 0; i < shlen(set->by_key); i++)
    cause_free(&set->by_key[i].value);
  shfree(set->by_key);
  arrfree(set->key);
}

static int compare_causes(const void *left, const void *right) {
  const taro_cause *a = left;
  const taro_cause *b = right;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  return is_earlier(a->earliest.cycles, a->index, b) ? -1 : a->index != b->index;
}

taro_cause *causes_list(const cause_set *set) {
  taro_cause *list = NULL;
  for (ptrdiff_t i = 0; i < shlen(set->by_key); i++)
    arrput(list, set->by_key[i].value);
  if (list)
    qsort(list, arrlenu(list), sizeof *list, compare_causes);
  return list;
}
