/* Assignments: from the statement to the places that it writes. */
#include "sim/frontend/execute/assign.h"

#include <string.h>

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/container.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/clock/delayed_flop.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/process/write_log.h"
#include "sim/frontend/tree/source.h"

/* An assignment to all of a memory is a write for each word. */
enum { MOST_WORDS = 1 << 16, MOST_COPIED = 1 << 20 };

typedef struct {
  layer layer;
  postponement until; /* of a non-blocking write */
  node_id floats;     /* the bits of the value that are z, or NO_NODE */
} manner;

static bool is_in_run_time_loop(const lowering *l) {
  const exit_target *target = l->run->targets;
  while (target && !(target->block->kind == AST_LOOP && ast_has(target->block, FLAG_ITERATES)))
    target = target->outer;
  return target != NULL;
}

static void write_place(lowering *l, const ast *target, const place *p, node_id value, manner how) {
  execution_mode mode = l->run->mode;
  bool waits = how.until.time || how.until.event;
  variable *deferred =
      how.layer == LAYER_NONBLOCKING && mode == MODE_THREAD && p->memory != NO_INDEX
          ? l->memory_owners[p->memory]
          : NULL;
  if (deferred && !waits && !deferred->container && (is_in_run_time_loop(l) || l->run->posts_often))
    write_log_require(l, deferred);
  if (p->value)
    lowering_refuse_node(l, target);
  else if (delayed_flop_write(l, p, value, how.until))
    return;
  else if (waits || (deferred && !deferred->write_log))
    posting_add(l, target, p, value, how.until);
  else
    place_write(l, p, value, how.layer);
  if (p->variable && p->variable->floats) {
    place floats = *p;
    floats.variable = p->variable->floats;
    write_place(l, target, &floats, how.floats ?: l->zero, how);
  }
}

/* A delay that varies may be 0, and then the write takes its turn among those without one. */
static void write_place_in_turn(lowering *l, const ast *target, const place *p, node_id value,
                                manner how) {
  if (!how.until.time || how.until.ticks) {
    write_place(l, target, p, value, how);
    return;
  }
  branch b = branch_begin(l, differs(l, how.until.time, now(l)));
  write_place(l, target, p, value, how);
  branch_else(l, &b);
  how.until = (postponement){0};
  write_place(l, target, p, value, how);
  branch_end(l, &b);
}

static manner part_of(lowering *l, manner how, uint32_t lsb, uint32_t width) {
  how.floats = how.floats ? slice(l, resize(l, how.floats, lsb + width), lsb, width) : NO_NODE;
  return how;
}

static void write_target(lowering *l, ast *target, node_id value, manner how) {
  if (target && target->kind == AST_CONCAT) {
    ast *low = ast_child(target, LIST_rhsp);
    ast *high = ast_child(target, LIST_lhsp);
    value = resize(l, value, width_of(l, high) + width_of(l, low));
    write_target(l, high, slice(l, value, width_of(l, low), width_of(l, high)),
                 part_of(l, how, width_of(l, low), width_of(l, high)));
    write_target(l, low, slice(l, value, 0, width_of(l, low)),
                 part_of(l, how, 0, width_of(l, low)));
  } else if (target && target->kind == AST_CVTPACKSTRING &&
             lowering_type(l, target->child)->kind == TYPE_STRING) {
    write_target(l, target->child, value, how);
  } else if (target && target->kind == AST_GETCREFN) {
    ast *text = ast_child(target, LIST_lhsp);
    node_id index = evaluate_child(l, target, LIST_rhsp);
    write_target(l, text, text_put(l, evaluate(l, text), index, resize(l, value, 8)), how);
  } else if (target && target->kind == AST_EXPRSTMT) {
    execute_all(l, target, LIST_stmtsp);
    write_target(l, ast_child(target, LIST_resultp), value, how);
  } else {
    place p = place_find(l, target);
    write_place_in_turn(l, target, &p, value, how);
  }
}

void assign_value(lowering *l, ast *target, node_id value) {
  write_target(l, target, value, (manner){.layer = LAYER_BLOCKING});
}

void assign_driven(lowering *l, ast *target, driven_value driven) {
  write_target(l, target, driven.value, (manner){.layer = LAYER_BLOCKING, .floats = driven.floats});
}

static bool is_all_zero(lowering *l, const ast *a) {
  if (a->kind == AST_CONST)
    return netlist_is_zero(l->draft, constant_value(l, a));
  if (a->kind != AST_CRESET && a->kind != AST_INITARRAY && a->kind != AST_INITITEM)
    return false;
  if (a->kind == AST_CRESET)
    return !lowering_type(l, a)->has_defaults;
  return !ast_any_child(child, a, !is_all_zero(l, child));
}

static void assign_memory(lowering *l, ast *target, ast *source, manner how) {
  variable *v = variable_under(l, target);
  const type *t = lowering_type(l, target);
  if (l->run->mode == MODE_PROCEDURE && !v->in_setup && !l->in_final && is_all_zero(l, source))
    return;
  if (type_leaf_count(t) > MOST_WORDS) {
    lowering_refuse(l, target, "an assignment to more than %d elements at once", MOST_WORDS);
    return;
  }
  node_id *elements = NULL;
  aggregate_elements(l, source, t, &elements);
  place all = place_find(l, target);
  uint32_t width = width_for(l->draft->memories[v->memory].depth - 1);
  for (uint32_t i = 0; i < array_count(elements) && all.memory != NO_INDEX; i++) {
    node_id address = apply_number(l, OP_ADD, resize(l, all.address, width), i);
    place p = place_in_memory(l, all.memory, address, all.valid);
    write_place_in_turn(l, target, &p, elements[i], how);
  }
  arrfree(elements);
}

