#include "sim/solve/bits/solutions.h"

#include <stdlib.h>

static bit_ref of_bit(const solution_set *s, bit_ref bit) {
  return s->of_gates[bit >> 1] ^ (bit & 1);
}

static bit_ref of_node(solution_set *s, node_id id) {
  bit_ref root = *circuit_bits(s->circuit, id);
  uint32_t *cone = NULL;
  circuit_append_cone(s->circuit, root, s->is_made, &cone);
  array_each (gate, cone) {
    const triple *x = &s->circuit->gates.nodes[*gate];
    if (*gate > s->circuit->input_count)
      s->of_gates[*gate] =
          bdd_choose(&s->diagrams, of_bit(s, x->test), of_bit(s, x->high), of_bit(s, x->low));
  }
  arrfree(cone);
  return of_bit(s, root);
}

bit_ref solutions_where(solution_set *s, node_id condition) {
  return s->all ? bdd_and(&s->diagrams, s->all, of_node(s, condition)) : BIT_ZERO;
}

static bit_ref *of_level(const solution_set *s, uint32_t index) {
  return &s->of_gates[circuit_bits(s->circuit, s->levels[index].leaf)[s->levels[index].bit] >> 1];
}

/* `int a, b` in [0:100] have 25 leading zeros each. Once later rules see those as constants, they
 * multiply seven bits and not 32. */
static void fix_leading_bits(solution_set *s, bit_ref f) {
  while (f > BIT_ONE) {
    triple x = bdd_node(&s->diagrams, f);
    if (x.high && x.low)
      return;
    *of_level(s, x.test) = x.high ? BIT_ONE : BIT_ZERO;
    f = x.high ?: x.low;
  }
}

/* For each node, its one leaf, or NO_NODE, or SEVERAL_VARIABLES. */
static node_id *find_sole_leaves(const puzzle *z) {
  node_id *soles = memory_checked(calloc(arrlenu(z->logic.nodes), sizeof *soles));
  for (node_id id = 1; id < array_count(z->logic.nodes); id++) {
    soles[id] = id <= z->leaf_count ? id : NO_NODE;
    for (int i = 0; i < 3; i++)
      soles[id] = terms_join_variables(soles[id], soles[z->logic.nodes[id].args[i]]);
  }
  return soles;
}

static void apply_hard_rules(solution_set *s) {
  const puzzle *z = s->of;
  node_id *soles = find_sole_leaves(z);
  bit_ref *excluded = memory_checked(calloc(z->leaf_count + 1, sizeof *excluded));
  array_each (id, z->hard)
    if (soles[*id] != SEVERAL_VARIABLES)
      excluded[soles[*id]] = bdd_and(&s->diagrams, excluded[soles[*id]] ^ 1, of_node(s, *id)) ^ 1;
  s->all = BIT_ONE;
  for (node_id leaf = z->leaf_count + 1; leaf-- > 0;) {
    fix_leading_bits(s, excluded[leaf] ^ 1);
    s->all = bdd_and(&s->diagrams, excluded[leaf] ^ 1, s->all);
  }
  /* Later rules tend to be about later levels, and adding to the top of a diagram is cheap. */
  for (size_t i = arrlenu(z->hard); i-- > 0 && !bdd_gave_up(&s->diagrams);)
    if (soles[z->hard[i]] == SEVERAL_VARIABLES)
      s->all = solutions_where(s, z->hard[i]);
  free(excluded);
  free(soles);
}

static void apply_preferences(solution_set *s) {
  bool *is_drawn = memory_checked(calloc(arrlenu(s->levels) + 1, sizeof *is_drawn));
  array_each (l, s->levels)
    is_drawn[l - s->levels] = l->leaf > s->of->given_count;
  array_each (id, s->of->preferences) {
    bit_ref with = solutions_where(s, *id);
    bit_ref kept =
        s->of->given_count ? bdd_project(&s->diagrams, with, is_drawn) : with != BIT_ZERO;
    s->all = bdd_choose(&s->diagrams, kept, with, s->all);
    arrput(s->kept, kept);
  }
  free(is_drawn);
}

bool solutions_find(solution_set *s, const puzzle *z, const circuit *c, const level *levels,
                    int64_t effort) {
  size_t gates = arrlenu(c->gates.nodes);
  *s = (solution_set){z,
                      c,
                      levels,
                      bdd_create(effort),
                      .of_gates = memory_checked(calloc(gates, sizeof *s->of_gates)),
                      memory_checked(calloc(gates, sizeof *s->is_made))};
  if (arrlenu(levels) > BDD_MOST_LEVELS)
    return false;
  for (uint32_t i = 0; i < array_count(levels); i++)
    if (levels[i].leaf)
      *of_level(s, i) = bdd_variable(&s->diagrams, i);
  apply_hard_rules(s);
  apply_preferences(s);
  return !bdd_gave_up(&s->diagrams);
}

void solutions_destroy(solution_set *s) {
  bdd_destroy(&s->diagrams);
  arrfree(s->kept);
  free(s->of_gates);
  free(s->is_made);
}
