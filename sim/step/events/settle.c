/* An action that was not due can become so only if something that it reads has changed. So a delta
 * cycle after a JTAG clock's edge has what those few flops feed, and nothing else. */
#include "sim/step/events/settle.h"

#include "sim/netlist/cone.h"
#include "sim/step/events/delays.h"

/* What may be due in one region. */
typedef struct {
  region region;
  bool may_see_edge;   /* find_due sets it */
  bool is_repeat;      /* it has been applied before in this time step */
  const bool *touched; /* of each of the design's nodes; NULL if anything may have changed */
  bool *idle;          /* of each update */
  const design_action **candidates; /* an stb_ds array */
  arena arena;
} survey;

/* As a tree. Frees the stb_ds array. */
static node_id any_of(netlist *n, node_id *bits) {
  for (uint32_t count = array_count(bits); count > 1; count = (count + 1) / 2)
    for (uint32_t i = 0; i < count; i += 2)
      bits[i / 2] = i + 1 < count ? netlist_add_or(n, bits[i], bits[i + 1]) : bits[i];
  node_id any = array_count(bits) ? bits[0] : netlist_add_const(n, 1, 0);
  arrfree(bits);
  return any;
}

static node_id differs(netlist *n, node_id a, node_id b) {
  return netlist_add_not(n, netlist_add_eq(n, a, b));
}

static region_snapshot take_snapshot(path *p, bool was_applied) {
  const symbolic *y = p->design;
  return (region_snapshot){
      arena_copy(&p->arena, y->states, array_count(y->design->states) * sizeof(node_id)),
      arena_copy(&p->arena, y->inputs, array_count(y->design->inputs) * sizeof(node_id)), y->time,
      array_count(p->logic->writes), was_applied};
}

void settle_note_quiet(path *p, region r) {
  p->snapshots[r] = take_snapshot(p, false);
}

static const bool *find_touched(const symbolic *y, const region_snapshot *then, arena *a) {
  const netlist *d = y->design;
  bool *written = arena_new(a, bool, array_count(y->logic->memories));
  bool *touched = arena_new(a, bool, array_count(d->nodes));
  for (uint32_t i = then->writes; i < array_count(y->logic->writes); i++)
    written[y->logic->writes[i].memory] = true;
  for (node_id id = 1; id < array_count(d->nodes); id++) {
    const node *x = &d->nodes[id];
    touched[id] = x->op == OP_STATE   ? y->states[x->index] != then->states[x->index]
                  : x->op == OP_INPUT ? y->inputs[x->index] != then->inputs[x->index]
                  : x->op == OP_TIME
                      ? y->time != then->time
                      : touched[x->args[0]] || touched[x->args[1]] || touched[x->args[2]] ||
                            (x->op == OP_READ && written[x->index]);
  }
  return touched;
}

/* Such as an assertion in combinational logic. None is due in a lane that wants the variant of the
 * domains that ask, and no reply makes one so. That variant thus does without their logic. */
static bool is_untriggered(const path *p, const design_action *action) {
  const update *u = action->update;
  const bool *follows = p->plan.follows_reply;
  return action->region == REGION_ACTIVE && !triggers_cover(&p->plan.triggers, action->enable) &&
         !follows[action->enable] &&
         !(u && (follows[u->value] || p->design->design->states[u->state].origin == ORIGIN_EDGE));
}

static bool is_asking(const path *p, uint32_t variant) {
  return variant && variant == p->plan.asking;
}

/* An update that has been applied agrees with its state, unless another region has overwritten
 * that. A write or an effect is due for as long as it is enabled. */
static bool may_be_due(const path *p, const survey *s, const design_action *action) {
  const symbolic *y = p->design;
  const region_snapshot *then = &p->snapshots[s->region];
  const update *u = action->update;
  if (is_asking(p, y->variant) && is_untriggered(p, action))
    return false; /* see leave_if_disturbed */
  if (!s->touched || s->touched[action->enable])
    return true;
  if (!u)
    return then->was_applied;
  bool is_overwritten =
      p->plan.is_shared[u->state] && y->states[u->state] != then->states[u->state];
  return !y->triggered[u - y->design->updates] && (s->touched[u->value] || is_overwritten);
}

static survey survey_region(const path *p, region r) {
  const symbolic *y = p->design;
  survey s = {.region = r};
  s.touched = p->snapshots[r].states ? find_touched(y, &p->snapshots[r], &s.arena) : NULL;
  s.idle = arena_new(&s.arena, bool, array_count(y->design->updates));
  array_each (action, p->plan.triggers.actions) {
    if (action->region != r)
      continue;
    if (may_be_due(p, &s, action))
      arrput(s.candidates, action);
    else if (action->update)
      s.idle[action->update - y->design->updates] = true;
  }
  return s;
}