ast *assign_filling(lowering *l, ast *source) {
  if (!source || source->kind == AST_CONST)
    return source && lowering_type(l, source)->kind == TYPE_BITS ? source : NULL;
  if (source->kind != AST_INITARRAY && source->kind != AST_INITITEM)
    return NULL;
  ast *filling = assign_filling(l, source->child);
  for (ast *part = filling ? source->child->next : NULL; part; part = part->next) {
    const ast *other = assign_filling(l, part);
    if (!other || strcmp(other->name, filling->name) != 0)
      return NULL;
  }
  return filling;
}

static bool is_large_array(lowering *l, const ast *a) {
  const variable *v = variable_named(l, a);
  return v && v->type->kind == TYPE_ARRAY && type_leaf(v->type)->kind == TYPE_BITS &&
         type_leaf_count(v->type) > MOST_UNROLLED_WRITES &&
         type_leaf_count(v->type) <= MOST_COPIED && !ast_has(v->declaration, FLAG_isPrimaryIO) &&
         !ast_has(v->declaration, FLAG_isFuncLocal);
}

bool assign_is_long(lowering *l, const ast *s) {
  ast *target = ast_child(s, LIST_lhsp);
  ast *source = ast_child(s, LIST_rhsp);
  return (s->kind == AST_ASSIGN || s->kind == AST_ASSIGNDLY) &&
         !ast_child(s, LIST_timingControlp) && is_large_array(l, target) &&
         (assign_filling(l, source) ||
          (is_large_array(l, source) &&
           aggregate_same_order(lowering_type(l, source), lowering_type(l, target))));
}

node_id loop_assign_array(lowering *l, builtin_loop *op, ast *s) {
  variable *v = variable_under(l, ast_child(s, LIST_lhsp));
  ast *source = ast_child(s, LIST_rhsp);
  bool deferred = s->kind == AST_ASSIGNDLY && l->run->mode == MODE_THREAD;
  if (deferred)
    write_log_require(l, v);
  if (op->begins)
    return NO_NODE;
  place p = place_in_memory(l, v->memory, op->round, l->one);
  place_write(l, &p,
              assign_filling(l, source)
                  ? evaluate(l, assign_filling(l, source))
                  : read_word(l, variable_under(l, source)->memory, op->round),
              deferred ? LAYER_NONBLOCKING : LAYER_BLOCKING);
  return apply_number(l, OP_EQ, op->round, type_leaf_count(v->type) - 1);
}

/* A new event is not `triggered`, though it may lie where one was in this time step. Its count
 * stays, since a change of that would wake what waits for it. */
static void forget_trigger(lowering *l, ast *event) {
  if (!l->run->thread)
    return;
  place stamp = place_find(l, event);
  if (stamp.span != EVENT_WIDTH)
    return;
  stamp.lsb += EVENT_COUNT_WIDTH;
  stamp.span = stamp.width = 64;
  place_write(l, &stamp, l->zero, LAYER_BLOCKING);
}

static void assign_timed(lowering *l, ast *target, ast *source, manner how) {
  const type *t = lowering_type(l, target);
  variable *v = variable_under(l, target);
  if (!target || !source) {
    lowering_refuse_node(l, NULL);
  } else if (type_is_container(t)) {
    container_assign(l, target, source, how.layer);
  } else if (t->kind == TYPE_EVENT && source->kind != AST_CRESET) {
    lowering_refuse(l, target, "an assignment to an event");
  } else if (v && v->memory != NO_INDEX && t->kind == TYPE_ARRAY && t->element->width >= v->width) {
    assign_memory(l, target, source, how);
  } else if (t->kind == TYPE_EVENT) {
    forget_trigger(l, target);
  } else {
    driven_value driven = evaluate_driven(l, target, source);
    how.floats = driven.floats;
    write_target(l, target, driven.value, how);
  }
}

void assign_expression(lowering *l, ast *target, ast *source) {
  assign_timed(l, target, source, (manner){.layer = LAYER_BLOCKING});
}

void execute_assignment(lowering *l, ast *s) {
  ast *control = ast_child(s, LIST_timingControlp);
  execution_mode mode = l->run->mode;
  manner how = {.layer = LAYER_BLOCKING};
  if (s->kind == AST_ASSIGNDLY && (mode == MODE_TRIGGERED || mode == MODE_THREAD))
    how.layer = LAYER_NONBLOCKING;
  if (control && how.layer == LAYER_BLOCKING) {
    thread_execute_timed_assignment(l, s);
    return;
  }
  if (control && control->kind == AST_BEGIN) {
    lowering_refuse(l, s, "a cycle delay inside an assignment");
    return;
  }
  if (control && control->kind != AST_DELAY)
    how.until.event = control->kind == AST_SENTREE ? control : ast_child(control, LIST_sentreep);
  node_id delay = control && !how.until.event ? delay_ticks(l, control) : NO_NODE;
  if (delay && !netlist_is_zero(l->draft, delay)) {
    how.until.time = delay_end_time(l, delay);
    how.until.unit = source_time_unit(l, control);
    netlist_as_u64(l->draft, delay, &how.until.ticks);
  }
  assign_timed(l, ast_child(s, LIST_lhsp), ast_child(s, LIST_rhsp), how);
}
