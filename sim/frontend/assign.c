/* Assignments: from the statement to the places that it writes. */
#include "sim/frontend/assign.h"

#include "sim/frontend/container.h"
#include "sim/frontend/text.h"
#include "sim/frontend/thread.h"

/* An assignment to all of a memory is a write for each word. */
enum { MOST_WORDS = 1 << 16 };

/* When a non-blocking write happens: `due` is a time, or NO_NODE for the present one. */
typedef struct {
  layer layer;
  node_id due;
} timing;

static void write_place(lowering *l, const ast *target, const place *p, node_id value,
                        timing when) {
  execution_mode mode = l->run->mode;
  if (p->value)
    lowering_refuse_node(l, target);
  else if (when.due ||
           (when.layer == LAYER_NONBLOCKING && mode == MODE_THREAD && p->memory != NO_INDEX))
    posting_add(l, target, p, value, when.due);
  else
    place_write(l, p, value, when.layer);
}

static void write_target(lowering *l, ast *target, node_id value, timing when) {
  if (target && target->kind == AST_CONCAT) {
    ast *low = ast_child(target, SLOT_rhsp);
    ast *high = ast_child(target, SLOT_lhsp);
    value = resize(l, value, width_of(l, high) + width_of(l, low));
    write_target(l, high, slice(l, value, width_of(l, low), width_of(l, high)), when);
    write_target(l, low, slice(l, value, 0, width_of(l, low)), when);
  } else if (target && target->kind == AST_GETCREFN) {
    ast *text = ast_child(target, SLOT_lhsp);
    node_id index = evaluate_child(l, target, SLOT_rhsp);
    write_target(l, text, text_put(l, evaluate(l, text), index, resize(l, value, 8)), when);
  } else if (target && target->kind == AST_EXPRSTMT) {
    execute_all(l, target, SLOT_stmtsp);
    write_target(l, ast_child(target, SLOT_resultp), value, when);
  } else {
    place p = place_find(l, target);
    write_place(l, target, &p, value, when);
  }
}

void assign_value(lowering *l, ast *target, node_id value) {
  write_target(l, target, value, (timing){LAYER_BLOCKING, NO_NODE});
}

static bool is_all_zero(lowering *l, const ast *a) {
  if (a->kind == AST_CONST)
    return netlist_is_zero(l->draft, constant_value(l, a));
  if (a->kind != AST_CRESET && a->kind != AST_INITARRAY && a->kind != AST_INITITEM)
    return false;
  ast_each_child (child, a)
    if (!is_all_zero(l, child))
      return false;
  return true;
}

static void assign_memory(lowering *l, ast *target, ast *source, timing when) {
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
    write_place(l, target, &p, elements[i], when);
  }
  arrfree(elements);
}

static void assign_timed(lowering *l, ast *target, ast *source, timing when) {
  const type *t = lowering_type(l, target);
  variable *v = variable_under(l, target);
  if (!target || !source) {
    lowering_refuse_node(l, NULL);
  } else if (type_is_container(t)) {
    container_assign(l, target, source, when.layer);
  } else if (t->kind == TYPE_EVENT && source->kind != AST_CRESET) {
    lowering_refuse(l, target, "an assignment to an event");
  } else if (v && v->memory != NO_INDEX && t->kind == TYPE_ARRAY && t->element->width >= v->width) {
    assign_memory(l, target, source, when);
  } else if (t->kind != TYPE_EVENT) {
    write_target(l, target, evaluate_as(l, source, t), when);
  }
}

void assign_expression(lowering *l, ast *target, ast *source) {
  assign_timed(l, target, source, (timing){LAYER_BLOCKING, NO_NODE});
}

void execute_assignment(lowering *l, ast *s) {
  ast *control = ast_child(s, SLOT_timingControlp);
  execution_mode mode = l->run->mode;
  timing when = {LAYER_BLOCKING, NO_NODE};
  if (s->kind == AST_ASSIGNDLY && (mode == MODE_TRIGGERED || mode == MODE_THREAD))
    when.layer = LAYER_NONBLOCKING;
  if (control && when.layer == LAYER_BLOCKING) {
    thread_execute_timed_assignment(l, s);
    return;
  }
  if (control && control->kind != AST_DELAY) {
    lowering_refuse(l, s, "a non-blocking assignment that waits for an event");
    return;
  }
  node_id delay = control ? delay_ticks(l, control) : NO_NODE;
  if (delay && !netlist_is_zero(l->draft, delay))
    when.due = apply(l, OP_ADD, now(l), delay);
  assign_timed(l, ast_child(s, SLOT_lhsp), ast_child(s, SLOT_rhsp), when);
}
