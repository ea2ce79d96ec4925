/* What the sources leave unbounded has a fixed size in the netlist: its *room*. A lane that
 * outgrows one ends, and is run again in a design that is imported with more. */
#ifndef TARO_NETLIST_VARIATION_ROOM_H
#define TARO_NETLIST_VARIATION_ROOM_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

typedef enum {
  ROOM_STRING,
  ROOM_QUEUE,
  ROOM_FORK,
  ROOM_OBJECTS,
  ROOM_CALLS,
  ROOM_KIND_COUNT
} room_kind;

struct room {
  room_kind kind;
  /* The same in every import of the design, such as a queue's path. In a wish, "" stands for all
   * rooms of the kind. */
  const char *name;
  uint64_t size;
};

enum { USUAL_STRING_ROOM = 256 };

/* As design.json and --room call the kinds. NULL ends it. */
extern const char *const room_words[ROOM_KIND_COUNT + 1];

uint64_t room_limit(room_kind kind);

/* The size to try next, which is at most the limit. */
uint64_t room_grown(const struct room *r);

/* The largest size that the stb_ds array `wishes` gives to `r`, or its own if that is larger. */
uint64_t room_wished(const struct room *wishes, const struct room *r);

/* Says that it is outgrown, as in "tb.q would have more than 4096 elements". */
const char *room_complaint(arena *a, const struct room *r);

/* As --room takes it: KIND=SIZE or KIND:NAME=SIZE. The name is copied to the arena. */
bool room_parse(arena *a, const char *text, struct room *wish, taro_error *error);
const char *room_print(arena *a, const struct room *wish);

/* The same after "--room ", as a shell must be given it. */
const char *room_option(arena *a, const struct room *wish);

#endif
