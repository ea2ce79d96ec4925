#include "sim/fusion/job_shapes.h"

#include <stdlib.h>

/* Writes a job down without its nodes' and its memories' numbers. */
typedef struct {
  const plan *plan;
  const netlist *logic;
  FILE *stream;
  uint32_t *numbers; /* of the nodes that the job has so far, in its own order */
  uint32_t count;
  node_id *operands;
  shaped_job shape;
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
    arrput(d->shape.arguments, r.paged ? index : (uint32_t)at.first);
}

static void describe_node(describer *d, node_id id) {
  const node *x = &d->logic->nodes[id];
  fprintf(d->stream, "\n%d,%u,%u", x->op, x->width, x->op == OP_READ ? 0 : x->index);
  array_clear(d->operands);
  step_operands(d->logic, id, &d->operands);
  array_each (operand, d->operands)
    describe_operand(d, *operand);
  if (x->op == OP_READ)
    describe_memory(d, x->index);
  d->numbers[id] = d->count++;
}

static void describe_write(describer *d, const memory_write *w) {
  fputs("\nw", d->stream);
  array_clear(d->operands);
  step_write_operands(d->logic, w, &d->operands);
  bool appends = d->plan->step->memory_roles[w->memory].kind == ROLE_RECORDS;
  array_each (operand, d->operands)
    if (!appends || operand != d->operands + 1)
      describe_operand(d, *operand);
  describe_memory(d, w->memory);
}

/* The caller frees it. */
static char *describe(describer *d, const word_job *j) {
  char *text = NULL;
  size_t size = 0;
  if (!(d->stream = open_memstream(&text, &size)))
    memory_exhausted();
  d->count = 0;
  array_each (field, j->in.fields) {
    d->numbers[field->node] = d->count++;
    describe_operand(d, field->node);
  }
  array_each (id, j->nodes)
    describe_node(d, *id);
  array_each (index, j->writes)
    describe_write(d, &d->logic->writes[*index]);
  fputc('\n', d->stream);
  array_each (field, j->out.fields)
    describe_operand(d, field->node);
  if (fclose(d->stream) != 0)
    memory_exhausted();
  return text;
}

shaped_job *job_shapes_find(const plan *p) {
  arena scratch = {0};
  const word_job *jobs = p->sliced->jobs;
  describer d = {p, p->step->logic,
                 .numbers = arena_new(&scratch, uint32_t, array_count(p->step->logic->nodes))};
  bool *runs = arena_new(&scratch, bool, array_count(jobs));
  for (uint32_t path = 0; path < p->sliced->path_count; path++)
    array_each (g, p->sliced->paths[path].gates)
      if (g->kind == GATE_JOB)
        runs[g->index] = true;
  struct {
    char *key;
    uint32_t value;
  } *known = NULL;
  sh_new_arena(known);
  shaped_job *shapes = NULL;
  for (uint32_t i = 0; i < array_count(jobs); i++) {
    d.shape = (shaped_job){.number = NO_INDEX};
    if (runs[i]) {
      char *text = describe(&d, &jobs[i]);
      d.shape.number = shgeti(known, text) < 0 ? (uint32_t)shlenu(known) : shget(known, text);
      shput(known, text, d.shape.number);
      free(text);
    }
    arrput(shapes, d.shape);
  }
  shfree(known);
  arrfree(d.operands);
  arena_free(&scratch);
  return shapes;
}

void job_shapes_destroy(shaped_job *shapes) {
  array_each (shape, shapes)
    arrfree(shape->arguments);
  arrfree(shapes);
}
