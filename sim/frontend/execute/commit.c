/* The end of a process's execution. Within a region, processes act in the order in which they are
 * lowered, and each may see what those before it assigned with `=`. */
#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/process/sensitivity.h"

static void commit_patch(lowering *l, variable *v, layer which, const patch *p, node_id trigger) {
  static const driver_kind kinds[][2] = {
      [MODE_COMBINATIONAL] = {DRIVER_LOGIC, DRIVER_LOGIC},
      [MODE_TRIGGERED] = {DRIVER_BLOCKING, DRIVER_NONBLOCKING},
      [MODE_THREAD] = {DRIVER_ACTIVE, DRIVER_DEFERRED},
      [MODE_POSTED] = {DRIVER_BLOCKING, DRIVER_POSTED},
  };
  driver_kind kind = kinds[l->run->mode][which];
  arrput(v->drivers, ((driver){kind, trigger, *p}));
  if (kind == DRIVER_DEFERRED)
    l->defers = either(l, l->defers, trigger);
  if (kind == DRIVER_LOGIC || which == LAYER_NONBLOCKING)
    return;
  node_id old = patches_read(l, v->earlier, p->lsb, p->width, v->placeholder);
  node_id value = choose(l, trigger, p->held, old);
  v->earlier =
      patches_put(l, &l->arena, v->earlier, (patch){p->lsb, p->width, l->one, value, value});
}

/* Combinational logic fails or finishes a lane only once. All its enables are ORed into one wire,
 * so that the scheduler can prove from two nodes that `done` turns them all off. */
static node_id guard_once(lowering *l, global_name wire, global_name flag, node_id enable) {
  variable *wanted = variable_global(l, wire);
  variable *done = variable_global(l, flag);
  if (!wanted->drivers) {
    variable_drive(l, wanted, DRIVER_LOGIC, l->one, l->zero);
    variable_drive(l, done, DRIVER_ACTIVE, wanted->placeholder, l->one);
  }
  variable_drive(l, wanted, DRIVER_LOGIC, enable, l->one);
  return both(l, wanted->placeholder, invert(l, done->placeholder));
}

/* Combinational logic has no moment at which it runs. Its effect is made once the logic has
 * settled, whenever something that it reads has changed. */
static node_id guard_settled(lowering *l, const effect *e) {
  bool fails = e->kind == EFFECT_FAIL;
  if (fails || e->kind == EFFECT_FINISH) /* a harness's writes come in a loop, one at a time */
    return guard_once(l, fails ? GLOBAL_FAILING : GLOBAL_FINISHING,
                      fails ? GLOBAL_FAILED : GLOBAL_FINISHED,
                      l->harness ? both(l, e->enable, notes_edges(l)) : e->enable);
  return both(l, sensitivity_inputs_changed(l, l->run->process), notes_edges(l));
}

/* A memory of latches: a word is written while it differs, unless a later write overrides it. */
static node_id guard_latched(lowering *l, const pending_write *w) {
  node_id present = netlist_add_read(l->draft, w->write.memory, w->write.address);
  node_id wanted = read_word(l, w->write.memory, w->write.address);
  node_id inside =
      netlist_add_below(l->draft, w->write.address, l->draft->memories[w->write.memory].depth);
  return both(l, inside, differs(l, present, wanted));
}

void process_commit(lowering *l, node_id trigger) {
  execution *run = l->run;
  bool logic = run->mode == MODE_COMBINATIONAL;
  region r = logic || run->mode == MODE_THREAD ? REGION_ACTIVE : REGION_NBA;
  if (trigger == l->zero)
    return;
  for (const stored *x = store_list(l, run->flow.store); x; x = x->next)
    commit_patch(l, x->variable, x->layer, &x->patch, trigger);
  /* A thread's flows start from the conditions under which it resumes. */
  node_id runs = run->mode == MODE_THREAD ? l->one : trigger;
  cover_commit(l, logic ? REGION_SETTLE : r, runs);
  array_each (e, run->effects) {
    e->region = r;
    e->enable = both(l, logic ? guard_settled(l, e) : runs, e->enable);
    arrput(l->draft->effects, *e);
  }
  array_each (w, run->writes) {
    memory_write write = w->write;
    write.region = logic ? REGION_SETTLE : r;
    write.enable = both(l, logic ? guard_latched(l, w) : runs, write.enable);
    if (logic || w->layer == LAYER_BLOCKING || run->mode == MODE_POSTED)
      arrput(l->draft->writes, write);
    else
      arrput(l->later_writes, write);
    if (!logic && w->layer == LAYER_BLOCKING)
      arrput(l->earlier_writes, write);
  }
}

void process_forget_earlier(lowering *l) {
  array_each (v, l->variables)
    (*v)->earlier = NULL;
  arrfree(l->earlier_writes);
}
