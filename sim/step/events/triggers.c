#include "sim/step/events/triggers.h"

#include "sim/netlist/build.h"

/* In trigger_map.links, bit i stands for argument i. */
enum { LINK_SELF = 8 };

/* How well a node's triggers say when it is set. Of a conjunction's two sides, the better counts.
 */
typedef enum {
  RANK_NONE,
  RANK_FLAG,
  RANK_POINT, /* `point == 3` alone, which holds for as long as the process waits there */
  RANK_EVENT,
  RANK_RESUMES, /* `point == 3 && rising` */
} rank;

typedef struct {
  trigger_map *map;
  const netlist *design;
  uint8_t *ranks;
  bool *is_flag;  /* of each state */
  bool *is_point; /* of each node: it is computed from where one process waits, and nothing else */
  bool *suffices; /* of each node: some action is enabled whenever it is set */
} finder;

static void list_actions(trigger_map *map) {
  array_each (u, map->design->updates)
    arrput(map->actions, ((design_action){u->region, u->enable, .update = u}));
  array_each (w, map->design->writes)
    arrput(map->actions, ((design_action){w->region, w->enable, .write = w}));
  array_each (e, map->design->effects)
    if (e->region != REGION_PROCEDURE)
      arrput(map->actions, ((design_action){e->region, e->enable, .effect = e}));
}

/* A flag is a bit that the front end has added, and that REGION_NBA clears. */
static void find_flags(finder *f) {
  const netlist *n = f->design;
  array_each (u, n->updates)
    f->is_flag[u->state] |= u->region == REGION_NBA && n->states[u->state].width == 1 &&
                            n->states[u->state].origin == ORIGIN_HELPER &&
                            !netlist_is_ones(n, u->value);
}

/* A process at the head of a zero-time loop waits for nothing, so that point is a trigger itself.
 */
static void find_sufficient(finder *f) {
  array_each (a, f->map->actions)
    f->suffices[a->enable] = true;
  for (node_id id = array_count(f->design->nodes); id-- > 1;) {
    const node *x = &f->design->nodes[id];
    if (f->suffices[id] && x->op == OP_OR)
      f->suffices[x->args[0]] = f->suffices[x->args[1]] = true;
  }
}

/* The other states of ORIGIN_THREAD are times. */
static void find_point(finder *f, node_id id) {
  const netlist *n = f->design;
  const node *x = &n->nodes[id];
  uint32_t *process = &f->map->process_of[id];
  if (x->op == OP_STATE && n->states[x->index].origin == ORIGIN_THREAD && x->width < 64)
    *process = x->index;
  for (uint32_t i = 0; i < op_table[x->op].arity; i++) {
    if (netlist_constant(n, x->args[i]))
      continue;
    uint32_t own = f->map->process_of[x->args[i]];
    if (!f->is_point[x->args[i]] || (*process != NO_INDEX && *process != own)) {
      *process = NO_INDEX;
      return;
    }
    *process = own;
  }
  f->is_point[id] = *process != NO_INDEX;
}

static void link_to(finder *f, node_id id, uint8_t links, rank r) {
  f->map->links[id] = r == RANK_NONE ? 0 : links;
  f->ranks[id] = r;
}

static void link_conjunction(finder *f, node_id id) {
  const node_id *args = f->design->nodes[id].args;
  int better = f->ranks[args[1]] > f->ranks[args[0]];
  rank best = f->ranks[args[better]];
  for (int i = 0; i < 2 && best < RANK_RESUMES; i++)
    if (f->ranks[args[i]] == RANK_POINT) {
      f->map->process_of[id] = f->map->process_of[args[i]];
      link_to(f, id, LINK_SELF, RANK_RESUMES);
      return;
    }
  link_to(f, id, 1 << better, best);
}

