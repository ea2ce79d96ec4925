/* A tiling as text and as a graph. */
#include "sim/partition/dot.h"
#include "sim/partition/sliced/tiling.h"

static uint32_t count_flops(const tiling *t, const tiled_variant *variant) {
  uint32_t flops = 0;
  array_each (place, t->homes[variant->home].places)
    flops += *place != NO_INDEX;
  return flops;
}

void tiling_print_summary(const tiling *t, const step *s, FILE *stream) {
  const tiled_variant *fastest = tiling_fastest(t);
  tiling_counts counts = tiling_count_variant(t, fastest);
  fprintf(stream, "LUTs        %u of three inputs, on %u flops\n", counts.luts,
          count_flops(t, fastest));
  fprintf(stream, "gates       %u of %u patterns, in %u rows, with %u loads and stores\n",
          counts.gates, array_count(t->sliced->patterns), counts.rows, counts.accesses);
  fprintf(stream, "word tasks  %u, through %u ports\n", counts.tasks, counts.ports);
  if (t->limits.parts)
    fprintf(stream, "tile        %u lanes on %u warps: %u levels, and %u passes of shared memory\n",
            32 * t->limits.parts, t->warps, counts.levels, counts.passes);
  if (t->limits.blocks > 1)
    fprintf(stream,
            "spread      over %u multiprocessors, each of which repeats the logic that it needs\n",
            t->limits.blocks);
  if (fastest->home == HOME_CELLS)
    fprintf(stream, "partitions  %u, in %u slots, with %u fetches and %u spills\n",
            array_count(fastest->partitions), t->slots, counts.fetches, counts.spills);
  else if (fastest->cells)
    fprintf(stream, "partitions  1, resident: all flops but %u stay in the %u slots\n",
            fastest->cells, t->slots);
  else
    fprintf(stream, "partitions  1, resident: the flops stay in the %u slots\n", t->slots);
  if (t->variant_count > s->variant_count)
    fprintf(stream, "in reset    %u LUTs\n",
            tiling_count_variant(t, &t->variants[s->busiest]).luts);
}

void tiling_print(const tiling *t, uint32_t variant, FILE *stream) {
  const tiled_variant *tiled = &t->variants[variant];
  if (tiled->home == HOME_CELLS)
    fprintf(stream, "      store %u flops twice, and %u values that cross partitions, in cells\n",
            count_flops(t, tiled), tiled->cells - t->homes[HOME_CELLS].cells);
  else
    fprintf(stream, "      hold %u flops in slots, and update them in place\n",
            count_flops(t, tiled));
  array_each (p, tiled->partitions) {
    tiling_counts counts = tiling_count(t, p, 1);
    if (t->limits.blocks > 1 && (p == tiled->partitions || p[-1].block != p->block))
      fprintf(stream, "      on multiprocessor %u\n", p->block);
    fprintf(
        stream,
        "      partition %td, in %u slots: fetch %u, compute %u LUTs and %u word tasks, spill %u\n",
        p - tiled->partitions, p->slot_count, counts.fetches, counts.luts, counts.tasks,
        counts.spills);
    if (t->limits.parts)
      fprintf(stream, "        for each of %u levels, share out its rows: %u in all\n", p->levels,
              counts.rows);
  }
}

static void print_crossings(const tiling *t, const tiled_variant *variant, FILE *stream) {
  arena scratch = {0};
  uint32_t *maker = arena_new(&scratch, uint32_t, variant->cells);
  uint32_t *passed = arena_new(&scratch, uint32_t, array_count(variant->partitions));
  for (uint32_t k = 0; k < array_count(variant->partitions); k++) {
    array_each (g, variant->partitions[k].logic.gates)
      if (g->kind == GATE_SPILL)
        maker[g->index] = k;
      else if (g->kind == GATE_FETCH && g->index >= t->homes[variant->home].cells)
        passed[maker[g->index]]++;
    for (uint32_t from = 0; from < k; passed[from++] = 0)
      if (passed[from])
        fprintf(stream, "  p%u -> p%u [label=%u];\n", from, k, passed[from]);
  }
  arena_free(&scratch);
}

static const char *flop_name(const sliced_step *sliced, const netlist *n, uint32_t flop) {
  const char *name = "";
  for (uint32_t i = 0; i < array_count(n->states); i++)
    name = sliced->state_flops[i] <= flop ? n->states[i].name : name;
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    name = sliced->memory_flops[i] <= flop ? n->memories[i].name : name;
  return name;
}

static const char *task_name(const word_task *task, const netlist *n) {
  if (task->writes)
    return n->memories[n->writes[task->writes[0]].memory].name;
  const node *last = &n->nodes[arrlast(task->nodes)];
  return last->op == OP_READ ? n->memories[last->index].name : "arithmetic";
}

/* The longest chain of LUTs and word tasks, from its end back to its start. */
static path_stop *find_critical_path(const sliced_step *sliced, const network *w,
                                     const netlist *n) {
  arena scratch = {0};
  uint32_t *depths = arena_new(&scratch, uint32_t, array_count(w->gates));
  uint32_t *before = arena_new(&scratch, uint32_t, array_count(w->gates));
  uint32_t last = 0;
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    for (uint32_t i = 0; i < w->gates[id].reads; i++)
      if (!before[id] || depths[network_args(w, id)[i] >> 1] > depths[before[id]])
        before[id] = network_args(w, id)[i] >> 1;
    depths[id] = depths[before[id]] + (w->gates[id].reads && w->gates[id].kind != GATE_GIVEN);
    last = depths[id] > depths[last] ? id : last;
  }
  path_stop *stops = NULL;
  for (uint32_t id = last; id; id = before[id]) {
    const gate *g = &w->gates[id];
    if (g->kind == GATE_WORD_TASK)
      arrput(stops, ((path_stop){task_name(&sliced->tasks[g->index], n), depths[id]}));
    else if (g->kind == GATE_FLOP || g->kind == GATE_UPDATE)
      arrput(stops, ((path_stop){flop_name(sliced, n, g->index), depths[id]}));
    else if (id == last)
      arrput(stops, ((path_stop){"whether the lane goes on", depths[id]}));
  }
  arena_free(&scratch);
  return stops;
}

void tiling_print_dot(const tiling *t, const step *s, FILE *stream) {
  const tiled_variant *variant = tiling_fastest(t);
  array_each (p, variant->partitions) {
    tiling_counts counts = tiling_count(t, p, 1);
    fprintf(stream, "  p%td [label=\"partition %td", p - variant->partitions,
            p - variant->partitions);
    if (t->limits.blocks > 1)
      fprintf(stream, ", on multiprocessor %u", p->block);
    fprintf(stream, "\\n%u LUTs, %u word tasks\"];\n", counts.luts, counts.tasks);
  }
  print_crossings(t, variant, stream);
  path_stop *stops =
      find_critical_path(t->sliced, &t->sliced->variants[t->sliced->fastest], s->logic);
  dot_print_critical_path(stops, "levels", stream);
  arrfree(stops);
}
