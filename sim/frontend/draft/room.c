#include "sim/frontend/draft/room.h"

#include "sim/frontend/execute/execution.h"

room room_find(lowering *l, room_kind kind, const char *name, uint64_t usual) {
  room r = {kind, name, usual};
  r.size = room_wished(l->design->wished_rooms, &r);
  return r;
}

room room_of_strings(lowering *l) {
  return room_find(l, ROOM_STRING, "", USUAL_STRING_ROOM);
}

/* Its position in design.rooms, from 1. */
static uint32_t record(design *d, const room *r) {
  array_each (known, d->rooms)
    if (known->kind == r->kind && known->size == r->size && !strcmp(known->name, r->name))
      return (uint32_t)(known - d->rooms) + 1;
  arrput(d->rooms, ((room){r->kind, arena_strdup(&d->netlist->arena, r->name), r->size}));
  return array_count(d->rooms);
}

void room_require(lowering *l, const room *r, node_id outgrown, const ast *at) {
  bool can_grow = r->size < room_limit(r->kind);
  uint32_t before = array_count(l->run->effects);
  fail_if(l, outgrown, at,
          arena_printf(&l->scratch, "%s%s", room_complaint(&l->scratch, r),
                       can_grow ? "" : ", which is the limit"));
  if (can_grow && array_count(l->run->effects) > before)
    arrlast(l->run->effects).room = record(l->design, r);
}
