/* Gathers the computations that share a guard into branches, which a tile skips when none of its
 * lanes meets the guard. The order is otherwise kept, as far as dependencies allow. */
#include "sim/partition/plan.h"
#include "sim/step/guard.h"

typedef struct {
  plan *plan;
  const netlist *logic;
  guard_tree tree;
  uint32_t least_cost; /* of a branch */
  node_id rare;        /* seldom true, so far fewer operations under it are worth a branch */
  bool *placed;
  uint32_t *visit, visits; /* marks the nodes of the cone being gathered */
  uint32_t *cost;          /* of each guard's nodes among those being arranged */
  node_id **members;       /* each guard's nodes, until request_group takes them */
  node_id *operands;
  const action **origin; /* of each node, in the order that the plan had */
  action *arranged;
} brancher;

/* What is to be placed: a node, or a run of nodes once everything that it uses has been. */
typedef struct {
  node_id node;
  node_id *run;
} request;

/* The nodes being arranged are all under `guard`, and go into `branch` or below it. */
typedef struct {
  uint32_t guard, branch;
  request *stack;
} level;

static uint32_t node_cost(const brancher *b, node_id id) {
  const node *x = &b->logic->nodes[id];
  if (step_is_wide_op(x) || x->op == OP_POW)
    return 1000;
  if (x->op == OP_DIVU || x->op == OP_MODU ||
      (x->op == OP_READ && b->plan->step->memory_roles[x->index].paged))
    return 30;
  return x->op == OP_READ ? 6 : x->op != OP_ZEXT && x->op != OP_NOT;
}

/* The child of the level's guard that the node lies under, or 0 if it lies under none. */
static uint32_t child_of(const brancher *b, const level *l, node_id id) {
  uint32_t g = b->tree.of_node[id];
  while (g != l->guard && b->tree.guards[g].parent != l->guard)
    g = b->tree.guards[g].parent;
  return g == l->guard ? 0 : g;
}

static bool is_rare(const brancher *b, const guard *g) {
  const node *x = &b->logic->nodes[b->rare];
  return g->level ? g->condition == b->rare : x->op == OP_NOT && g->condition == x->args[0];
}

static bool is_worth_branch(const brancher *b, uint32_t group, uint32_t cost) {
  enum { RARE_BRANCH_COST = 8 };
  const guard *g = &b->tree.guards[group];
  return cost >= (is_rare(b, g) ? RARE_BRANCH_COST : b->least_cost);
}

/* As child_of, but 0 too if that child is too cheap to skip. */
static uint32_t group_of(const brancher *b, const level *l, node_id id) {
  uint32_t g = child_of(b, l, id);
  return g && is_worth_branch(b, g, b->cost[g]) ? g : 0;
}

static const node_id *operands_of(brancher *b, node_id id) {
  plan_operands(b->plan, (action){ACTION_COMPUTE, id, 0}, &b->operands);
  return b->operands;
}

/* Its operands, and the conditions that may be tested before it is computed. */
static const node_id *needs_of(brancher *b, node_id id) {
  operands_of(b, id);
  for (uint32_t g = b->tree.of_node[id]; g; g = b->tree.guards[g].parent)
    arrput(b->operands, b->tree.guards[g].condition);
  return b->operands;
}

static void place(brancher *b, node_id id, uint32_t into) {
  if (b->placed[id])
    return;
  b->placed[id] = true;
  arrput(b->arranged, ((action){ACTION_COMPUTE, id, into}));
  for (const action *a = b->origin[id] + 1; plan_follows_wide_op(b->plan, *a); a++)
    if (b->logic->nodes[a->index].args[0] == id)
      place(b, a->index, into);
}

/* The node and what it uses of its own group. */
static node_id *gather_cone(brancher *b, const level *l, node_id id, uint32_t group) {
  node_id *cone = NULL;
  arrput(cone, id);
  b->visits++;
  for (uint32_t i = 0; i < array_count(cone); i++) {
    const node_id *operands = needs_of(b, cone[i]);
    array_each (used, operands)
      if (!b->placed[*used] && b->visit[*used] != b->visits && child_of(b, l, *used) == group) {
        b->visit[*used] = b->visits;
        arrput(cone, *used);
      }
  }
  qsort(cone, arrlenu(cone), sizeof *cone, array_compare_32);
  return cone;
}

/* A group is placed whole if it can be. Where something that it uses needs a part of it first,
 * that part goes ahead alone. */
static void request_group(brancher *b, level *l, node_id id, uint32_t group) {
  node_id *run = b->members[group] ?: gather_cone(b, l, id, group);
  b->members[group] = NULL;
  arrlast(l->stack).run = run;
  for (uint32_t i = array_count(run); i-- > 0;) {
    const node_id *operands = needs_of(b, run[i]);
    array_each (used, operands)
      if (!b->placed[*used] && child_of(b, l, *used) != group)
        arrput(l->stack, (request){.node = *used});
  }
}

