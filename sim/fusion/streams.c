#include "sim/fusion/streams.h"

#include <assert.h>
#include <string.h>

#include "sim/fusion/kernel/bytecode.h"

enum { MOST_WAITS = (1 << (HEADER_SKIPS_SHIFT - 16)) - 1 };

/* One warp in so many stays for the next level, whatever rows could take longer. */
enum { STAYING_SHARE = 4 };

/* A thread without a gate of its own repeats another's, since equal reads cost nothing. If every
 * pair of neighbours is alike, the shared memory serves both halves of the warp at once. */
static operands operands_for(uint32_t thread, const operands *row, uint32_t count, bool writes) {
  uint32_t own = count <= ROW_GATES / 2 ? thread / 2 : thread;
  operands x = row[own < count ? own : count - 1];
  x.at[0] = writes && own >= count ? SLOT_TRASH : x.at[0];
  return x;
}

static void add_for_warp(stream *s, uint32_t kind, uint32_t barriers, const operands *row,
                         uint32_t count) {
  bool writes = kind == ENTRY_FETCH || kind >= ENTRY_PATTERN, is_double = count > ROW_GATES;
  uint32_t header = barriers | (2 * kind + is_double);
  if (s->headers)
    arrlast(s->headers) = header;
  arrput(s->headers, header);
  arrput(s->headers, 0);
  for (uint32_t thread = 0; thread < ROW_GATES; thread++) {
    operands x = operands_for(thread, row, count, writes);
    if (is_double)
      memcpy(x.at + 4, operands_for(thread, row + ROW_GATES, count - ROW_GATES, writes).at,
             4 * sizeof *x.at);
    memcpy(arraddnptr(s->operands, 8), x.at, sizeof x.at);
  }
}

/* The header's fields that make the warp wait for `level`, and skip the barriers before `end`. */
static uint32_t pass_barriers(stream *s, uint32_t level, uint32_t end) {
  assert(level == s->level || level > s->last);
  uint32_t waits = level > s->last ? level - s->last : 0;
  uint32_t last = s->last + waits;
  uint32_t skips = end > last ? end - 1 - last : 0;
  s->level = level;
  s->last = last + skips;
  return skips << HEADER_SKIPS_SHIFT | waits << 16 | last % MOST_SPAN << 8;
}

static void add_idle(stream *s, uint32_t kind, uint32_t barriers) {
  add_for_warp(s, kind, barriers, &(operands){0}, 1);
}

static void add_entry(const stream_set *set, stream *s, const stream_row *row, uint32_t end) {
  if (!set->tiling->limits.parts) {
    arrput(s->headers, row->kind | row->count << 16);
    for (uint32_t i = 0; i < row->count; i++)
      memcpy(arraddnptr(s->operands, row->width), row->gates[i].at, row->width * sizeof(uint16_t));
    return;
  }
  while (row->level > s->last + MOST_WAITS)
    add_idle(s, ENTRY_AWAIT, pass_barriers(s, s->last + MOST_WAITS, 0));
  add_for_warp(s, row->kind, pass_barriers(s, row->level, end), row->gates, row->count);
  s->has_fetched |= row->kind == ENTRY_FETCH;
}

/* Whether the warp has not skipped the barrier of the row's level, nor that of its end. */
static bool can_take(const stream *s, const stream_row *row) {
  return s->last < row->level || (s->level == row->level && s->last < row->end);
}

/* The idlest warp takes it. If too few would then stay, one that is leaving anyway does, or else
 * the row must end with its level. */
void streams_add(stream_set *set, const stream_row *row, uint32_t load) {
  uint32_t warps = set->tiling->warps, staying = 0;
  for (const stream *s = set->warps; s < set->warps + warps; s++)
    staying += s->last <= row->level;
  bool must_stay = row->end > row->level + 1 && staying <= warps / STAYING_SHARE;
  stream *best = NULL;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 1; i <= warps; i++) {
    stream *s = &set->warps[(set->turn + i) % warps];
    uint64_t cost = (uint64_t)(must_stay && s->last <= row->level) << 32 | s->load;
    if (can_take(s, row) && cost < least) {
      least = cost;
      best = s;
    }
  }
  assert(best);
  set->turn = (uint32_t)(best - set->warps);
  best->load += load;
  add_entry(set, best, row, must_stay && best->last <= row->level ? row->level + 1 : row->end);
}

void streams_add_to_all(stream_set *set, const stream_row *row) {
  for (stream *s = set->warps; s < set->warps + set->tiling->warps; s++)
    add_entry(set, s, row, row->end);
}

void streams_await_fetches(stream_set *set) {
  for (stream *s = set->warps; s < set->warps + set->tiling->warps; s++) {
    if (s->has_fetched)
      add_idle(s, ENTRY_AWAIT, 0);
    s->has_fetched = false;
  }
}

void streams_close_level(stream_set *set) {
  for (stream *s = set->warps; s < set->warps + set->tiling->warps; s++)
    s->load = 0;
}

void stream_pad(stream *s) {
  for (int i = 0; i < 3; i++)
    add_idle(s, ENTRY_END, 0);
}
