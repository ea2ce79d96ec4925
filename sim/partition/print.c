/* A plan as text and as a graph. */
#include <inttypes.h>

#include "sim/partition/plan.h"

static const char *step_noun(const step *s) {
  static const char *const nouns[] = {
      [STEP_CYCLE] = "cycle", [STEP_POINT] = "point of time", [STEP_REGION] = "round of settling"};
  return nouns[s->kind];
}

static uint32_t count_actions(const plan *p, span part, action_kind kind) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < part.count; i++)
    count += p->actions[part.first + i].kind == kind;
  return count;
}

/* The longest chain of operations. */
static uint32_t logic_depth(const netlist *n) {
  arena scratch = {0};
  uint32_t *depths = arena_new(&scratch, uint32_t, array_count(n->nodes));
  uint32_t deepest = 0;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      if (depths[x->args[i]] >= depths[id])
        depths[id] = depths[x->args[i]] + 1;
    deepest = depths[id] > deepest ? depths[id] : deepest;
  }
  arena_free(&scratch);
  return deepest;
}

void plan_print_summary(const plan *p, FILE *stream) {
  const netlist *n = p->step->logic;
  uint32_t bits = 0;
  array_each (s, n->states)
    bits += s->width;
  fprintf(stream, "step        one %s: %s\n", step_noun(p->step), p->step->why);
  fprintf(stream, "operations  %u on 32-bit words, %u deep\n",
          count_actions(p, (span){0, array_count(p->actions)}, ACTION_COMPUTE), logic_depth(n));
  fprintf(stream, "live state  %u bits in %u words\n", bits, array_count(n->states));
  if (plan_is_fused(p))
    fprintf(stream, "partitions  1, fused: the step has at most %u actions\n", p->partition_size);
  else
    fprintf(stream, "partitions  %u, of about %u actions each\n", array_count(p->partitions),
            p->partition_size);
  fprintf(stream, "branches    %u, each skipped by a tile that has no use for it\n",
          array_count(p->branches) - 1);
  if (p->shortcut)
    fprintf(
        stream, "shortcut    %u operations for a cycle in which only the clock's edges act\n",
        count_actions(p->shortcut, (span){0, array_count(p->shortcut->actions)}, ACTION_COMPUTE));
  fprintf(stream, "per lane    %" PRIu64 " bytes\n", 4 * p->rows);
  fprintf(stream, "shared      %" PRIu64 " bytes\n", 4 * p->shared_words);
}

static void print_memories(const plan *p, bool shared, FILE *stream) {
  const netlist *n = p->step->logic;
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    if (!role_is_buffer(p->step->memory_roles[i]) && p->memories[i].shared == shared)
      fprintf(stream, "  store %s: %" PRIu64 " words %s\n", n->memories[i].name,
              n->memories[i].depth,
              p->step->memory_roles[i].paged ? "in pages"
              : shared                       ? "for all lanes"
                                             : "in each lane");
}

static void print_loop(const plan *p, FILE *stream) {
  if (plan_is_fused(p))
    fprintf(stream, "    hold the states in registers\n");
  fprintf(stream, "    for each %s\n",
          p->path == PATH_SHORTCUT ? "cycle that the shortcut fits" : step_noun(p->step));
  if (p->slot_count)
    fprintf(stream, "      store %u slots, for values that cross partitions\n", p->slot_count);
  for (uint32_t s = 0; s < array_count(p->stages); s++)
    for (uint32_t k = p->stages[s].first; k < p->stages[s].first + p->stages[s].count; k++)
      fprintf(stream, "      stage %u, partition %u: compute %u, write %u, update %u\n", s, k,
              count_actions(p, p->partitions[k], ACTION_COMPUTE),
              count_actions(p, p->partitions[k], ACTION_WRITE),
              count_actions(p, p->partitions[k], ACTION_UPDATE));
}

void plan_print(const plan *p, FILE *stream) {
  uint32_t states = array_count(p->step->logic->states);
  fprintf(stream, "for each batch\n");
  print_memories(p, true, stream);
  print_memories(p, false, stream);
  fprintf(stream, "  store %u states in each lane\n  for each window, for each lane\n", states);
  if (p->step->record_rows)
    fprintf(stream, "    store records: at most %u words from a step\n", p->step->record_rows);
  if (p->shortcut)
    print_loop(p->shortcut, stream);
  print_loop(p, stream);
}

void plan_print_dot(const plan *p, FILE *stream) {
  arena scratch = {0};
  uint32_t nodes = array_count(p->step->logic->nodes);
  uint32_t *maker = arena_new(&scratch, uint32_t, nodes);
  uint32_t *last_user = arena_new(&scratch, uint32_t, nodes);
  uint32_t *passed = arena_new(&scratch, uint32_t, array_count(p->partitions));
  node_id *operands = NULL;
  fprintf(stream, "digraph plan {\n  node [shape=box];\n");
  for (uint32_t k = 0; k < array_count(p->partitions); k++) {
    span part = p->partitions[k];
    fprintf(stream, "  p%u [label=\"partition %u\\n%u actions\"];\n", k, k, part.count);
    array_clear(operands);
    for (const action *a = p->actions + part.first; a < p->actions + part.first + part.count; a++) {
      plan_operands(p, *a, &operands);
      if (a->kind == ACTION_COMPUTE)
        maker[a->index] = last_user[a->index] = k;
    }
    array_each (id, operands)
      if (p->slot_rows[*id] != NO_INDEX && last_user[*id] < k) {
        last_user[*id] = k;
        passed[maker[*id]]++;
      }
    for (uint32_t from = 0; from < k; passed[from++] = 0)
      if (passed[from])
        fprintf(stream, "  p%u -> p%u [label=%u];\n", from, k, passed[from]);
  }
  fprintf(stream, "}\n");
  arrfree(operands);
  arena_free(&scratch);
}
