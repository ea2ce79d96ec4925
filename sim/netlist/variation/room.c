#include "sim/netlist/variation/room.h"

#include <inttypes.h>
#include <stdlib.h>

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

bool room_parse(arena *a, const char *text, struct room *wish, taro_error *error) {
  const char *equals = strrchr(text, '=');
  size_t length = strcspn(text, ":=");
  room_kind kind = 0;
  while (room_words[kind] &&
         (strlen(room_words[kind]) != length || strncmp(room_words[kind], text, length) != 0))
    kind++;
  if (!equals || kind == ROOM_KIND_COUNT)
    return error_set(error, TARO_BAD_INPUT,
                     "expected KIND=SIZE or KIND:NAME=SIZE, where KIND is string, queue, fork, "
                     "objects or calls");
  const char *name = text + length + (text[length] == ':');
  if (kind == ROOM_STRING && name < equals)
    return error_set(error, TARO_BAD_INPUT, "all strings have one size, so give string=SIZE");
  char *end;
  *wish = (struct room){kind, arena_copy(a, name, (size_t)(equals - name)),
                        strtoull(equals + 1, &end, 10)};
  return (!*end && wish->size && wish->size <= room_limit(kind)) ||
         error_set(error, TARO_BAD_INPUT, "expected a size from 1 to %" PRIu64, room_limit(kind));
}

const char *room_print(arena *a, const struct room *wish) {
  return arena_printf(a, "%s%s%s=%" PRIu64, room_words[wish->kind], *wish->name ? ":" : "",
                      wish->name, wish->size);
}

const char *room_option(arena *a, const struct room *wish) {
  return arena_printf(a, strpbrk(wish->name, "[$\\ ") ? "--room '%s'" : "--room %s",
                      room_print(a, wish));
}

const char *room_complaint(arena *a, const struct room *r) {
  return arena_printf(a, "%s%s%s %" PRIu64 " %s%s", kinds[r->kind].before_name, r->name,
                      kinds[r->kind].before_size, r->size, kinds[r->kind].unit,
                      r->size < room_limit(r->kind) ? "" : ", which is the limit");
}
