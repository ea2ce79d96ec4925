/* Decides what stays in word form, and groups it into word tasks. A *heavy* node is a product, a
 * quotient or a power that would take too many gates.
 *
 * A word task must not feed itself through gates or other word tasks. So each node has a round: how
 * many word tasks lie on the longest way to it. A word task holds nodes of one round, and waits
 * only for earlier ones. */
#include "sim/slice/word_tasks.h"

#include "sim/netlist/build.h"
#include "sim/netlist/table.h"
#include "sim/step/guard.h"

enum {
  MOST_PRODUCTS = 160, /* of single bits, in a multiplication that is left to gates */
  MOST_DETOUR = 8,     /* so few nodes between two heavy ones stay in word form too */
  MOST_NODES = 64,     /* in a word task, not counting a wide operation's slices */
  MOST_PORTS = 28,     /* of a word task that writes; further writes start another */
};

typedef enum { IN_GATES, IN_READ, IN_ARITHMETIC } domain;

typedef struct {
  uint64_t key;
  uint32_t value;
} task_entry;

typedef struct {
  const step *step;
  const netlist *logic;
  uint32_t variant;
  const uint32_t *first_flops;
  word_task *tasks;
  task_map map;
  guard_tree guards;
  uint8_t *domains;
  uint32_t *rounds;
  node_id *clusters; /* a forest: arithmetic nodes that use each other, in one round */
  bool *is_exported;
  task_entry *taken; /* a set of the word tasks and the nodes that they have at hand */
  task_entry *open;  /* the word task that the next node or write of a kind joins */
  node_id *operands;
  arena *arena;
} task_finder;

static bool is_computed(const task_finder *f, node_id id) {
  const node *x = &f->logic->nodes[id];
  return f->map.is_needed[id] && (x->op != OP_CONCAT || x->width <= 32);
}

static bool is_heavy(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  if (x->op != OP_MUL || step_is_wide_op(x))
    return step_is_wide_op(x) || step_slices_wide_op(n, id) || x->op == OP_MULHI ||
           x->op == OP_DIVU || x->op == OP_MODU || x->op == OP_POW;
  uint32_t products = 0;
  for (uint32_t i = 0; i < x->width; i++)
    if (n->table->known[x->args[0]].may >> i & 1)
      products += __builtin_popcountll(n->table->known[x->args[1]].may & low_mask(x->width - i));
  return products > MOST_PRODUCTS;
}

static uint8_t nearer(uint8_t distance, uint8_t beyond) {
  return beyond + 1 < distance ? beyond + 1 : distance;
}

static bool adds_heavy_values(const task_finder *f, const node *x) {
  bool adds = x->op == OP_ADD || x->op == OP_SUB;
  for (int i = 0; adds && i < 2; i++)
    adds = f->domains[x->args[i]] == IN_ARITHMETIC || netlist_constant(f->logic, x->args[i]);
  return adds;
}

static void find_domains(task_finder *f) {
  const netlist *n = f->logic;
  uint32_t count = array_count(n->nodes);
  uint8_t *until = arena_new(f->arena, uint8_t, count); /* the next heavy node; at most 255 */
  uint8_t *since = arena_new(f->arena, uint8_t, count);
  for (node_id id = 0; id < count; id++)
    until[id] = since[id] = id && is_computed(f, id) && is_heavy(n, id) ? 0 : UINT8_MAX;
  for (node_id id = count; id-- > 1;) {
    if (!is_computed(f, id) || n->nodes[id].op == OP_READ)
      continue;
    step_operands(f->logic, id, &f->operands);
    array_each (arg, f->operands)
      until[*arg] = nearer(until[*arg], until[id]);
  }
  for (node_id id = 1; id < count; id++) {
    const node *x = &n->nodes[id];
    if (!is_computed(f, id))
      continue;
    if (x->op == OP_READ) {
      f->domains[id] = f->first_flops[x->index] == NO_INDEX ? IN_READ : IN_GATES;
      continue;
    }
    step_operands(f->logic, id, &f->operands);
    array_each (arg, f->operands)
      since[id] = nearer(since[id], since[*arg]);
    if (since[id] + until[id] <= MOST_DETOUR || adds_heavy_values(f, x))
      f->domains[id] = IN_ARITHMETIC;
  }
}

/* The first round in which gates, or another word task, can use the node. */
static uint32_t round_after(const task_finder *f, node_id id) {
  return f->rounds[id] + (f->domains[id] != IN_GATES);
}

static node_id cluster_of(const task_finder *f, node_id id) {
  for (; f->clusters[id] != id; id = f->clusters[id])
    f->clusters[id] = f->clusters[f->clusters[id]];
  return id;
}