static node_id is_due(symbolic *y, const design_action *action) {
  node_id enable = symbolic_value(y, action->enable);
  if (!action->update || netlist_is_zero(y->logic, enable))
    return enable;
  node_id value = symbolic_value(y, action->update->value);
  return netlist_add_and(y->logic, enable,
                         differs(y->logic, value, y->states[action->update->state]));
}

/* An action that has triggers counts as due if one comes, which spares a second copy of its logic.
 */
static node_id find_due(path *p, survey *s) {
  symbolic *y = p->design;
  node_id *terms = NULL;
  node_id *covered = NULL;
  array_each (item, s->candidates) {
    const design_action *action = *item;
    if (action->update && y->triggered[action->update - y->design->updates])
      continue; /* its edge's tracker is due too */
    if (triggers_cover(&p->plan.triggers, action->enable))
      arrput(covered, action->enable);
    else
      arrput(terms, is_due(y, action));
    if (action->update && y->design->states[action->update->state].origin == ORIGIN_EDGE)
      s->may_see_edge |= !netlist_is_zero(p->logic, is_due(y, action));
  }
  triggers_expand(&p->plan.triggers, &covered);
  array_each (trigger, covered)
    arrput(terms, symbolic_value(y, *trigger));
  arrfree(covered);
  return any_of(p->logic, terms);
}

static bool has_domain(uint32_t variant, const domain *d) {
  return d->variants >> variant & 1;
}

/* Whether a trigger of the region comes that the variant lacks. */
static node_id exceeds(path *p, uint32_t variant, region r) {
  node_id *values = NULL;
  array_each (d, p->plan.domains)
    array_each (trigger, d->region == r && !has_domain(variant, d) ? d->triggers : NULL)
      arrput(values, symbolic_value(p->design, *trigger));
  bool enters_asking = is_asking(p, variant) && variant != p->design->variant;
  array_each (action, enters_asking ? p->plan.triggers.actions : NULL)
    if (is_untriggered(p, action))
      arrput(values, is_due(p->design, action));
  return any_of(p->logic, values);
}

static bool is_main_clock(const path *p, node_id id) {
  const node *x = &p->design->design->nodes[id];
  return id && domains_is_clock(&p->plan, x) && p->shell.binding->drives[x->index].clock == 0;
}

/* A region's first application has all of the variant's domains. Each later one would repeat their
 * logic, so it has only small ones whose triggers may be new. The processes that a clock wakes, and
 * what the main clock's fall sets off, run in most cycles, whatever their size. */
static bool takes(const path *p, const survey *s, const domain *d, node_id trigger) {
  if (!s->touched)
    return has_domain(p->design->variant, d);
  bool is_regular = d->region == REGION_ACTIVE || (d->falls && is_main_clock(p, d->root));
  bool follows_clock =
      is_regular && p->is_gliding && !s->is_repeat && path_variant(p).kind == VARIANT_CYCLE;
  bool leads = p->is_leading && d->asks && !s->is_repeat;
  return s->touched[trigger] && !d->is_reset && (has_domain(0, d) || follows_clock || leads);
}

/* An stb_ds array of the design's nodes. */
static node_id *list_lacking(const path *p, const survey *s) {
  node_id *lacking = NULL;
  array_each (d, p->plan.domains)
    array_each (trigger, d->region == s->region ? d->triggers : NULL)
      if (!takes(p, s, d, *trigger))
        arrput(lacking, *trigger);
  return lacking;
}

/* The value that a state has while the main clock is low, if it tracks that clock; else NO_NODE. */
static node_id tracker_before_rise(const path *p, const signal_edge *e) {
  const netlist *d = p->design->design;
  const node *x = &d->nodes[e->tracked];
  bool is_inverted = x->op == OP_NOT;
  bool tracks = e->region == REGION_NBA && is_main_clock(p, is_inverted ? x->args[0] : e->tracked);
  return tracks ? path_bit(p, is_inverted) : NO_NODE;
}

/* VARIANT_CYCLE takes the main clock's edge for granted, so that its flops need no enable. */
void settle_arrive(path *p) {
  uint32_t main = p->plan.variant_count - 1;
  node_id arrives =
      path_unless(p, shell_next(&p->shell, p->clocks.at_main), exceeds(p, main, REGION_NBA));
  array_each (e, p->plan.triggers.edges) {
    node_id low = tracker_before_rise(p, e);
    if (low)
      arrives = netlist_add_and(p->logic, arrives,
                                netlist_add_eq(p->logic, p->design->states[e->tracker], low));
  }
  path_leave(p, main, arrives);
}

