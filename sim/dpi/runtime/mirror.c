/* A model has a copy of each memory that its harness names. The design reports its own writes. The
 * harness's are found by comparing, before each eval.
 *
 * Of a large memory, only the words that it has indexed are compared, unless its source takes a
 * pointer into it. A patrol finds any other write, as through a reference that a function has kept,
 * and fails the lane. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { SMALL_BYTES = 1024, PATROL_BYTES = 256 };

static taro_memory *memories;

static uint32_t limbs_of(const taro_memory *m) {
  return (m->width + 31) / 32;
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool differs(const taro_memory *m, size_t first, size_t end) {
  size_t at = first * m->word_bytes;
  return memcmp(m->words + at, m->known + at, (end - first) * m->word_bytes) != 0;
}

static void set_word(taro_memory *m, size_t address, const uint32_t *limbs) {
  memcpy(m->words + address * m->word_bytes, limbs, m->word_bytes);
  memcpy(m->known + address * m->word_bytes, limbs, m->word_bytes);
}

void taro_memory_begin(taro_memory *m) {
  if (!(m->known = calloc(m->count, m->word_bytes)))
    runtime_fail("there is no memory for a copy of %s", m->path);
  m->next = memories;
  memories = m;
}

static void fetch(taro_memory *m) {
  size_t limbs = limbs_of(m), page_words = harness_page_words(limbs_of(m));
  for (size_t first = 0; first < m->count; first += page_words) {
    const uint32_t *page = taro_export(m->function + MEMORY_READ, &(uint32_t){(uint32_t)first}, 1,
                                       (uint32_t)(page_words * limbs));
    for (size_t i = 0; i < least(page_words, m->count - first); i++)
      set_word(m, first + i, page + i * limbs);
  }
  m->is_stale = false;
}

void mirror_fetch(void) {
  for (taro_memory *m = memories; m; m = m->next)
    fetch(m);
}

void mirror_doubt(void) {
  for (taro_memory *m = memories; m; m = m->next)
    m->is_stale = true;
}

void taro_memory_touch(taro_memory *m, size_t first, size_t end) {
  if (end > m->count || first > end)
    runtime_fail("the harness has used word %zu of %s, which has %zu", first, m->path, m->count);
  if (m->is_stale && !runtime.call)
    fetch(m);
  m->touched = m->touched_end ? least(m->touched, first) : first;
  m->touched_end = end > m->touched_end ? end : m->touched_end;
}

static void patrol(const taro_memory *m, size_t first, size_t end) {
  if (differs(m, first, end))
    runtime_fail("not supported: the harness has written %s through a reference that it kept over "
                 "an eval, or from inside a DPI import. Index the array for each write",
                 m->path);
}

static void give_word(taro_memory *m, size_t address) {
  uint32_t limbs[1 + limbs_of(m)];
  *limbs = (uint32_t)address;
  runtime_to_limbs(m->words + address * m->word_bytes, least(m->word_bytes, 4), limbs + 1,
                   m->width);
  set_word(m, address, limbs + 1);
  taro_export(m->function + MEMORY_WRITE, limbs, 1 + limbs_of(m), 0);
}

static void give_changes(taro_memory *m, size_t first, size_t last_end, bool gives_all) {
  for (size_t end; first < last_end; first = end) {
    end = least(first + (PATROL_BYTES / m->word_bytes ?: 1), last_end);
    for (size_t at = gives_all || differs(m, first, end) ? first : end; at < end; at++)
      if (gives_all || differs(m, at, at + 1))
        give_word(m, at);
  }
}

static bool may_change_anywhere(const taro_memory *m) {
  return m->count * m->word_bytes <= SMALL_BYTES || m->use == TARO_KEPT ||
         (m->use == TARO_LENT && m->touched_end) || !taro_has_evaluated();
}

void taro_memory_give(taro_memory *m) {
  bool is_whole = may_change_anywhere(m),
       gives_all = m->touched_end && !m->is_given && taro_gives_all();
  size_t first = is_whole ? 0 : m->touched, end = is_whole ? m->count : m->touched_end;
  m->is_given |= gives_all;
  m->touched_end = 0;
  if (gives_all || (first < end && differs(m, first, end)))
    give_changes(m, first, end, gives_all);
  if (is_whole)
    return;
  end = least(m->patrolled + (PATROL_BYTES / m->word_bytes ?: 1), m->count);
  patrol(m, m->patrolled, end);
  m->patrolled = end < m->count ? end : 0;
}

void taro_memory_check(taro_memory *m) {
  if (m->touched_end)
    patrol(m, m->use == TARO_INDEXED ? m->touched : 0,
           m->use == TARO_INDEXED ? m->touched_end : m->count);
  m->touched_end = 0;
}

/* What the harness has written since the last eval can no longer matter. */
void mirror_end(void) {
  taro_memory *all = memories;
  memories = NULL;
  for (const taro_memory *m = all; m; m = m->next)
    if (!may_change_anywhere(m)) {
      patrol(m, 0, m->touched_end ? m->touched : 0);
      patrol(m, m->touched_end, m->count);
    }
}

void harness_written(uint32_t index, const uint32_t *limbs) {
  taro_memory *m = memories;
  while (m && m->function + MEMORY_WRITTEN != index)
    m = m->next;
  if (!m || *limbs >= m->count)
    return;
  uint32_t count = limbs_of(m), word[count];
  patrol(m, *limbs, *limbs + 1);
  memset(word, 0, sizeof word);
  runtime_to_limbs(m->known + *limbs * m->word_bytes, least(m->word_bytes, 4), word, m->width);
  for (uint32_t i = 0; i < count; i++)
    word[i] ^= (word[i] ^ limbs[1 + i]) & limbs[1 + count + i];
  set_word(m, *limbs, word);
}
