#include "sim/host/serving.h"

#include <stdlib.h>

#include "sim/netlist/format.h"

static void close_file(host_state *kept, uint32_t descriptor) {
  host_lane *lane = (host_lane *)kept;
  for (size_t i = arrlenu(lane->readers); i-- > 0;)
    if (lane->readers[i].descriptor == descriptor) {
      reader_close(&lane->readers[i]);
      arrdel(lane->readers, i);
    }
}

static void release(host_state *kept) {
  host_lane *lane = (host_lane *)kept;
  array_each (r, lane->readers)
    reader_close(r);
  arrfree(lane->readers);
  arrfree(lane->own_list);
  free(lane);
}

/* A lane that has used files of its own is never copied: see transcript.is_lanes_own. */
static host_state *copy(const host_state *kept) {
  const host_lane *from = (const host_lane *)kept;
  host_lane *lane = memory_checked(malloc(sizeof *lane));
  *lane = (host_lane){from->base, .open_error = from->open_error, .list = from->list};
  array_each (r, from->readers)
    arrput(lane->readers, reader_copy(r));
  return &lane->base;
}

host_lane *serving_lane(host_call *call) {
  static const host_lane fresh = {.base = {copy, close_file, release}};
  transcript *t = call->transcript;
  return (host_lane *)(t->host = t->host ?: copy(&fresh.base));
}

uint32_t serving_width(const host_call *call, uint32_t argument) {
  return netlist_width(call->prepared->bound->netlist,
                       calls_effect(call)->arguments[argument].value);
}

const uint32_t *serving_limbs(const host_call *call, uint32_t argument) {
  const uint32_t *limbs = call->arguments;
  for (uint32_t i = 0; i < argument; i++)
    limbs += limb_count(serving_width(call, i));
  return limbs;
}

uint64_t serving_number(const host_call *call, uint32_t argument) {
  const uint32_t *limbs = serving_limbs(call, argument);
  return serving_width(call, argument) > 32 ? window_number(limbs) : *limbs;
}

const char *serving_text(const host_call *call, arena *a, uint32_t argument) {
  char *characters = NULL;
  format_characters(&characters, serving_limbs(call, argument), serving_width(call, argument));
  const char *text = arena_copy(a, characters ?: "", arrlenu(characters));
  arrfree(characters);
  return text;
}

void serving_return(host_call *call, int64_t value) {
  const call_target *target = calls_signature(call)->targets;
  call->reply[target->row] = (uint32_t)value;
}
