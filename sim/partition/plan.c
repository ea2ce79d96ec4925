/* Cuts a step's ordered actions into partitions of bounded size. */
#include "sim/partition/plan.h"

#include <assert.h>

void plan_operands(const plan *p, action a, node_id **operands) {
  const netlist *n = p->step->logic;
  array_clear(*operands);
  if (a.kind == ACTION_UPDATE) {
    arrput(*operands, step_next(p->step, p->variant, a.index));
  } else if (a.kind == ACTION_WRITE) {
    step_write_operands(n, &n->writes[a.index], operands);
  } else {
    step_operands(n, a.index, operands);
    for (uint32_t b = a.branch; b; b = p->branches[b].parent)
      arrput(*operands, p->branches[b].condition);
  }
}

bool plan_follows_wide_op(const plan *p, action a) {
  return a.kind == ACTION_COMPUTE && step_slices_wide_op(p->step->logic, a.index);
}

static bool writes_record(const plan *p, action a) {
  return a.kind == ACTION_WRITE &&
         p->step->memory_roles[p->step->logic->writes[a.index].memory].kind == ROLE_RECORDS;
}

/* Nothing reads the records, and the rows that a step writes are distinct, so each that is always
 * or mostly written can follow its operands. They then need no slots. */
static void hoist_records(plan *p) {
  const netlist *n = p->step->logic;
  uint32_t count = array_count(p->actions);
  arena scratch = {0};
  uint32_t *made_at = arena_new(&scratch, uint32_t, array_count(n->nodes));
  action **followers = arena_new(&scratch, action *, count);
  node_id *operands = NULL;
  for (uint32_t i = 0; i < count; i++) {
    action a = p->actions[i];
    uint32_t place = i;
    if (a.kind == ACTION_COMPUTE)
      made_at[a.index] = i;
    if (writes_record(p, a) && (netlist_constant(n, n->writes[a.index].enable) ||
                                step_mostly_writes(p->step, &n->writes[a.index]))) {
      plan_operands(p, a, &operands);
      place = 0;
      array_each (id, operands)
        place = n->nodes[*id].op != OP_STATE && made_at[*id] > place ? made_at[*id] : place;
      while (p->actions[place + 1].branch || plan_follows_wide_op(p, p->actions[place + 1]))
        place++;
    }
    arrput(followers[place], a);
  }
  array_clear(p->actions);
  for (uint32_t i = 0; i < count; i++) {
    array_each (a, followers[i])
      arrput(p->actions, *a);
    arrfree(followers[i]);
  }
  arrfree(operands);
  arena_free(&scratch);
}

/* Each write lies in an `if`, and NVRTC takes minutes over a function with 500 of those. */
enum { MOST_WRITES = 160 };

static void cut(plan *p) {
  uint32_t writes = 0;
  for (uint32_t i = 0; i < array_count(p->actions); i++) {
    bool is_full =
        i > 0 && (arrlast(p->partitions).count >= p->partition_size || writes >= MOST_WRITES);
    if (i == 0 || (!p->is_fused && is_full && !plan_follows_wide_op(p, p->actions[i]))) {
      arrput(p->partitions, ((span){i, 0}));
      writes = 0;
    }
    arrlast(p->partitions).count++;
    writes += p->actions[i].kind == ACTION_WRITE;
  }
}

/* Whether the action may come before computations. */
static bool is_early(const plan *p, action a) {
  return writes_record(p, a) || plan_updates_parked(p, a);
}

/* Asserts that every operand is at hand when it is used. */
static void verify(const plan *p) {
  const netlist *n = p->step->logic;
  arena scratch = {0};
  const span **made_in = arena_new(&scratch, const span *, array_count(n->nodes));
  node_id *holders =
      arena_new(&scratch, node_id, array_count(n->states) + ROW_REPORT + p->slot_count);
  node_id *operands = NULL;
  array_each (part, p->partitions)
    for (uint32_t i = part->first; i < part->first + part->count; i++) {
      action a = p->actions[i];
      assert(i == 0 || p->actions[i - 1].kind <= a.kind || is_early(p, p->actions[i - 1]));
      plan_operands(p, a, &operands);
      array_each (id, operands) {
        op_code op = n->nodes[*id].op;
        bool unchanged = op == OP_STATE && a.kind != ACTION_UPDATE;
        bool in_slot = p->slot_rows[*id] != NO_INDEX && holders[p->slot_rows[*id]] == *id;
        assert(op == OP_CONST || unchanged || made_in[*id] == part || in_slot);
      }
      if (a.kind == ACTION_COMPUTE)
        made_in[a.index] = part;
      if (a.kind == ACTION_COMPUTE && p->slot_rows[a.index] != NO_INDEX)
        holders[p->slot_rows[a.index]] = a.index;
    }
  arrfree(operands);
  arena_free(&scratch);
}

static plan *plan_variant(step *s, uint32_t variant) {
  plan *p = arena_new(&s->logic->arena, plan, 1);
  p->step = s;
  p->variant = variant;
  arrput(p->branches, (branch){0});
  plan_order(p);
  return p;
}

static void arrange(plan *p, bool parks, plan_limits limits) {
  p->updates_early = parks;
  if (parks)
    plan_chain_samples(p);
  bool is_cycle =
      p->variant == p->step->busiest && p->step->variants[p->variant].kind != VARIANT_EVENTS;
  plan_branch(p, is_cycle ? limits.cycle_branch_cost : limits.branch_cost);
  if (parks)
    plan_update_early(p);
  if (limits.early_records)
    hoist_records(p);
}

/* Fuses the busiest variant if it fits, and then the others as long as they do. A rare one
 * would only take registers from them. */
static void fuse(plan **variants, const step *s, plan_limits limits) {
  uint32_t size = array_count(variants[s->busiest]->actions);
  if (size > limits.fused_size)
    return;
  variants[s->busiest]->is_fused = true;
  for (uint32_t i = 0; i < s->variant_count; i++) {
    uint32_t more = array_count(variants[i]->actions);
    if (i == s->busiest || step_is_rare(s, i) || size + more > limits.fused_size)
      continue;
    variants[i]->is_fused = true;
    size += more;
  }
}

plan *plan_build(step *s, plan_limits limits) {
  plan *variants[MOST_VARIANTS + 1] = {0};
  for (uint32_t i = s->variant_count; i-- > 0;) {
    variants[i] = plan_variant(s, i);
    variants[i]->next = variants[i + 1];
  }
  fuse(variants, s, limits);
  plan_park(variants[0], limits);
  for (plan *p = variants[0]; p; p = p->next) {
    arrange(p, p->is_fused && variants[0]->parked_words, limits);
    p->partition_size = p->is_fused ? limits.fused_size : limits.partition_size;
    cut(p);
  }
  plan_store(variants[0]);
  for (const plan *p = variants[0]; p; p = p->next)
    verify(p);
  return variants[0];
}

plan *plan_build_sliced(step *s, sliced_step *sliced, tiling *t) {
  plan *p = arena_new(&s->logic->arena, plan, 1);
  *p = (plan){s, .sliced = sliced, .tiling = t};
  plan_store(p);
  plan_shape_tasks(p);
  return p;
}

void plan_destroy(plan *p) {
  if (!p)
    return;
  for (plan *variant = p; variant; variant = variant->next) {
    arrfree(variant->actions);
    arrfree(variant->branches);
    arrfree(variant->partitions);
    arrfree(variant->slot_rows);
  }
  tiling_destroy(p->tiling);
  if (p->sliced)
    slice_destroy(p->sliced);
  arrfree(p->state_rows);
  arrfree(p->memories);
  step_destroy(p->step);
}
