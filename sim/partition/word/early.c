/* Reorders a fused variant that has parked states, so that few values are live at once. What only
 * those states need is computed as soon as the design has made its operands, and they are updated
 * then, and not at the end of the step. Any computation that frees a register comes early too. */
#include "sim/netlist/build.h"
#include "sim/partition/plan.h"

typedef struct {
  bool is_pending;  /* it is computed, but not yet */
  bool floats;      /* it lies in no branch and belongs to no wide operation */
  bool stays;       /* an action that keeps its place needs it */
  uint32_t ready;   /* how many of those actions must come before it */
  uint32_t uses;    /* by the actions that are not yet placed */
  node_id *readers; /* the computations among them at first, as an stb_ds array */
} value;

/* Arrays but the first are stb_ds arrays. */
typedef struct {
  plan *plan;
  const node *nodes;
  value *values;       /* of each node */
  node_id *candidates; /* computations that may have come to free a register */
  uint32_t *computed;  /* parked states that have their next values, and wait for their readers */
  node_id *operands, *stack;
  action *placed;
} mover;

/* To compute a state is to copy it aside, which reads it. Its update then reads only the copy. */
static const node_id *reads_of(mover *m, action a) {
  plan_operands(m->plan, a, &m->operands);
  if (a.kind == ACTION_COMPUTE && m->nodes[a.index].op == OP_STATE)
    arrput(m->operands, a.index);
  if (a.kind == ACTION_UPDATE && m->nodes[*m->operands].op == OP_STATE)
    array_clear(m->operands);
  return m->operands;
}

static bool is_awaited(const mover *m, node_id id) {
  return m->values[id].is_pending && m->nodes[id].op != OP_STATE;
}

static bool moves(const mover *m, action a) {
  return a.kind == ACTION_COMPUTE ? m->values[a.index].floats && !m->values[a.index].stays
                                  : plan_updates_parked(m->plan, a);
}

static void survey(mover *m) {
  const plan *p = m->plan;
  for (uint32_t i = array_count(p->actions); i-- > 0;) {
    action a = p->actions[i];
    if (a.kind == ACTION_COMPUTE) {
      m->values[a.index].is_pending = true;
      m->values[a.index].floats =
          !a.branch && !plan_follows_wide_op(p, a) && !step_is_wide_op(&m->nodes[a.index]);
    } else if (a.kind == ACTION_UPDATE) {
      m->values[step_next(p->step, p->variant, a.index)].stays |= !moves(m, a);
    }
    const node_id *reads = reads_of(m, a);
    array_each (id, reads) {
      m->values[*id].uses++;
      m->values[*id].stays |= !moves(m, a) && m->nodes[*id].op != OP_STATE;
      if (a.kind == ACTION_COMPUTE)
        arrput(m->values[*id].readers, a.index);
    }
  }
}

/* Lists the actions that keep their places. Returns when each other one is due, above its index. A
 * computation from states alone is left until it is needed. */
static uint64_t *find_due(mover *m, action **staying) {
  const plan *p = m->plan;
  uint64_t *due = NULL;
  array_each (a, p->actions) {
    uint32_t ready = 0;
    plan_operands(p, *a, &m->operands);
    array_each (id, m->operands)
      if (a->kind == ACTION_UPDATE || m->nodes[*id].op != OP_STATE)
        ready = max_u32(ready, m->values[*id].ready);
    if (!moves(m, *a)) {
      arrput(*staying, *a);
      ready = array_count(*staying);
    } else if (ready || a->kind == ACTION_UPDATE) {
      arrput(due, (uint64_t)ready << 32 | (uint64_t)(a - p->actions));
    }
    if (a->kind == ACTION_COMPUTE)
      m->values[a->index].ready = ready;
  }
  if (due)
    qsort(due, arrlenu(due), sizeof *due, array_compare_64);
  return due;
}

static void consider_readers(mover *m, node_id id) {
  array_each (reader, m->values[id].readers)
    arrput(m->candidates, *reader);
}