static void find_round(task_finder *f, node_id id) {
  bool is_arithmetic = f->domains[id] == IN_ARITHMETIC;
  step_operands(f->logic, id, &f->operands);
  array_each (arg, f->operands) {
    bool stays = is_arithmetic && f->domains[*arg] == IN_ARITHMETIC;
    uint32_t round = stays ? f->rounds[*arg] : round_after(f, *arg);
    f->rounds[id] = round > f->rounds[id] ? round : f->rounds[id];
  }
  f->clusters[id] = id;
  array_each (arg, f->operands)
    if (is_arithmetic && f->domains[*arg] == IN_ARITHMETIC && f->rounds[*arg] == f->rounds[id])
      f->clusters[cluster_of(f, id)] = cluster_of(f, *arg);
}

/* Whether an address is `base + constant`. A word task adds that itself, so that the sum needs no
 * gates and several addresses share one port. */
static bool is_offset(const task_finder *f, node_id id) {
  const node *x = &f->logic->nodes[id];
  return x->op == OP_ADD && f->domains[id] == IN_GATES &&
         (netlist_constant(f->logic, x->args[0]) || netlist_constant(f->logic, x->args[1]));
}

static uint32_t start_task(task_finder *f, uint64_t key) {
  arrput(f->tasks, (word_task){0});
  hmput(f->open, key, array_count(f->tasks) - 1);
  return array_count(f->tasks) - 1;
}

/* Reads go together if they have one address and one guard, and so do the rows of the stimulus. */
static void join_task(task_finder *f, node_id id) {
  const node *x = &f->logic->nodes[id];
  uint64_t key = cluster_of(f, id) | (uint64_t)NO_INDEX << 32;
  if (x->op == OP_READ) {
    node_id address = x->args[0];
    if (role_is_buffer(f->step->memory_roles[x->index]) && is_offset(f, address)) {
      const node_id *terms = f->logic->nodes[address].args;
      address = terms[netlist_constant(f->logic, terms[0]) != NULL];
    }
    key = address | (uint64_t)f->guards.of_node[id] << 32;
  }
  uint32_t index = hmget(f->open, key);
  if (step_slices_wide_op(f->logic, id))
    index = f->map.task_of[x->args[0]];
  else if (index == NO_INDEX || array_count(f->tasks[index].nodes) >= MOST_NODES)
    index = start_task(f, key);
  f->map.task_of[id] = index;
  arrput(f->tasks[index].nodes, id);
}

static void add_field(const netlist *n, task_side *side, node_id id) {
  uint32_t at = 0;
  if (side->fields)
    at = arrlast(side->fields).at + netlist_width(n, arrlast(side->fields).node);
  if (at + netlist_width(n, id) > 32 * side->ports)
    at = 32 * side->ports++;
  arrput(side->fields, ((task_field){id, at}));
}

/* Makes the node available in the word task: as an input, or computed there if it is an offset. */
static void take(task_finder *f, uint32_t index, node_id id, bool is_address) {
  const netlist *n = f->logic;
  uint64_t key = (uint64_t)index << 32 | id;
  if (netlist_constant(n, id) || f->map.task_of[id] == index || hmgeti(f->taken, key) >= 0)
    return;
  hmput(f->taken, key, index);
  if (is_address && is_offset(f, id)) {
    take(f, index, n->nodes[id].args[0], false);
    take(f, index, n->nodes[id].args[1], false);
    arrput(f->tasks[index].nodes, id);
  } else {
    add_field(n, &f->tasks[index].in, id);
    f->is_exported[id] = true;
  }
}

/* A condition from a later round is left out: the word task then only runs more often. */
static void connect_task(task_finder *f, uint32_t index) {
  word_task *task = &f->tasks[index];
  node_id *members = task->nodes;
  uint32_t common = f->guards.of_node[members[0]];
  task->nodes = NULL;
  array_each (id, members) {
    step_operands(f->logic, *id, &f->operands);
    array_each (arg, f->operands)
      take(f, index, *arg, f->logic->nodes[*id].op == OP_READ);
    arrput(task->nodes, *id);
    common = guard_common(&f->guards, common, f->guards.of_node[*id]);
  }
  for (; common; common = f->guards.guards[common].parent) {
    const guard *g = &f->guards.guards[common];
    if (round_after(f, g->condition) > f->rounds[members[0]])
      continue;
    arrput(task->conditions, ((task_condition){g->condition, g->level}));
    f->is_exported[g->condition] = true;
  }
  arrfree(members);
}

/* Ports with the same key may touch the same words. A lane's paged memories share one page table.
 */
static uint64_t storage_key(const task_finder *f, uint32_t memory_index) {
  role r = f->step->memory_roles[memory_index];
  return r.paged ? UINT64_MAX : (uint64_t)r.kind << 32 | r.index;
}

