#include "sim/backend/lane_layout.h"

uint32_t lane_layout_count_paged_writes(const step *s) {
  uint32_t count = 0;
  array_each (w, s->logic->writes)
    count += s->memory_roles[w->memory].paged;
  return count;
}

lane_layout lane_layout_of(const plan *p) {
  const step *s = p->step;
  const netlist *n = s->logic;
  lane_layout l = {.rows = p->rows,
                   .shared_words = p->shared_words,
                   .report_rows = p->report_rows,
                   .record_rows = s->record_rows,
                   .paged_writes = lane_layout_count_paged_writes(s)};
  for (uint32_t i = 0; i < array_count(n->states); i++) {
    const uint32_t *initial = netlist_constant(n, n->states[i].initial);
    arrput(l.states, ((layout_state){s->state_roles[i], p->state_rows[i], n->states[i].width,
                                     initial != NULL, initial ? *initial : 0}));
  }
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    arrput(l.memories, ((layout_memory){s->memory_roles[i], n->memories[i].width, p->memories[i]}));
  if (step_find_replies(s) != NO_INDEX) {
    l.asks_row = p->state_rows[step_find_state(s, ROLE_ASKS, 0)];
    l.reply_row = p->memories[step_find_replies(s)].first;
  }
  array_each (m, l.memories)
    if (m->role.kind == ROLE_CURSORS) {
      l.read_row = p->state_rows[step_find_state(s, ROLE_READ, 0)];
      l.cursor_row = m->place.first;
    }
  return l;
}

void lane_layout_free(lane_layout *l) {
  arrfree(l->states);
  arrfree(l->memories);
}
