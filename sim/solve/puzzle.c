#include "sim/solve/puzzle.h"

#include <stdlib.h>

#include "sim/solve/order.h"

static void append_fields(node_id ***fields, node_id *array) {
  array_each (id, array)
    arrput(*fields, id);
}

/* The hard rules come first, so that evaluation can stop at the first that fails. */
static node_id **fields_of(const puzzle *z) {
  node_id **fields = NULL;
  append_fields(&fields, z->hard);
  append_fields(&fields, z->preferences);
  array_each (s, z->stages) {
    append_fields(&fields, s->leaves);
    arrput(fields, &s->value);
    arrput(fields, &s->guard);
    array_each (c, s->choices) {
      arrput(fields, &c->condition);
      arrput(fields, &c->item.low);
      arrput(fields, &c->item.high);
      arrput(fields, &c->item.weight);
    }
  }
  return fields;
}

static op_code leaf_kind(term_store *t, node_id id, cone_extent extent) {
  op_code op = t->logic->nodes[id].op;
  bool is_given = extent == CONE_OPEN && op != OP_CONST && terms_ends_cone(t, id);
  return is_given ? OP_INPUT : op == OP_INPUT || op == OP_STATE ? op : OP_COUNT;
}

static void copy_nodes(term_store *t, puzzle *z, const node_id *numbers, cone_extent extent) {
  arrsetcap(z->logic.nodes, arrlenu(z->origins));
  arrput(z->logic.nodes, (node){0});
  for (node_id id = 1; id < array_count(z->origins); id++) {
    node x = t->logic->nodes[z->origins[id]];
    if (id <= z->leaf_count)
      x = (node){leaf_kind(t, z->origins[id], extent), .width = x.width};
    for (int i = 0; i < 3 && x.args[i]; i++)
      x.args[i] = numbers[terms_place(t, x.args[i])];
    if (x.op == OP_CONST && x.width > 32) {
      x.index = array_count(z->logic.limbs);
      memcpy(arraddnptr(z->logic.limbs, limb_count(x.width)),
             netlist_constant(t->logic, z->origins[id]), limb_count(x.width) * sizeof(uint32_t));
    }
    z->has_read |= x.op == OP_READ;
    arrput(z->logic.nodes, x);
  }
  terms_keep(t, z->logic.nodes);
  terms_keep(t, z->logic.limbs);
}

/* Turns the store's nodes in the puzzle's fields into its own. */
static void extract(term_store *t, puzzle *z, cone_extent extent) {
  node_id **fields = fields_of(z), *roots = NULL;
  array_each (field, fields)
    arrput(roots, **field);
  node_id *cone = terms_cone(t, roots, arrlenu(roots), extent);
  arrsetcap(z->origins, arrlenu(cone) + 1);
  arrput(z->origins, NO_NODE);
  static const op_code kinds[] = {OP_INPUT, OP_STATE, OP_COUNT};
  for (int k = 0; k < 3; k++) {
    z->given_count = z->leaf_count;
    z->leaf_count = array_count(z->origins) - 1;
    array_each (id, cone)
      if (leaf_kind(t, *id, extent) == kinds[k])
        arrput(z->origins, *id);
  }
  qsort(z->origins + 1 + z->given_count, z->leaf_count - z->given_count, sizeof(node_id),
        array_compare_32);
  node_id *numbers = cone; /* by place */
  for (node_id id = 1; id < array_count(z->origins); id++)
    numbers[terms_place(t, z->origins[id])] = id;
  copy_nodes(t, z, numbers, extent);
  array_each (field, fields)
    **field = **field ? numbers[terms_place(t, **field)] : NO_NODE;
  terms_keep(t, z->origins);
  terms_keep(t, z->hard);
  terms_keep(t, z->preferences);
  terms_keep(t, z->stages);
  arrfree(cone);
  arrfree(roots);
  arrfree(fields);
}

/* `(a + b) dist {...}` gets a variable that equals the sum, so that sums are counted and not pairs.
 * So does a dist under a guard, where that variable is 0 unless the guard is set. */