void settle_assume_arrival(path *p) {
  lane_shell *sh = &p->shell;
  const lane_clocks *lc = &p->clocks;
  shell_set_next(sh, lc->at_main, path_bit(p, false));
  shell_set_next(sh, lc->before, path_bit(p, false));
  shell_set_next(sh, lc->levels[0], path_bit(p, true));
  shell_set_next(sh, lc->left[0],
                 netlist_add_const(p->logic, lc->width, sh->binding->clocks[0].high));
  array_each (e, p->plan.triggers.edges) {
    node_id low = tracker_before_rise(p, e);
    if (low)
      p->design->states[e->tracker] = p->design->next[e->tracker] = low;
  }
}

/* Sends a lane to the first variant that has all the triggers which come, if one of these does. */
static void hand_over(path *p, const survey *s, const node_id *lacking) {
  if (s->region == REGION_NBA && !s->touched && path_has_main(p))
    settle_arrive(p);
  node_id *values = NULL;
  array_each (trigger, lacking)
    arrput(values, symbolic_value(p->design, *trigger));
  node_id leaves = any_of(p->logic, values);
  for (uint32_t variant = 0; variant < p->whole && !p->is_tentative; variant++)
    if (variant ? p->plan.variants[variant].first == s->region && !is_asking(p, variant)
                : s->touched != NULL)
      path_leave(p, variant, path_unless(p, leaves, exceeds(p, variant, s->region)));
  path_leave(p, p->whole, leaves);
}

void settle_hand_over(path *p, region r) {
  node_id leaves = exceeds(p, 0, r);
  for (uint32_t variant = 1; variant < p->whole; variant++)
    if (p->plan.variants[variant].first == r)
      path_leave(p, variant, path_unless(p, leaves, exceeds(p, variant, r)));
}

/* The cause that an earlier region has noted stands. */
static void note_cause(path *p, region r) {
  netlist *n = p->logic;
  node_id causes = shell_next(&p->shell, p->causes);
  node_id cause = netlist_add_const(n, CAUSE_BITS, 0);
  array_each (d, p->plan.domains) {
    node_id *values = NULL;
    array_each (trigger, d->region == r && d->cause ? d->triggers : NULL)
      arrput(values, symbolic_value(p->design, *trigger));
    cause =
        netlist_add_mux(n, any_of(n, values), netlist_add_const(n, CAUSE_BITS, d->cause), cause);
  }
  node_id earlier = netlist_add_slice(n, causes, 0, CAUSE_BITS);
  cause = netlist_add_mux(n, netlist_add_any(n, earlier), earlier, cause);
  shell_set_next(&p->shell, p->causes, netlist_add_insert(n, causes, 0, cause));
}

/* Sends the lanes in which the region is due once more to a variant that starts with it. */
static void go_round(path *p, region r, node_id due) {
  uint32_t asking = p->plan.asking;
  if (asking && r == REGION_ACTIVE && !p->is_tentative && !netlist_is_zero(p->logic, due)) {
    node_id *values = NULL;
    array_each (d, p->plan.domains)
      array_each (trigger, d->asks ? d->triggers : NULL)
        arrput(values, symbolic_value(p->design, *trigger));
    node_id resumes = netlist_add_and(p->logic, due, any_of(p->logic, values));
    path_leave(p, asking, path_unless(p, resumes, exceeds(p, asking, r)));
  }
  path_leave(p, 0, due);
}

/* In a glide, no delay ends and no process is in a loop. Lanes in which one is have left. */
static void refresh(path *p, region r) {
  symbolic *y = p->design;
  symbolic_forget(y);
  if (!p->is_gliding)
    return;
  delays_fold(p);
  node_id hint = y->design->speculated;
  if (!hint || r != REGION_ACTIVE)
    return;
  go_round(p, r, netlist_add_not(p->logic, symbolic_value(y, hint)));
  y->values[hint] = path_bit(p, true);
}

/* A lane leaves if it has changed something that an untriggered action reads. */
static void leave_if_disturbed(path *p, survey *s) {
  const symbolic *y = p->design;
  const netlist *d = y->design;
  bool *is_read = arena_new(&s->arena, bool, array_count(d->nodes));
  array_each (action, p->plan.triggers.actions)
    if (is_untriggered(p, action))
      is_read[action->enable] = is_read[action->update ? action->update->value : action->enable] =
          true;
  cone_complete(d, is_read);
  node_id *terms = NULL;
  for (node_id id = 1; id < array_count(d->nodes); id++) {
    const node *x = &d->nodes[id];
    if (!is_read[id] || !s->touched[id])
      continue;
    if (x->op == OP_STATE)
      arrput(terms,
             differs(p->logic, y->states[x->index], p->snapshots[s->region].states[x->index]));
    for (uint32_t i = p->snapshots[s->region].writes;
         x->op == OP_READ && i < array_count(p->logic->writes); i++)
      if (p->logic->writes[i].memory == x->index)
        arrput(terms, p->logic->writes[i].enable);
  }
  path_leave(p, 0, any_of(p->logic, terms));
}

