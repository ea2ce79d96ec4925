/* A plan as text and as a graph. */
#include <inttypes.h>

#include "sim/partition/dot.h"
#include "sim/partition/plan.h"

static uint32_t count_actions(const plan *p, span part, action_kind kind) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < part.count; i++)
    count += p->actions[part.first + i].kind == kind;
  return count;
}

static const char *node_name(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  return x->op == OP_STATE ? n->states[x->index].name : n->memories[x->index].name;
}

/* The longest chain of operations, from the state or the memory that it ends in. */
static path_stop *find_critical_path(const plan *p) {
  const netlist *n = p->step->logic;
  arena scratch = {0};
  uint32_t *depths = arena_new(&scratch, uint32_t, array_count(n->nodes));
  node_id *before = arena_new(&scratch, node_id, array_count(n->nodes));
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      if (depths[x->args[i]] >= depths[id] && !netlist_constant(n, x->args[i])) {
        depths[id] = depths[x->args[i]] + 1;
        before[id] = x->args[i];
      }
  }
  node_id last = NO_NODE;
  const char *end = "";
  node_id *operands = NULL;
  array_each (a, p->actions) {
    if (a->kind != ACTION_UPDATE && a->kind != ACTION_WRITE)
      continue;
    plan_operands(p, *a, &operands);
    array_each (id, operands)
      if (depths[*id] > depths[last]) {
        last = *id;
        end = a->kind == ACTION_UPDATE ? n->states[a->index].name
                                       : n->memories[n->writes[a->index].memory].name;
      }
  }
  path_stop *stops = NULL;
  arrput(stops, ((path_stop){end, depths[last]}));
  for (node_id id = last; id; id = before[id])
    if (n->nodes[id].op == OP_STATE || n->nodes[id].op == OP_READ)
      arrput(stops, ((path_stop){node_name(n, id), depths[id]}));
  arrfree(operands);
  arena_free(&scratch);
  return stops;
}

static void print_word_summary(const plan *p, FILE *stream) {
  path_stop *stops = find_critical_path(p);
  fprintf(stream, "operations  %u on 32-bit words, %u deep\n",
          count_actions(p, (span){0, array_count(p->actions)}, ACTION_COMPUTE), stops[0].depth);
  arrfree(stops);
  if (p->is_fused)
    fprintf(stream, "partitions  1, fused: the step has at most %u actions\n", p->partition_size);
  else
    fprintf(stream, "partitions  %u, of about %u actions each\n", array_count(p->partitions),
            p->partition_size);
  fprintf(stream, "branches    %u, each skipped by a tile that has no use for it\n",
          array_count(p->branches) - 1);
}

void plan_print_summary(const plan *p, FILE *stream) {
  const netlist *n = p->step->logic;
  uint32_t bits = 0;
  array_each (s, n->states)
    bits += s->width;
  fprintf(stream, "step        %s\n",
          !step_is_by_trigger(p->step)
              ? "one cycle: it has one clock, and a bounded number of delta cycles"
              : "by trigger: each event evaluates its own domain");
  fprintf(stream, "form        %s: %s\n", p->tiling ? "sliced" : "word", p->why);
  fprintf(stream, "live state  %u bits in %u words\n", bits, array_count(n->states));
  if (p->tiling)
    tiling_print_summary(p->tiling, p->step, stream);
  else
    print_word_summary(plan_of_variant(p, p->step->busiest), stream);
  if (p->parked_words)
    fprintf(stream, "coverage    %u words, kept out of the registers\n", p->parked_words);
  plan_print_domains(p, stream);
  fprintf(stream, "per lane    %" PRIu64 " bytes\n", 4 * p->rows);
  fprintf(stream, "shared      %" PRIu64 " bytes\n", 4 * p->shared_words);
}

static void print_memories(const plan *p, bool shared, FILE *stream) {
  const netlist *n = p->step->logic;
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    if (!role_is_buffer(p->step->memory_roles[i]) && !p->step->memory_roles[i].packed_in &&
        p->memories[i].shared == shared)
      fprintf(stream, "  store %s: %" PRIu64 " words %s\n", n->memories[i].name,
              n->memories[i].depth,
              p->step->memory_roles[i].paged                        ? "in pages"
              : shared                                              ? "for all lanes"
              : p->sliced && p->sliced->memory_flops[i] != NO_INDEX ? "in each lane, as flops"
                                                                    : "in each lane");
}

