#include "sim/solve/bits/levels.h"

#include "sim/solve/sets.h"

/* Variables with so few bits between them mostly choose among constraints on others. */
enum { NARROW_BITS = 8 };

typedef struct {
  uint32_t keys[4];
  level level;
} ranked_level;

typedef struct {
  uint32_t *clusters; /* sets of nodes whose bits meet */
  uint32_t *columns;  /* for each input, one more than its place in the first word that it meets */
  uint32_t *bits;     /* of each cluster's variables */
  bool *steers;       /* a cluster has the amount of a shift */
} survey;

static bool is_data(const netlist *n, const node *x, int argument) {
  node_id id = x->args[argument];
  return netlist_width(n, id) > 1 && !netlist_constant(n, id) &&
         !(argument == 1 && op_table[x->op].shape == SHAPE_SHIFT);
}

/* In `x[15:8] < y`, bit 15 of x belongs beside bit 7 of y. */
static void note_columns(survey *s, const circuit *c, node_id id, uint32_t width) {
  const bit_ref *bits = circuit_bits(c, id);
  for (uint32_t i = 0; i < width; i++)
    if (circuit_is_input(c, bits[i]) && !s->columns[bits[i] >> 1])
      s->columns[bits[i] >> 1] = i + 1;
}

static survey take_survey(const puzzle *z, const circuit *c) {
  const netlist *n = &z->logic;
  uint32_t count = array_count(n->nodes);
  survey s = {sets_create(count), memory_checked(calloc(c->input_count + 1, sizeof *s.columns)),
              memory_checked(calloc(count, sizeof *s.bits)),
              memory_checked(calloc(count, sizeof *s.steers))};
  for (node_id id = z->leaf_count + 1; id < count; id++) {
    const node *x = &n->nodes[id];
    bool meets = x->op != OP_CONCAT && is_data(n, x, 1) && (is_data(n, x, 0) || is_data(n, x, 2));
    for (int i = 0; i < 3; i++) {
      if (is_data(n, x, i))
        sets_join(s.clusters, id, x->args[i]);
      if (meets && is_data(n, x, i))
        note_columns(&s, c, x->args[i], netlist_width(n, x->args[i]));
    }
  }
  array_each (x, n->nodes)
    if (op_table[x->op].shape == SHAPE_SHIFT)
      s.steers[sets_find(s.clusters, x->args[1])] = true;
  for (node_id leaf = 1; leaf <= z->leaf_count; leaf++)
    s.bits[sets_find(s.clusters, leaf)] += netlist_width(n, leaf);
  return s;
}

static bool *find_used(const puzzle *z, const circuit *c) {
  bool *is_used = memory_checked(calloc(arrlenu(c->gates.nodes), sizeof *is_used));
  uint32_t *cone = NULL;
  array_each (id, z->hard)
    circuit_append_cone(c, *circuit_bits(c, *id), is_used, &cone);
  array_each (id, z->preferences)
    circuit_append_cone(c, *circuit_bits(c, *id), is_used, &cone);
  array_each (s, z->stages)
    array_each (choice, s->choices)
      circuit_append_cone(c, *circuit_bits(c, choice->condition), is_used, &cone);
  arrfree(cone);
  return is_used;
}

static int compare_ranks(const void *first, const void *second) {
  const ranked_level *a = first, *b = second;
  for (int i = 0; i < 4; i++)
    if (a->keys[i] != b->keys[i])
      return a->keys[i] < b->keys[i] ? -1 : 1;
  return 0;
}

level *levels_arrange(const puzzle *z, const circuit *c, level_style style,
                      const uint32_t *groups) {
  survey s = take_survey(z, c);
  bool *is_used = find_used(z, c);
  ranked_level *ranked = NULL;
  for (node_id leaf = 1; leaf <= z->leaf_count; leaf++) {
    uint32_t cluster = sets_find(s.clusters, leaf);
    bool leads = s.steers[cluster] || s.bits[cluster] <= NARROW_BITS;
    uint32_t place = style == LEVELS_CONSECUTIVE ? leaf : cluster + (leads ? 0 : z->leaf_count);
    for (uint32_t bit = 0; bit < netlist_width(&z->logic, leaf); bit++) {
      uint32_t input = circuit_bits(c, leaf)[bit] >> 1;
      uint32_t column = s.columns[input] ?: bit + 1;
      if (is_used[input])
        arrput(ranked,
               ((ranked_level){{groups ? groups[leaf] : 0, place, ~column, input}, {leaf, bit}}));
    }
  }
  if (ranked)
    qsort(ranked, arrlenu(ranked), sizeof *ranked, compare_ranks);
  level *levels = NULL;
  array_each (r, ranked)
    arrput(levels, r->level);
  arrfree(ranked);
  free(is_used);
  free(s.clusters);
  free(s.columns);
  free(s.bits);
  free(s.steers);
  return levels;
}