/* Returns whether the region was due. It compares each result with the old value, and not the
 * update's value: the logic of that would then be needed outside its branch. */
static node_id apply_candidates(path *p, const survey *s) {
  symbolic *y = p->design;
  node_id *terms = NULL;
  array_each (action, p->plan.triggers.actions)
    if (action->region == s->region && !action->update && !may_be_due(p, s, action))
      y->values[action->enable] = path_bit(p, false);
  array_each (action, s->candidates)
    if (!(*action)->update)
      arrput(terms, symbolic_value(y, (*action)->enable));
  region_snapshot before = take_snapshot(p, true);
  y->idle = s->idle;
  symbolic_apply(y, s->region);
  y->idle = NULL;
  p->snapshots[s->region] = before;
  array_each (action, s->candidates) {
    const update *u = (*action)->update;
    if (u && !y->triggered[u - y->design->updates])
      arrput(terms, differs(p->logic, y->states[u->state], before.states[u->state]));
  }
  return any_of(p->logic, terms);
}

/* Returns whether the region was due. `is_sure` says that no lane has a trigger which the variant
 * lacks. */
static node_id take_region(path *p, const survey *s, bool is_sure) {
  node_id *lacking = list_lacking(p, s);
  if (path_variant(p).kind == VARIANT_EVENTS && !s->touched)
    note_cause(p, s->region);
  if (!is_sure)
    hand_over(p, s, lacking);
  refresh(p, s->region);
  array_each (trigger, lacking)
    p->design->values[*trigger] = path_bit(p, false);
  arrfree(lacking);
  node_id was_due = apply_candidates(p, s);
  node_id took = shell_next(&p->shell, p->took);
  shell_set_next(&p->shell, p->took,
                 netlist_add_binary(
                     p->logic, OP_ADD, took,
                     netlist_add_resize(p->logic, was_due, netlist_width(p->logic, took), false)));
  return was_due;
}

/* A cycle's path goes round again for a clock divider, a process that another wakes, or a chain of
 * blocks that use `<=` on levels. The other variants run too often to carry what is seldom needed.
 * REGION_SETTLE may follow each of the others again. */
static bool may_apply(const path *p, const survey *s, uint32_t rounds, uint32_t repeated_nodes) {
  enum { FEW_NODES = 400, REPEATED_SHARE = 16 };
  static const uint32_t most[REGION_COUNT] = {1, 2, 4};
  uint32_t allowed = max_u32(FEW_NODES, array_count(p->design->design->nodes) / REPEATED_SHARE);
  bool is_likely = s->region != REGION_ACTIVE || s->may_see_edge;
  return rounds == 0 || (path_variant(p).kind == VARIANT_CYCLE && is_likely &&
                         rounds < most[s->region] && repeated_nodes < allowed);
}

void settle_path(path *p, region first, region end) {
  uint32_t repeated_nodes = 0;
  uint32_t rounds[REGION_COUNT] = {0};
  /* A trigger may come and change nothing, so a lane must not go round for that alone. */
  node_id has_moved = path_bit(p, p->is_gliding || path_variant(p).kind == VARIANT_CYCLE);
  for (region r = first; r < end;) {
    survey s = survey_region(p, r);
    refresh(p, r);
    if (is_asking(p, p->design->variant) && r == REGION_ACTIVE && s.touched)
      leave_if_disturbed(p, &s);
    node_id due = s.touched ? find_due(p, &s) : path_bit(p, s.candidates != NULL);
    if (r == REGION_NBA && !s.touched) /* a lane waits at the main clock though it drives nothing */
      due = path_bit(p, true);
    if (netlist_is_zero(p->logic, due) || !may_apply(p, &s, rounds[r], repeated_nodes)) {
      go_round(p, r, netlist_add_and(p->logic, due, has_moved));
      settle_note_quiet(p, r++);
    } else {
      uint32_t nodes = array_count(p->logic->nodes);
      s.is_repeat = rounds[r] > 0;
      node_id was_due = take_region(p, &s, r == first && !s.touched);
      repeated_nodes += s.is_repeat ? array_count(p->logic->nodes) - nodes : 0;
      has_moved = netlist_add_or(p->logic, has_moved, was_due);
      rounds[r]++;
      rounds[REGION_SETTLE] = r == REGION_SETTLE ? rounds[r] : 0;
      r = REGION_SETTLE;
    }
    arrfree(s.candidates);
    arena_free(&s.arena);
  }
  symbolic_forget(p->design);
}
