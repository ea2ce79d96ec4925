#include "sim/frontend/draft/room.h"

#include "sim/frontend/execute/execution.h"

room room_find(lowering *l, room_kind kind, const char *name, uint64_t usual) {
  room r = {kind, name, usual};
  r.size = room_wished(l->design->wished_rooms, &r);
  r.size = r.size < room_limit(kind) ? r.size : room_limit(kind);
  return r;
}

room room_of_strings(lowering *l) {
  room strings = room_find(l, ROOM_STRING, "", USUAL_STRING_ROOM);
  strings.size = (strings.size + 3) / 4 * 4; /* the elements of an array for C are whole limbs */
  return strings;
}

uint32_t room_declare(lowering *l, const room *r) {
  design *d = l->design;
  array_each (known, d->rooms)
    if (known->kind == r->kind && known->size == r->size && !strcmp(known->name, r->name))
      return (uint32_t)(known - d->rooms) + 1;
  arrput(d->rooms, ((room){r->kind, arena_strdup(&d->netlist->arena, r->name), r->size}));
  return array_count(d->rooms);
}

void room_require(lowering *l, const room *r, node_id outgrown, const ast *at) {
  uint32_t before = array_count(l->run->effects);
  fail_if(l, outgrown, at, room_complaint(&l->scratch, r));
  if (array_count(l->run->effects) > before)
    arrlast(l->run->effects).room = room_declare(l, r);
}