static void link_either(finder *f, node_id id, int first) {
  const node_id *args = f->design->nodes[id].args + first;
  rank a = f->ranks[args[0]];
  rank b = f->ranks[args[1]];
  /* A process that has not started is at a point from which it resumes at once. */
  link_to(f, id, 3 << first, a == RANK_NONE || b == RANK_NONE ? RANK_NONE : max_u32(a, b));
}

/* That a process is not at some point, such as the head of a loop, holds most of the time. */
static bool names_points(const finder *f, const node *x) {
  bool first = f->ranks[x->args[0]], second = f->ranks[x->args[1]];
  return x->op == OP_AND ? first || second : x->op == OP_OR ? first && second : x->op != OP_NOT;
}

static void link_node(finder *f, node_id id) {
  const netlist *n = f->design;
  const node *x = &n->nodes[id];
  bool is_time =
      x->op == OP_EQ && (n->nodes[x->args[0]].op == OP_TIME || n->nodes[x->args[1]].op == OP_TIME);
  if (f->is_point[id])
    link_to(f, id, LINK_SELF,
            !names_points(f, x) ? RANK_NONE
            : f->suffices[id]   ? RANK_RESUMES
                                : RANK_POINT);
  else if (f->map->edge_of[id] != NO_INDEX || is_time)
    link_to(f, id, LINK_SELF, RANK_EVENT);
  else if (x->op == OP_STATE && f->is_flag[x->index])
    link_to(f, id, LINK_SELF, RANK_FLAG);
  else if (x->op == OP_AND)
    link_conjunction(f, id);
  else if (x->op == OP_OR || x->op == OP_MUX)
    link_either(f, id, x->op == OP_MUX);
}

trigger_map triggers_find(const netlist *design) {
  uint32_t count = array_count(design->nodes);
  trigger_map map = {design, .edges = edges_list(design, true)};
  map.links = arena_new(&map.arena, uint8_t, count);
  map.visited = arena_new(&map.arena, uint32_t, count);
  map.edge_of = arena_new(&map.arena, uint32_t, count);
  map.process_of = arena_new(&map.arena, uint32_t, count);
  for (node_id id = 0; id < count; id++)
    map.edge_of[id] = map.process_of[id] = NO_INDEX;
  array_each (e, map.edges)
    map.edge_of[e->comes] = (uint32_t)(e - map.edges);
  list_actions(&map);
  finder f = {&map,
              design,
              arena_new(&map.arena, uint8_t, count),
              arena_new(&map.arena, bool, array_count(design->states)),
              arena_new(&map.arena, bool, count),
              arena_new(&map.arena, bool, count)};
  find_flags(&f);
  find_sufficient(&f);
  for (node_id id = 1; id < count; id++) {
    find_point(&f, id);
    if (netlist_width(design, id) == 1)
      link_node(&f, id);
  }
  return map;
}

void triggers_free(trigger_map *map) {
  arrfree(map->actions);
  arrfree(map->edges);
  arena_free(&map->arena);
}

void triggers_expand(trigger_map *map, node_id **nodes) {
  node_id *stack = *nodes;
  *nodes = NULL;
  map->visit++;
  while (array_count(stack)) {
    node_id id = arrpop(stack);
    if (map->visited[id] == map->visit)
      continue;
    map->visited[id] = map->visit;
    if (map->links[id] == LINK_SELF)
      arrput(*nodes, id);
    for (int i = 0; i < 3; i++)
      if (map->links[id] >> i & 1)
        arrput(stack, map->design->nodes[id].args[i]);
  }
  arrfree(stack);
}

void triggers_list_operands(const design_action *a, node_id **operands) {
  if (a->update)
    arrput(*operands, a->update->value);
  for (int i = 0; a->write && i < 3; i++)
    arrput(*operands, ((node_id[]){a->write->address, a->write->data, a->write->mask})[i]);
  for (uint32_t i = 0; a->effect && i < a->effect->argument_count; i++)
    arrput(*operands, a->effect->arguments[i].value);
}
