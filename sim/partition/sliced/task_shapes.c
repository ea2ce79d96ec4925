/* Word tasks that differ only in their memories and offsets have one shape, and share its code. A
 * design has few shapes, so its kernel compiles quickly and stays in the instruction cache. */
#include "sim/partition/plan.h"

#include <stdlib.h>

/* Writes a word task down without its nodes' and its memories' numbers. */
typedef struct {
  const plan *plan;
  const netlist *logic;
  FILE *stream;
  uint32_t *numbers; /* of the nodes that the word task has so far, in its own order */
  uint32_t count;
  node_id *operands;
  word_task *task;
} describer;

static void describe_operand(const describer *d, node_id id) {
  const uint32_t *constant = netlist_constant(d->logic, id);
  fprintf(d->stream, " %c%u:%u", constant ? 'k' : 'v', constant ? *constant : d->numbers[id],
          netlist_width(d->logic, id));
}

static void describe_memory(describer *d, uint32_t index) {
  role r = d->plan->step->memory_roles[index];
  memory_place at = d->plan->memories[index];
  fprintf(d->stream, " m%d,%d,%d,%u", r.kind, r.paged, at.shared, d->logic->memories[index].width);
  if (!role_is_buffer(r))
    arrput(d->task->arguments, r.paged ? index : (uint32_t)at.first);
}

static void describe_node(describer *d, node_id id) {
  const node *x = &d->logic->nodes[id];
  fprintf(d->stream, "\n%d,%u,%u", x->op, x->width, x->op == OP_READ ? 0 : x->index);
  node_id base = word_task_offset_base(d->logic, d->task, id);
  if (base) {
    describe_operand(d, base);
    arrput(d->task->arguments, *netlist_constant(d->logic, x->args[x->args[0] == base]));
  } else {
    step_operands(d->logic, id, &d->operands);
    array_each (operand, d->operands)
      describe_operand(d, *operand);
  }
  if (x->op == OP_READ)
    describe_memory(d, x->index);
  d->numbers[id] = d->count++;
}

static void describe_write(describer *d, const memory_write *w) {
  fputs("\nw", d->stream);
  step_write_operands(d->logic, w, &d->operands);
  bool appends = d->plan->step->memory_roles[w->memory].kind == ROLE_RECORDS;
  array_each (operand, d->operands)
    if (!appends || operand != d->operands + 1)
      describe_operand(d, *operand);
  describe_memory(d, w->memory);
}

/* The caller frees it. */
static char *describe(describer *d, word_task *task) {
  char *text = NULL;
  size_t size = 0;
  d->stream = memory_checked(open_memstream(&text, &size));
  d->task = task;
  d->count = 0;
  array_each (field, task->in.fields) {
    d->numbers[field->node] = d->count++;
    describe_operand(d, field->node);
  }
  array_each (id, task->nodes)
    describe_node(d, *id);
  array_each (index, task->writes)
    describe_write(d, &d->logic->writes[*index]);
  fputc('\n', d->stream);
  array_each (field, task->out.fields)
    describe_operand(d, field->node);
  if (fclose(d->stream) != 0)
    memory_exhausted();
  return text;
}

void plan_shape_tasks(plan *p) {
  arena scratch = {0};
  word_task *tasks = p->sliced->tasks;
  describer d = {p, p->step->logic,
                 .numbers = arena_new(&scratch, uint32_t, array_count(p->step->logic->nodes))};
  bool *runs = arena_new(&scratch, bool, array_count(tasks));
  for (uint32_t variant = 0; variant < p->sliced->variant_count; variant++)
    array_each (g, p->sliced->variants[variant].gates)
      if (g->kind == GATE_WORD_TASK)
        runs[g->index] = true;
  struct {
    char *key;
    uint32_t value;
  } *known = NULL;
  sh_new_arena(known);
  for (uint32_t i = 0; i < array_count(tasks); i++) {
    tasks[i].shape = NO_INDEX;
    if (!runs[i])
      continue;
    char *text = describe(&d, &tasks[i]);
    tasks[i].shape = shgeti(known, text) < 0 ? (uint32_t)shlenu(known) : shget(known, text);
    shput(known, text, tasks[i].shape);
    free(text);
  }
  shfree(known);
  arrfree(d.operands);
  arena_free(&scratch);
}