static puzzle_stage dist_stage(term_store *t, puzzle *z, rule dist, node_id **helpers) {
  netlist *n = t->logic;
  uint32_t lsb = 0, width = netlist_width(n, dist.value);
  bool is_guarded = !netlist_is_ones(n, dist.guard);
  node_id leaf = is_guarded ? NO_NODE : terms_wired_variable(t, dist.value, &lsb);
  if (!leaf) {
    leaf = terms_add_variable(t, width, 0);
    node_id value = netlist_add_mux(n, dist.guard, dist.value, netlist_add_const(n, width, 0));
    arrput(z->hard, netlist_add_eq(n, leaf, value));
    arrput(*helpers, leaf);
    dist.value = leaf;
  }
  puzzle_stage s = {.value = dist.value, dist.guard, NO_INDEX};
  arrput(s.leaves, leaf);
  array_each (item, dist.items) {
    node_id condition = netlist_add_and(n, dist.guard, rule_item_matches(n, &dist, item));
    if (!netlist_is_zero(n, condition))
      arrput(s.choices, ((puzzle_choice){condition, *item}));
  }
  if (is_guarded || !s.choices)
    arrput(s.choices, ((puzzle_choice){.condition = netlist_add_not(n, dist.guard)}));
  terms_keep(t, s.leaves);
  terms_keep(t, s.choices);
  return s;
}

static void add_stages(term_store *t, puzzle *z, const rule *rules, const rule **preferences) {
  node_id *helpers = NULL;
  order_turn *turns = order_turns(t, rules);
  array_each (turn, turns) {
    puzzle_stage s = turn->dist ? dist_stage(t, z, *turn->dist, &helpers)
                                : (puzzle_stage){turn->variables, .preference = NO_INDEX};
    array_each (preferred, turn->dist ? preferences : NULL)
      if (*preferred == turn->dist)
        s.preference = (uint32_t)(preferred - preferences);
    arrput(z->stages, s);
  }
  if (helpers) /* for those of soft dists that are dropped */
    arrput(z->stages, ((puzzle_stage){terms_keep(t, helpers), .preference = NO_INDEX}));
}

puzzle puzzle_make(term_store *t, const rule *rules, bool is_ordered) {
  puzzle z = {0};
  const rule **preferences = rules_by_priority(t, rules);
  array_each (r, rules)
    if (r->strength == RULE_HARD)
      arrput(z.hard, r->holds);
  array_each (r, preferences)
    arrput(z.preferences, (*r)->holds);
  if (is_ordered)
    add_stages(t, &z, rules, preferences);
  else
    arrput(z.stages,
           ((puzzle_stage){rules_variables(t, rules, arrlenu(rules)), .preference = NO_INDEX}));
  extract(t, &z, CONE_OPEN);
  return z;
}

puzzle puzzle_of_terms(term_store *t, const node_id *roots, size_t count) {
  puzzle z = {0};
  for (size_t i = 0; i < count; i++)
    arrput(z.hard, roots[i]);
  extract(t, &z, CONE_WHOLE);
  return z;
}

digest puzzle_digest(const puzzle *z) {
  uint32_t *shape = NULL;
  node_id **fields = fields_of(z);
  arrput(shape, array_count(z->hard));
  arrput(shape, array_count(z->preferences));
  arrput(shape, array_count(z->stages));
  array_each (s, z->stages) {
    arrput(shape, array_count(s->leaves));
    arrput(shape, array_count(s->choices));
    arrput(shape, s->preference);
  }
  array_each (field, fields)
    arrput(shape, **field);
  digest sum = {0};
  digest_add_bytes(&sum, shape, arrlenu(shape) * sizeof *shape);
  digest_add_bytes(&sum, z->logic.nodes, arrlenu(z->logic.nodes) * sizeof(node));
  digest_add_bytes(&sum, z->logic.limbs, arrlenu(z->logic.limbs) * sizeof(uint32_t));
  arrfree(fields);
  arrfree(shape);
  return sum;
}

bool puzzle_has_open_items(const puzzle *z, const puzzle_stage *stage) {
  array_each (choice, stage->choices) {
    const dist_item *item = &choice->item;
    if (item->weight &&
        !(netlist_constant(&z->logic, item->weight) && netlist_constant(&z->logic, item->low) &&
          netlist_constant(&z->logic, item->high)))
      return true;
  }
  return false;
}

uint32_t *puzzle_assign_stages(const puzzle *z, const bool *is_kept) {
  uint32_t *stages = memory_checked(calloc(z->leaf_count + 1, sizeof *stages));
  for (uint32_t i = array_count(z->stages); i-- > 0;) {
    const puzzle_stage *s = &z->stages[i];
    array_each (leaf, s->preference == NO_INDEX || is_kept[s->preference] ? s->leaves : NULL)
      stages[*leaf] = i;
  }
  return stages;
}
