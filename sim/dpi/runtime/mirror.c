/* A model has a copy of each memory that its harness names. The design reports its own writes. The
 * harness's are found by comparing, before each eval.
 *
 * A large memory is compared only if the harness has indexed it since the last eval. A write
 * through a pointer that it has kept for longer is found late, by a patrol, and fails the lane. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum {
  SMALL_BYTES = 1024,
  PATROL_BYTES = 256,
  /* So many times, any use of a memory may be a memcpy into all of it. Later, only one that changes
   * the words that it has indexed is taken for that. */
  THOROUGH_USES = 16,
};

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
  size_t limbs = limbs_of(m), page_words = HARNESS_PAGE_LIMBS / limbs ?: 1;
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
    runtime_fail("not supported: the harness has written %s through a pointer that it kept over an "
                 "eval, or from inside a DPI import. Index the array for each write",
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

void taro_memory_give(taro_memory *m) {
  bool is_touched = m->touched_end > 0, gives_all = is_touched && !m->uses && taro_gives_all();
  bool is_thorough =
      m->count * m->word_bytes <= SMALL_BYTES || !taro_has_evaluated() ||
      (is_touched && (m->uses < THOROUGH_USES || differs(m, m->touched, m->touched_end)));
  m->uses += is_touched && m->uses < THOROUGH_USES;
  m->touched_end = 0;
  size_t stretch = PATROL_BYTES / m->word_bytes ?: 1;
  if (!is_thorough) {
    patrol(m, m->patrolled, least(m->patrolled + stretch, m->count));
    m->patrolled = m->patrolled + stretch < m->count ? m->patrolled + stretch : 0;
    return;
  }
  for (size_t first = 0, end; first < m->count; first = end) {
    end = least(first + stretch, m->count);
    for (size_t at = gives_all || differs(m, first, end) ? first : end; at < end; at++)
      if (gives_all || differs(m, at, at + 1))
        give_word(m, at);
  }
}

/* What the harness has written since the last eval can no longer matter. */
void mirror_end(void) {
  taro_memory *all = memories;
  memories = NULL;
  for (const taro_memory *m = all; m; m = m->next)
    if (!m->touched_end && m->count * m->word_bytes > SMALL_BYTES && taro_has_evaluated())
      patrol(m, 0, m->count);
}

void harness_written(uint32_t index, const uint32_t *limbs) {
  taro_memory *m = memories;
  while (m && m->function + MEMORY_WRITTEN != index)
    m = m->next;
  if (!m || *limbs >= m->count)
    return;
  uint32_t count = limbs_of(m), word[count];
  patrol(m, *limbs, *limbs + 1);
  runtime_to_limbs(m->known + *limbs * m->word_bytes, least(m->word_bytes, 4), word, m->width);
  for (uint32_t i = 0; i < count; i++)
    word[i] ^= (word[i] ^ limbs[1 + i]) & limbs[1 + count + i];
  set_word(m, *limbs, word);
}
