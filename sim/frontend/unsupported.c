/* The constructs that the lowering refuses for now. */
#include "sim/frontend/assign.h"
#include "sim/frontend/container.h"
#include "sim/frontend/real.h"
#include "sim/frontend/source.h"
#include "sim/frontend/text.h"
#include "sim/frontend/thread.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
bool thread_needed(const ast *a) {
  return ast_contains(a, AST_EVENTCONTROL) || ast_contains(a, AST_DELAY) ||
         ast_contains(a, AST_WAIT) || ast_contains(a, AST_FORK);
}
void thread_add(lowering *l, ast *process, ast *first) {
  lowering_refuse(l, process, "a process that waits");
}
void thread_lower_all(lowering *l) {}
void thread_execute(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
void thread_execute_timed_assignment(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
void thread_resume_at_head(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
void thread_suspend_at_head(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
node_id delay_ticks(lowering *l, ast *a) {
  lowering_refuse_node(l, a);
  return number(l, 64, 0);
}
node_id evaluate_time(lowering *l, ast *a) {
  return a->kind == AST_TIME && l->draft->time_unit == l->draft->time_precision
             ? now(l)
             : refused_value(l, a);
}
node_id evaluate_sampled(lowering *l, ast *a) {
  return evaluate_child(l, a, SLOT_exprp);
}
void lower_delayed_wire(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
node_id evaluate_real(lowering *l, ast *a) {
  return refused_value(l, a);
}
node_id real_constant(lowering *l, double value) {
  union {
    double d;
    uint64_t u;
  } x = {value};
  return number(l, 64, x.u);
}
node_id real_less(lowering *l, node_id a, node_id b) {
  lowering_refuse(l, NULL, "a real");
  return l->zero;
}
void container_survey(lowering *l, const ast *a) {}
void container_allocate(lowering *l, variable *v) {
  lowering_refuse(l, v->declaration, "a queue or an associative array");
}
bool container_is_element(const ast *a) {
  return false;
}
place container_element(lowering *l, ast *a) {
  return (place){0};
}
node_id container_call(lowering *l, ast *a) {
  return refused_value(l, a);
}
void container_assign(lowering *l, ast *target, ast *source, layer which) {
  lowering_refuse_node(l, target);
}
uint32_t container_file_memory(lowering *l, variable *v, const ast *at) {
  return NO_INDEX;
}
node_id evaluate_random(lowering *l, ast *a) {
  return refused_value(l, a);
}
void force_collect(lowering *l, ast *a) {}
node_id force_overlay(lowering *l, variable *v, uint32_t lsb, node_id value) {
  return value;
}
void execute_force(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
void execute_release(lowering *l, ast *s) {
  lowering_refuse_node(l, s);
}
void posting_add(lowering *l, const ast *site, const place *p, node_id value, node_id due) {
  lowering_refuse_node(l, site);
}
void posting_lower_all(lowering *l) {}
node_id evaluate_text(lowering *l, ast *a) {
  return a->kind == AST_CVTPACKSTRING && ast_child(a, SLOT_lhsp)->kind == AST_CONST
             ? evaluate_child(l, a, SLOT_lhsp)
             : refused_value(l, a);
}
node_id text_constant(lowering *l, const char *text, size_t length) {
  uint32_t *limbs = arena_new(&l->scratch, uint32_t, length / 4 + 1);
  for (size_t i = 0; i < length; i++)
    limbs[i / 4] |= (uint32_t)(uint8_t)text[length - 1 - i] << i % 4 * 8;
  return netlist_add_limbs(l->draft, 8 * max_u32((uint32_t)length, 1), limbs);
}
const char *text_as_constant(lowering *l, node_id value) {
  return NULL;
}
node_id text_fit(lowering *l, node_id value, const ast *at) {
  return value;
}
node_id text_put(lowering *l, node_id text, node_id index, node_id character) {
  lowering_refuse(l, NULL, "a string");
  return text;
}
