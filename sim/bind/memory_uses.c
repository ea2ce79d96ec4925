#include "sim/bind/memory_uses.h"

#include "sim/netlist/cone.h"

static void need_effect(const effect *e, bool *needed) {
  needed[e->enable] = needed[e->choice] = true;
  for (uint32_t i = 0; i < e->argument_count; i++)
    needed[e->arguments[i].value] = true;
}

static void need_statements(const netlist *n, const statement *statements, bool *needed) {
  array_each (s, statements) {
    needed[s->args[0]] = needed[s->args[1]] = needed[s->args[2]] = true;
    if (s->kind == STATEMENT_EFFECT || s->kind == STATEMENT_FORMAT)
      need_effect(&n->effects[s->kind == STATEMENT_EFFECT ? s->target : s->effect], needed);
  }
}

static void need_all_after_setup(const netlist *n, const binding *b, bool *needed) {
  needed[b->stop] = needed[b->counted] = needed[n->wake] = true;
  array_each (id, b->watched)
    needed[*id] = true;
  array_each (output, n->outputs)
    needed[output->value] = true;
  array_each (u, n->updates)
    needed[u->enable] = needed[u->value] = true;
  array_each (w, n->writes)
    needed[w->enable] = needed[w->address] = needed[w->data] = needed[w->mask] = true;
  array_each (e, n->effects)
    if (e->region != REGION_PROCEDURE)
      need_effect(e, needed);
  need_statements(n, n->final, needed);
}

static void mark_reads(const netlist *n, bool *needed, memory_use *uses) {
  cone_complete(n, needed);
  array_each (x, n->nodes)
    if (needed[x - n->nodes] && x->op == OP_READ)
      uses[x->index].is_read = true;
}

/* `#1 $readmemh(f, m)` lists the file in a memory of its own, and writes `m` from there. */
static void follow_list(const netlist *n, uint32_t list, bool *follows, memory_use *uses) {
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    follows[id] = x->op == OP_READ
                      ? x->index == list
                      : follows[x->args[0]] || follows[x->args[1]] || follows[x->args[2]];
  }
  uint32_t target = NO_INDEX;
  array_each (w, n->writes) {
    if (!follows[w->data])
      continue;
    if (target != NO_INDEX && target != w->memory)
      return;
    target = w->memory;
  }
  uses[list].fills = target;
  if (target != NO_INDEX)
    uses[list].is_read = uses[target].is_read;
}

/* A write in the NBA region whose enable follows an input waits for a clock. */
static void find_early_writes(const netlist *n, bool *follows_input, memory_use *uses) {
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    follows_input[id] = x->op == OP_INPUT || follows_input[x->args[0]] ||
                        follows_input[x->args[1]] || follows_input[x->args[2]];
  }
  array_each (w, n->writes)
    uses[w->memory].is_written_early |= w->region != REGION_NBA || !follows_input[w->enable];
}

memory_use *memory_uses_find(arena *a, const netlist *n, const binding *b) {
  uint32_t count = array_count(n->memories);
  memory_use *uses = arena_new(a, memory_use, count);
  if (!count)
    return uses;
  arena scratch = {0};
  bool *needed = arena_new(&scratch, bool, array_count(n->nodes) + 1);
  bool *follows = arena_new(&scratch, bool, array_count(n->nodes) + 1);
  need_all_after_setup(n, b, needed);
  mark_reads(n, needed, uses);
  array_each (index, b->exposed_memories)
    uses[*index].is_read = true;
  for (uint32_t i = 0; i < count; i++) {
    uses[i].is_read_later = uses[i].is_read;
    uses[i].fills = NO_INDEX;
  }
  need_statements(n, n->setup, needed);
  mark_reads(n, needed, uses);
  for (uint32_t i = 0; i < count; i++)
    if (n->memories[i].is_list)
      follow_list(n, i, follows, uses);
  find_early_writes(n, arena_new(&scratch, bool, array_count(n->nodes)), uses);
  arena_free(&scratch);
  return uses;
}
