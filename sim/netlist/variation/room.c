#include "sim/netlist/variation/room.h"

#include <inttypes.h>

const char *const room_words[ROOM_KIND_COUNT + 1] = {"string", "queue", "fork", "objects", "calls"};

/* Memories are cheap, so they grow faster than what is logic. */
static const struct {
  uint64_t factor, limit;
  const char *before_name, *before_size, *unit;
} kinds[ROOM_KIND_COUNT] = {
    [ROOM_STRING] = {4, 1 << 14, "a string", " has more than", "characters"},
    [ROOM_QUEUE] = {16, 1 << 24, "", " would have more than", "elements"},
    [ROOM_FORK] = {4, 1 << 10, "the branch of a fork at ", " would run more than", "times at once"},
    [ROOM_OBJECTS] = {16, 1 << 24, "", " would have more than", "live objects"},
    [ROOM_CALLS] = {16, 1 << 16, "calls of ", " would be nested more than", "deep"},
};

uint64_t room_limit(room_kind kind) {
  return kinds[kind].limit;
}

uint64_t room_grown(const struct room *r) {
  uint64_t limit = room_limit(r->kind);
  return r->size < limit / kinds[r->kind].factor ? r->size * kinds[r->kind].factor : limit;
}

uint64_t room_wished(const struct room *wishes, const struct room *r) {
  uint64_t size = r->size;
  array_each (wish, wishes)
    if (wish->kind == r->kind && wish->size > size &&
        (!*wish->name || !strcmp(wish->name, r->name)))
      size = wish->size;
  return size;
}

const char *room_complaint(arena *a, const struct room *r) {
  return arena_printf(a, "%s%s%s %" PRIu64 " %s", kinds[r->kind].before_name, r->name,
                      kinds[r->kind].before_size, r->size, kinds[r->kind].unit);
}
