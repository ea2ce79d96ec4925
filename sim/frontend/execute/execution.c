/* Flows through a process, and how they part and meet. */
#include "sim/frontend/execute/execution.h"

#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/execute/index.h"
#include "sim/frontend/process/delay_line.h"
#include "sim/frontend/process/write_log.h"

void execution_begin(lowering *l, execution *run, execution_mode mode) {
  *run = (execution){
      .outer = l->run, .mode = mode, .serial = ++l->executions, .flow.condition = l->one};
  l->run = run;
}

void execution_end(lowering *l) {
  execution *run = l->run;
  arrfree(run->writes);
  arrfree(run->effects);
  arrfree(run->hits);
  arrfree(run->pools);
  arrfree(run->windows);
  hmfree(run->checked);
  l->run = run->outer;
  if (!l->run)
    arena_free(&l->scratch);
}

flow flow_take(lowering *l) {
  flow p = l->run->flow;
  l->run->flow = (flow){.condition = l->zero};
  return p;
}

flow flow_merge(lowering *l, const flow *flows, uint32_t count) {
  store_arm *arms = arena_new(&l->scratch, store_arm, count + 1);
  uint32_t live = 0, first_write = UINT32_MAX;
  node_id condition = l->zero;
  for (uint32_t i = 0; i < count; i++)
    if (flows[i].condition != l->zero) {
      arms[live++] = (store_arm){flows[i].condition, flows[i].store};
      condition = either(l, condition, flows[i].condition);
      first_write = min_u32(first_write, flows[i].first_write);
    }
  return (flow){condition, live ? store_merge(l, arms, live, true) : NULL, live ? first_write : 0};
}

void flow_add(lowering *l, flow other) {
  l->run->flow = flow_merge(l, (flow[]){other, l->run->flow}, 2);
}

branch branch_begin(lowering *l, node_id condition) {
  execution *run = l->run;
  branch b = {.before = run->flow, .condition = condition, .escapes = run->escapes};
  run->flow.condition = both(l, b.before.condition, condition);
  return b;
}

void branch_else(lowering *l, branch *b) {
  b->in_else = true;
  b->first = l->run->flow;
  l->run->flow = flow_if(l, b->before, invert(l, b->condition));
}

void branch_end(lowering *l, branch *b) {
  execution *run = l->run;
  if (!b->in_else)
    branch_else(l, b);
  flow second = run->flow;
  if (b->entered || b->first.condition == l->zero || second.condition == l->zero) {
    flow_add(l, b->first);
    return;
  }
  store_arm arms[] = {{b->condition, b->first.store}, {NO_NODE, second.store}};
  run->flow.store = store_merge(l, arms, 2, false);
  run->flow.first_write = min_u32(b->first.first_write, second.first_write);
  run->flow.condition = run->escapes == b->escapes
                            ? b->before.condition
                            : either(l, b->first.condition, second.condition);
}

void target_open(lowering *l, exit_target *target, const ast *block) {
  *target = (exit_target){l->run->targets, block, NULL, l->run->flow.condition, l->run->escapes};
  l->run->targets = target;
}

void target_arrive(lowering *l, exit_target *target, flow p) {
  if (p.condition == l->zero)
    return;
  arrput(target->arrivals, p);
  l->run->escapes++;
}

void target_close(lowering *l, exit_target *target) {
  execution *run = l->run;
  run->escapes -= array_count(target->arrivals);
  arrput(target->arrivals, run->flow);
  run->flow = flow_merge(l, target->arrivals, array_count(target->arrivals));
  /* If nothing has left for an outer block, what enters is what comes out, which is simpler logic.
   */
  if (run->escapes == target->escapes && !ast_has(target->block, FLAG_WAITS))
    run->flow.condition = target->entry;
  run->targets = target->outer;
  arrfree(target->arrivals);
}

exit_target *target_find(lowering *l, exit_target *innermost, const ast *s) {
  const ast *named = tree_follow(l->tree, s, FIELD_blockp);
  ast_kind kind = s->kind == AST_LOOPTEST ? AST_LOOP : AST_CFUNC;
  exit_target *target = ast_child(s, LIST_lhsp) ? NULL : innermost;
  while (target && (s->kind == AST_JUMPGO ? target->block != named : target->block->kind != kind))
    target = target->outer;
  if (!target)
    lowering_refuse(l, s, "a jump out of this block");
  return target;
}

node_id read_variable(lowering *l, variable *v) {
  return store_read(l, l->run->flow.store, v, LAYER_BLOCKING, 0, v->width);
}

void write_variable(lowering *l, variable *v, node_id value) {
  flow *p = &l->run->flow;
  p->store = store_write(l, p->store, v, LAYER_BLOCKING, 0, resize(l, value, v->width), l->one);
}

node_id read_word(lowering *l, uint32_t memory_index, node_id address) {
  const variable *owner = l->memory_owners[memory_index];
  node_id word = owner->delay_line && owner->memory == memory_index
                     ? delay_line_read(l, owner, address)
                     : netlist_add_read(l->draft, memory_index, address);
  array_each (earlier, l->earlier_writes)
    if (earlier->memory == memory_index && sees_earlier(l, owner))
      word = netlist_add_bypass(l->draft, earlier, address, word);
  for (uint32_t i = l->run->flow.first_write; i < array_count(l->run->writes); i++) {
    const pending_write *pending = &l->run->writes[i];
    if (pending->layer == LAYER_BLOCKING && pending->write.memory == memory_index)
      word = netlist_add_bypass(l->draft, &pending->write, address, word);
  }
  return word;
}

void write_word(lowering *l, layer which, memory_write write) {
  const variable *owner = l->memory_owners[write.memory];
  if (which == LAYER_NONBLOCKING && l->run->mode == MODE_THREAD && owner->write_log) {
    write_log_add(l, owner, write);
    return;
  }
  write.enable = both(l, l->run->flow.condition, write.enable);
  if (write.enable != l->zero && !netlist_is_zero(l->draft, write.mask))
    arrput(l->run->writes, ((pending_write){which, write}));
}

void put_word(lowering *l, uint32_t memory_index, node_id address, node_id data) {
  put_word_if(l, l->one, memory_index, address, data);
}

void put_word_if(lowering *l, node_id condition, uint32_t memory_index, node_id address,
                 node_id data) {
  write_word(l, LAYER_BLOCKING,
             (memory_write){.memory = memory_index,
                            .enable = condition,
                            .address = address,
                            .data = data,
                            .mask = ones(l, bits(l, data))});
}

node_id settled_value(lowering *l, ast *a) {
  execution run;
  execution_begin(l, &run, MODE_COMBINATIONAL);
  l->settled++;
  node_id value = evaluate(l, a);
  l->settled--;
  if (run.retry || arrlen(run.effects))
    lowering_refuse(l, a, "a function that prints or loops without bound, in this expression");
  for (const stored *x = store_list(l, run.flow.store); x; x = x->next)
    if (x->variable->origin == ORIGIN_DRAW)
      lowering_refuse(l, a, "a random number in an expression that is waited on");
  cover_commit(l, REGION_SETTLE, l->one);
  execution_end(l);
  return value;
}