static void arrange(brancher *b, const node_id *nodes, uint32_t under, uint32_t into);

static void place_run(brancher *b, const level *l, request r) {
  uint32_t group = child_of(b, l, r.node);
  uint32_t cost = 0;
  node_id *left = NULL;
  array_each (id, r.run)
    if (!b->placed[*id]) {
      arrput(left, *id);
      cost += node_cost(b, *id);
    }
  if (is_worth_branch(b, group, cost)) {
    const guard *g = &b->tree.guards[group];
    arrput(b->plan->branches, ((branch){l->branch, g->condition, g->level}));
    arrange(b, left, group, array_count(b->plan->branches) - 1);
  } else {
    array_each (id, left)
      place(b, *id, l->branch);
  }
  arrfree(left);
  arrfree(r.run);
}

static void want(brancher *b, level *l, node_id wanted) {
  arrput(l->stack, (request){.node = wanted});
  while (array_count(l->stack)) {
    request top = arrlast(l->stack);
    uint32_t height = array_count(l->stack);
    if (top.run) {
      place_run(b, l, arrpop(l->stack));
    } else if (b->placed[top.node]) {
      (void)arrpop(l->stack);
    } else if (group_of(b, l, top.node)) {
      request_group(b, l, top.node, group_of(b, l, top.node));
    } else {
      const node_id *operands = operands_of(b, top.node);
      for (uint32_t i = array_count(operands); i-- > 0;)
        if (!b->placed[operands[i]])
          arrput(l->stack, (request){.node = operands[i]});
      if (array_count(l->stack) == height)
        place(b, top.node, l->branch);
    }
  }
}

/* `nodes` are in an order that could be computed, and all else that they use has been placed. */
static void arrange(brancher *b, const node_id *nodes, uint32_t under, uint32_t into) {
  level l = {under, into, NULL};
  array_each (id, nodes)
    b->cost[child_of(b, &l, *id)] = 0;
  array_each (id, nodes)
    b->cost[child_of(b, &l, *id)] += node_cost(b, *id);
  array_each (id, nodes)
    if (group_of(b, &l, *id))
      arrput(b->members[group_of(b, &l, *id)], *id);
  array_each (id, nodes)
    if (!group_of(b, &l, *id))
      want(b, &l, *id);
  array_each (id, nodes)
    want(b, &l, *id);
  arrfree(l.stack);
}

/* The rare branch and what uses it come last, so that few values are live across it. */
static const bool *find_late(const brancher *b, arena *a) {
  bool *late = arena_new(a, bool, array_count(b->logic->nodes));
  for (node_id id = 1; b->rare && id < array_count(b->logic->nodes); id++) {
    const node *x = &b->logic->nodes[id];
    late[id] = late[x->args[0]] || late[x->args[1]] || late[x->args[2]];
    for (uint32_t g = b->tree.of_node[id]; g && g != NO_INDEX; g = b->tree.guards[g].parent)
      late[id] |= is_rare(b, &b->tree.guards[g]);
  }
  return late;
}

void plan_branch(plan *p, uint32_t least_cost) {
  const netlist *n = p->step->logic;
  arena scratch = {0};
  brancher b = {.plan = p,
                .logic = n,
                .tree = guard_find(p->step, p->variant, &scratch),
                .least_cost = least_cost};
  for (uint32_t i = 0; i < array_count(n->states); i++)
    b.rare = p->step->state_roles[i].rare ? step_next(p->step, p->variant, i) : b.rare;
  b.placed = arena_new(&scratch, bool, array_count(n->nodes));
  b.visit = arena_new(&scratch, uint32_t, array_count(n->nodes));
  b.origin = arena_new(&scratch, const action *, array_count(n->nodes));
  b.cost = arena_new(&scratch, uint32_t, array_count(b.tree.guards));
  b.members = arena_new(&scratch, node_id *, array_count(b.tree.guards));
  for (node_id id = 1; id < array_count(n->nodes); id++)
    b.placed[id] = op_table[n->nodes[id].op].shape == SHAPE_LEAF;
  node_id *nodes = NULL;
  const bool *late = find_late(&b, &scratch);
  for (int pass = 0; pass < 2; pass++)
    array_each (a, p->actions)
      if (a->kind == ACTION_COMPUTE && !b.placed[a->index] && late[a->index] == pass) {
        arrput(nodes, a->index);
        b.origin[a->index] = a;
      }
  arrange(&b, nodes, 0, 0);
  array_each (a, p->actions)
    if (a->kind != ACTION_COMPUTE || n->nodes[a->index].op == OP_STATE)
      arrput(b.arranged, *a);
  arrfree(p->actions);
  p->actions = b.arranged;
  arrfree(nodes);
  arrfree(b.operands);
  arrfree(b.tree.guards);
  arena_free(&scratch);
}