static void print_loop_head(const step *s, uint32_t variant, FILE *stream) {
  static const char *const turns[] = {[VARIANT_EVENTS] = "small event",
                                      [VARIANT_DOMAIN] = "event of a large domain",
                                      [VARIANT_WHOLE] = "delta cycle of the whole design",
                                      [VARIANT_SAMPLE] = "last sample of coverage",
                                      [VARIANT_CYCLE] = "cycle"};
  bool is_out_of_reset = variant == s->variant_count;
  fprintf(stream, "    for each %s%s\n",
          turns[s->variants[is_out_of_reset ? s->busiest : variant].kind],
          is_out_of_reset ? ", while no reset is active" : "");
}

static void print_loop(const plan *p, FILE *stream) {
  if (p->is_fused)
    fprintf(stream, "    hold the states in registers\n");
  print_loop_head(p->step, p->variant, stream);
  if (p->slot_count)
    fprintf(stream, "      store %u slots, for values that cross partitions\n", p->slot_count);
  for (uint32_t k = 0; k < array_count(p->partitions); k++)
    fprintf(stream, "      partition %u: compute %u, write %u, update %u\n", k,
            count_actions(p, p->partitions[k], ACTION_COMPUTE),
            count_actions(p, p->partitions[k], ACTION_WRITE),
            count_actions(p, p->partitions[k], ACTION_UPDATE));
}

void plan_print(const plan *p, FILE *stream) {
  uint32_t states = array_count(p->step->logic->states);
  fprintf(stream, "for each batch\n");
  print_memories(p, true, stream);
  print_memories(p, false, stream);
  fprintf(stream, "  store %u states in each lane\n  for each window, for each %s\n", states,
          p->tiling ? "tile" : "lane");
  if (p->step->record_rows)
    fprintf(stream, "    store records: at most %u words from a step\n", p->step->record_rows);
  for (uint32_t variant = p->tiling ? p->tiling->variant_count : p->step->variant_count;
       variant-- > 0;)
    if (p->tiling) {
      print_loop_head(p->step, variant, stream);
      tiling_print(p->tiling, variant, stream);
    } else {
      print_loop(plan_of_variant(p, variant), stream);
    }
}

static void print_word_graph(const plan *p, FILE *stream) {
  arena scratch = {0};
  uint32_t nodes = array_count(p->step->logic->nodes);
  uint32_t *maker = arena_new(&scratch, uint32_t, nodes);
  uint32_t *last_user = arena_new(&scratch, uint32_t, nodes);
  uint32_t *passed = arena_new(&scratch, uint32_t, array_count(p->partitions));
  node_id *operands = NULL;
  for (uint32_t k = 0; k < array_count(p->partitions); k++) {
    span part = p->partitions[k];
    fprintf(stream, "  p%u [label=\"partition %u\\n%u actions\"];\n", k, k, part.count);
    for (const action *a = p->actions + part.first; a < p->actions + part.first + part.count; a++) {
      plan_operands(p, *a, &operands);
      if (a->kind == ACTION_COMPUTE)
        maker[a->index] = last_user[a->index] = k;
      array_each (id, operands)
        if (p->slot_rows[*id] != NO_INDEX && last_user[*id] < k) {
          last_user[*id] = k;
          passed[maker[*id]]++;
        }
    }
    for (uint32_t from = 0; from < k; passed[from++] = 0)
      if (passed[from])
        fprintf(stream, "  p%u -> p%u [label=%u];\n", from, k, passed[from]);
  }
  arrfree(operands);
  arena_free(&scratch);
  path_stop *stops = find_critical_path(p);
  dot_print_critical_path(stops, "operations", stream);
  arrfree(stops);
}

void plan_print_dot(const plan *p, FILE *stream) {
  fprintf(stream, "digraph plan {\n  node [shape=box];\n");
  if (p->tiling)
    tiling_print_dot(p->tiling, p->step, stream);
  else
    print_word_graph(plan_of_variant(p, p->step->busiest), stream);
  fprintf(stream, "}\n");
}
