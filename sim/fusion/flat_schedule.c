/* A list scheduler. It stays with one guard while that has operations ready, and takes the operator
 * that has the most. */
#include "sim/fusion/flat_schedule.h"

#include <assert.h>

enum { OPERATORS = FLAT_WRITE, MOST_NEEDS = 4 };

static const struct {
  uint8_t arguments, slots;
} shapes[] = {
#define X(name, arguments, slots, value) {arguments, slots},
    FLAT_OPERATORS(X)
#undef X
};

typedef struct {
  flat_value *ready[OPERATORS]; /* stb_ds arrays */
  bool is_queued;
} guard_work;

typedef struct {
  flat_graph *graph;
  flat_program *program;
  uint32_t **spare;
  uint32_t *uses;        /* of each value, that are still to come */
  uint8_t *waits;        /* for so many of its needs */
  uint32_t *first_users; /* where each value's begin in `users`; the next value's end them */
  flat_value *users;
  guard_work *work;
  uint32_t *queue; /* of guards with operations ready, in an stb_ds array */
} scheduler;

/* What must be computed before the value is. */
static uint32_t list_needs(const flat_graph *g, flat_value v, flat_value needs[MOST_NEEDS]) {
  const flat_operation *x = &g->operations[v];
  uint32_t count = 0;
  for (uint32_t i = 0; i < shapes[x->op].slots; i++)
    if (g->operations[x->args[i]].op != FLAT_END)
      needs[count++] = x->args[i];
  if (g->operations[g->guards[x->guard]].op != FLAT_END)
    needs[count++] = g->guards[x->guard];
  return count;
}

/* Returns the operations that the results depend on, in an stb_ds array. */
static flat_value *count_uses(scheduler *s) {
  flat_value *used = NULL;
  array_each (v, s->graph->results)
    if (s->graph->operations[*v].op != FLAT_END && s->uses[*v]++ == 0)
      arrput(used, *v);
  for (size_t i = 0; i < arrlenu(used); i++) {
    flat_value needs[MOST_NEEDS];
    uint32_t count = list_needs(s->graph, used[i], needs);
    s->waits[used[i]] = (uint8_t)count;
    for (uint32_t k = 0; k < count; k++) {
      s->first_users[needs[k]]++;
      if (s->uses[needs[k]]++ == 0)
        arrput(used, needs[k]);
    }
  }
  return used;
}

static void make_ready(scheduler *s, flat_value v) {
  const flat_operation *x = &s->graph->operations[v];
  guard_work *work = &s->work[x->guard];
  arrput(work->ready[x->op], v);
  if (!work->is_queued)
    arrput(s->queue, x->guard);
  work->is_queued = true;
}

static void link_users(scheduler *s, arena *a) {
  uint32_t count = array_count(s->graph->operations);
  for (flat_value v = 1; v <= count; v++)
    s->first_users[v] += s->first_users[v - 1];
  s->users = arena_new(a, flat_value, s->first_users[count]);
  for (flat_value v = 1; v < count; v++) {
    flat_value needs[MOST_NEEDS];
    for (uint32_t k = s->uses[v] ? list_needs(s->graph, v, needs) : 0; k-- > 0;)
      s->users[--s->first_users[needs[k]]] = v;
    if (s->uses[v] && !s->waits[v])
      make_ready(s, v);
  }
}

static void release(scheduler *s, flat_value v) {
  if (s->graph->operations[v].op != FLAT_END && --s->uses[v] == 0)
    arrput(*s->spare, s->graph->operations[v].slot);
}

static void emit(scheduler *s, flat_value v) {
  flat_operation *all = s->graph->operations, *x = &all[v];
  flat_value needs[MOST_NEEDS];
  for (uint32_t k = list_needs(s->graph, v, needs); k-- > 0;)
    release(s, needs[k]);
  if (!array_count(*s->spare)) {
    arrput(*s->spare, array_count(s->program->slots));
    arrput(s->program->slots, 0);
  }
  x->slot = arrpop(*s->spare);
  arrput(s->program->code, x->slot);
  for (uint32_t i = 0; i < shapes[x->op].arguments; i++)
    arrput(s->program->code, i < shapes[x->op].slots ? all[x->args[i]].slot : x->args[i]);
  for (uint32_t i = s->first_users[v]; i < s->first_users[v + 1]; i++)
    if (--s->waits[s->users[i]] == 0)
      make_ready(s, s->users[i]);
}

/* Returns how many operations it has: 0 if none was ready. */
static uint32_t emit_run(scheduler *s, guard_work *work) {
  flat_op op = 0;
  for (uint32_t other = 1; other < OPERATORS; other++)
    op = arrlenu(work->ready[other]) > arrlenu(work->ready[op]) ? other : op;
  if (!arrlenu(work->ready[op]))
    return 0;
  size_t head = arraddnindex(s->program->code, 2);
  uint32_t count = 0;
  for (; count < array_count(work->ready[op]); count++)
    emit(s, work->ready[op][count]);
  array_clear(work->ready[op]);
  s->program->code[head] = op;
  return s->program->code[head + 1] = count;
}

size_t flat_begin_skip(flat_program *program, uint32_t slot) {
  arrput(program->code, FLAT_SKIP);
  arrput(program->code, 0);
  arrput(program->code, slot);
  return arrlenu(program->code);
}

void flat_end_skip(flat_program *program, size_t begun) {
  program->code[begun - 2] = (uint32_t)(arrlenu(program->code) - begun);
}

static uint32_t emit_guard(scheduler *s, uint32_t guard) {
  const flat_graph *g = s->graph;
  size_t begun = guard ? flat_begin_skip(s->program, g->operations[g->guards[guard]].slot) : 0;
  uint32_t count = 0;
  for (uint32_t more; (more = emit_run(s, &s->work[guard]));)
    count += more;
  s->work[guard].is_queued = false;
  if (guard)
    flat_end_skip(s->program, begun);
  return count;
}

uint32_t flat_schedule(flat_graph *g, flat_program *program, uint32_t **spare) {
  arena a = {0};
  size_t values = arrlenu(g->operations);
  scheduler s = {g,
                 program,
                 spare,
                 arena_new(&a, uint32_t, values),
                 arena_new(&a, uint8_t, values),
                 arena_new(&a, uint32_t, values + 1),
                 .work = arena_new(&a, guard_work, arrlenu(g->guards))};
  flat_value *used = count_uses(&s);
  link_users(&s, &a);
  uint32_t count = 0;
  for (size_t i = 0; i < arrlenu(s.queue); i++)
    count += emit_guard(&s, s.queue[i]);
  assert(count == array_count(used));
  array_each (v, g->results)
    release(&s, *v);
  for (size_t i = 0; i < arrlenu(g->guards); i++)
    for (uint32_t op = 0; op < OPERATORS; op++)
      arrfree(s.work[i].ready[op]);
  arrfree(used);
  arrfree(s.queue);
  arena_free(&a);
  return count;
}
