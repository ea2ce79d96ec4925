/* Lays out a lane's private rows: first the states, then the slots for values that cross
 * partitions, which are reused as those die, then the memories. */
#include "sim/partition/plan.h"

static void place_states(plan *p) {
  const step *s = p->step;
  array_each (r, s->state_roles)
    p->report_rows += r->kind == ROLE_REPORT;
  p->rows = ROW_REPORT + p->report_rows;
  array_each (r, s->state_roles) {
    uint32_t row = r->kind == ROLE_SEED     ? ROW_SEED + r->limb
                   : r->kind == ROLE_LIMIT  ? ROW_LIMIT + r->limb
                   : r->kind == ROLE_REPORT ? ROW_REPORT + r->index + r->limb
                                            : (uint32_t)p->rows++;
    arrput(p->state_rows, row);
  }
}

/* For each node, the last partition that uses it. */
static uint32_t *find_last_uses(const plan *p, arena *a) {
  uint32_t *last = arena_new(a, uint32_t, array_count(p->step->logic->nodes));
  node_id *operands = NULL;
  for (uint32_t k = 0; k < array_count(p->partitions); k++)
    for (uint32_t i = 0; i < p->partitions[k].count; i++) {
      plan_operands(p, p->actions[p->partitions[k].first + i], &operands);
      array_each (id, operands)
        last[*id] = k;
    }
  arrfree(operands);
  return last;
}

static void place_slots(plan *p) {
  uint32_t nodes = array_count(p->step->logic->nodes);
  arena scratch = {0};
  const uint32_t *last = find_last_uses(p, &scratch);
  /* For each partition, a list of the nodes that die in it. */
  node_id *first_dying = arena_new(&scratch, node_id, array_count(p->partitions));
  node_id *next_dying = arena_new(&scratch, node_id, nodes);
  uint32_t *free_rows = NULL;
  for (node_id id = 0; id < nodes; id++)
    arrput(p->slot_rows, NO_INDEX);
  for (uint32_t k = 0; k < array_count(p->partitions); k++) {
    for (uint32_t i = 0; i < p->partitions[k].count; i++) {
      action a = p->actions[p->partitions[k].first + i];
      if (a.kind != ACTION_COMPUTE || last[a.index] <= k)
        continue;
      p->slot_rows[a.index] =
          array_count(free_rows) ? arrpop(free_rows) : (uint32_t)p->rows + p->slot_count++;
      next_dying[a.index] = first_dying[last[a.index]];
      first_dying[last[a.index]] = a.index;
    }
    for (node_id id = first_dying[k]; id; id = next_dying[id])
      arrput(free_rows, p->slot_rows[id]);
  }

  arrfree(free_rows);
  arena_free(&scratch);
}

static void place_memories(plan *p) {
  const netlist *n = p->step->logic;
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    bool is_flops = p->sliced && p->sliced->memory_flops[i] != NO_INDEX;
    bool differs = p->step->memory_roles[i].exposed || p->step->memory_roles[i].varies;
    arrput(p->memories, ((memory_place){.shared = !is_flops && !differs}));
  }
  array_each (w, n->writes)
    p->memories[w->memory].shared = false;
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    role r = p->step->memory_roles[i];
    if (role_is_buffer(r) || r.paged || r.packed_in)
      continue;
    uint64_t *used = p->memories[i].shared ? &p->shared_words : &p->rows;
    p->memories[i].first = *used;
    /* Sibling memories are read at the same address. An extra row keeps those words from all
     * falling into one cache set. */
    *used += n->memories[i].depth + (n->memories[i].depth % 64 == 0);
  }
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    p->memories[i] = p->memories[p->step->memory_roles[i].packed_in ?: i];
}

void plan_store(plan *p) {
  place_states(p);
  uint32_t slots = 0;
  for (plan *variant = p; variant; variant = variant->next) {
    variant->rows = p->rows;
    place_slots(variant);
    slots = variant->slot_count > slots ? variant->slot_count : slots;
  }
  p->rows += slots;
  place_memories(p);
  for (plan *variant = p->next; variant; variant = variant->next) {
    variant->state_rows = p->state_rows;
    variant->memories = p->memories;
  }
}