static void add_write(task_finder *f, uint32_t write_index) {
  const memory_write *w = &f->logic->writes[write_index];
  step_write_operands(f->logic, w, &f->operands);
  if (f->first_flops[w->memory] != NO_INDEX) {
    array_each (id, f->operands)
      f->is_exported[*id] = true;
    return;
  }
  uint64_t key = storage_key(f, w->memory);
  uint32_t index = hmget(f->open, key);
  if (index == NO_INDEX || f->tasks[index].in.ports >= MOST_PORTS) {
    uint32_t before = index;
    index = start_task(f, key);
    if (before != NO_INDEX)
      arrput(f->tasks[index].after, before);
  }
  bool appends = f->step->memory_roles[w->memory].kind == ROLE_RECORDS;
  for (uint32_t i = 0, count = array_count(f->operands); i < count; i++) {
    bool is_address = i > 0 && i < count - 2;
    if (!is_address || !appends)
      take(f, index, f->operands[i], is_address);
  }
  arrput(f->tasks[index].writes, write_index);
}

static void add_writes(task_finder *f) {
  const netlist *n = f->logic;
  uint32_t first = array_count(f->tasks);
  hmfree(f->open);
  hmdefault(f->open, NO_INDEX);
  for (uint32_t i = 0; i < array_count(n->writes); i++)
    if (n->writes[i].variant == f->variant)
      add_write(f, i);
  for (uint32_t i = array_count(f->tasks); i-- > first;)
    hmput(f->open, storage_key(f, n->writes[f->tasks[i].writes[0]].memory), i);
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    uint32_t writer =
        f->domains[id] == IN_READ ? hmget(f->open, storage_key(f, n->nodes[id].index)) : NO_INDEX;
    if (writer != NO_INDEX)
      arrput(f->tasks[writer].after, f->map.task_of[id]);
  }
}

static void add_outputs(task_finder *f) {
  const netlist *n = f->logic;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    f->is_exported[step_next(f->step, f->variant, i)] = true;
  for (node_id id = array_count(n->nodes); id-- > 1;)
    for (int i = 0; i < 3 && is_computed(f, id) && f->domains[id] == IN_GATES; i++)
      f->is_exported[n->nodes[id].args[i]] = true;
  for (node_id id = 1; id < array_count(n->nodes); id++)
    if (f->is_exported[id] && f->map.task_of[id] != NO_INDEX)
      add_field(n, &f->tasks[f->map.task_of[id]].out, id);
}

task_map word_tasks_find(const step *s, uint32_t variant, const uint32_t *first_flops,
                         word_task **tasks, arena *a) {
  uint32_t count = array_count(s->logic->nodes);
  task_finder f = {s,
                   s->logic,
                   variant,
                   first_flops,
                   *tasks,
                   {arena_new(a, bool, count), arena_new(a, uint32_t, count)},
                   guard_find(s, variant, a),
                   .domains = arena_new(a, uint8_t, count),
                   .rounds = arena_new(a, uint32_t, count),
                   .clusters = arena_new(a, node_id, count),
                   .is_exported = arena_new(a, bool, count),
                   .arena = a};
  for (node_id id = 0; id < count; id++) {
    f.map.is_needed[id] = id && f.guards.of_node[id] != NO_INDEX;
    f.map.task_of[id] = NO_INDEX;
  }
  find_domains(&f);
  for (node_id id = 1; id < count; id++)
    if (is_computed(&f, id))
      find_round(&f, id);
  uint32_t first = array_count(f.tasks);
  hmdefault(f.open, NO_INDEX);
  for (node_id id = 1; id < count; id++)
    if (f.domains[id] != IN_GATES)
      join_task(&f, id);
  for (uint32_t i = first; i < array_count(f.tasks); i++)
    connect_task(&f, i);
  add_writes(&f);
  add_outputs(&f);
  hmfree(f.open);
  hmfree(f.taken);
  arrfree(f.operands);
  arrfree(f.guards.guards);
  *tasks = f.tasks;
  return f.map;
}

bool word_task_is_paged(const step *s, const word_task *task) {
  const netlist *n = s->logic;
  bool is_paged = false;
  array_each (write, task->writes)
    is_paged |= s->memory_roles[n->writes[*write].memory].paged;
  array_each (id, task->nodes)
    is_paged |= n->nodes[*id].op == OP_READ && s->memory_roles[n->nodes[*id].index].paged;
  return is_paged;
}

node_id word_task_offset_base(const netlist *n, const word_task *task, node_id id) {
  const node *x = &n->nodes[id];
  if (x->op != OP_ADD || x->width == 1 || x->width > 32 || task->writes)
    return NO_NODE;
  return netlist_constant(n, x->args[1])   ? x->args[0]
         : netlist_constant(n, x->args[0]) ? x->args[1]
                                           : NO_NODE;
}

void word_tasks_destroy(word_task *tasks) {
  array_each (task, tasks) {
    arrfree(task->nodes);
    arrfree(task->writes);
    arrfree(task->in.fields);
    arrfree(task->out.fields);
    arrfree(task->conditions);
    arrfree(task->after);
    arrfree(task->arguments);
  }
  arrfree(tasks);
}