static void place(mover *m, action a) {
  if (a.kind == ACTION_COMPUTE && !m->values[a.index].is_pending)
    return;
  arrput(m->placed, a);
  if (a.kind != ACTION_COMPUTE)
    return;
  m->values[a.index].is_pending = false;
  consider_readers(m, a.index);
  const node_id *reads = reads_of(m, a);
  array_each (id, reads)
    if (--m->values[*id].uses == 1)
      consider_readers(m, *id);
}

static bool takes_register(const mover *m, node_id id) {
  const node *x = &m->nodes[id];
  return x->op == OP_STATE ? !m->plan->step->state_roles[x->index].parked : x->op != OP_CONST;
}

static void place_freeing(mover *m) {
  while (array_count(m->candidates)) {
    action a = {ACTION_COMPUTE, arrpop(m->candidates), 0};
    const node_id *reads = m->values[a.index].floats ? reads_of(m, a) : NULL;
    bool waits = false;
    bool frees = false;
    array_each (id, reads) {
      waits |= is_awaited(m, *id);
      frees |= m->values[*id].uses == 1 && takes_register(m, *id);
    }
    if (frees && !waits)
      place(m, a);
  }
}

/* All that the node still waits for floats. */
static void compute(mover *m, node_id wanted) {
  for (arrput(m->stack, wanted); array_count(m->stack);) {
    uint32_t height = array_count(m->stack);
    action a = {ACTION_COMPUTE, arrlast(m->stack), 0};
    const node_id *reads = m->values[a.index].is_pending ? reads_of(m, a) : NULL;
    for (uint32_t i = array_count(reads); i-- > 0;)
      if (is_awaited(m, reads[i]))
        arrput(m->stack, reads[i]);
    if (array_count(m->stack) > height)
      continue;
    (void)arrpop(m->stack);
    place(m, a);
    place_freeing(m);
  }
}

static void update_unread(mover *m, const node_id *leaves) {
  for (uint32_t i = array_count(m->computed); i-- > 0;)
    if (!m->values[leaves[m->computed[i]]].uses) {
      action a = {ACTION_UPDATE, m->computed[i], 0};
      place(m, a);
      arrdel(m->computed, i);
      const node_id *reads = reads_of(m, a);
      array_each (id, reads)
        if (--m->values[*id].uses == 1)
          consider_readers(m, *id);
    }
}

static void take_due(mover *m, action a) {
  bool is_update = a.kind == ACTION_UPDATE;
  compute(m, is_update ? step_next(m->plan->step, m->plan->variant, a.index) : a.index);
  if (is_update)
    arrput(m->computed, a.index);
}

/* Neither a branch nor a wide operation and its slices may be split. */
static bool may_precede(const plan *p, const action *staying, uint32_t i) {
  return i == 0 ||
         !(plan_follows_wide_op(p, staying[i]) || (staying[i].branch && staying[i - 1].branch));
}

void plan_update_early(plan *p) {
  const netlist *n = p->step->logic;
  arena scratch = {0};
  mover m = {p, n->nodes, .values = arena_new(&scratch, value, array_count(n->nodes))};
  node_id *leaves = arena_new(&scratch, node_id, array_count(n->states));
  for (node_id id = 1; id < array_count(n->nodes); id++)
    if (n->nodes[id].op == OP_STATE)
      leaves[n->nodes[id].index] = id;
  survey(&m);
  action *staying = NULL;
  uint64_t *due = find_due(&m, &staying);
  for (uint32_t i = 0, next = 0; i <= array_count(staying); i++) {
    if (i == array_count(staying) || may_precede(p, staying, i)) {
      place_freeing(&m);
      for (; next < array_count(due) && due[next] >> 32 <= i; next++) {
        take_due(&m, p->actions[(uint32_t)due[next]]);
        update_unread(&m, leaves);
      }
      update_unread(&m, leaves);
    }
    if (i < array_count(staying))
      place(&m, staying[i]);
  }
  arrfree(p->actions);
  p->actions = m.placed;
  for (node_id id = 0; id < array_count(n->nodes); id++)
    arrfree(m.values[id].readers);
  arrfree(due);
  arrfree(staying);
  arrfree(m.candidates);
  arrfree(m.computed);
  arrfree(m.operands);
  arrfree(m.stack);
  arena_free(&scratch);
}
