/* A mailbox serves the threads that wait for it in the order in which they came. Each takes a
 * number as it starts to wait. A message *calls* them all, and they resume one by one, the lowest
 * number first; those that find it gone wait again, and keep their numbers. Verilator wakes them
 * all too, so its model can follow our turns. A thread that is disabled holds nobody up. */
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/machine.h"

enum { NUMBER_WIDTH = 64 };

typedef struct waiting_line {
  uint32_t key; /* see objects_waiting_line */
  const thread *first;
  bool is_shared; /* by several threads */
  variable *issued, *served;
  node_id lowest; /* among the threads that are lowered so far */
} waiting_line;

static waiting_line *find_line(lowering *l, uint32_t key) {
  array_each (line, l->waiting_lines)
    if (line->key == key)
      return line;
  return NULL;
}

static void survey(lowering *l, const thread *t, const ast *a) {
  uint32_t key = objects_waiting_line(l, a);
  waiting_line *line = key ? find_line(l, key) : NULL;
  if (line)
    line->is_shared |= line->first != t;
  else if (key)
    arrput(l->waiting_lines, ((waiting_line){key, .first = t}));
  ast_each_child (child, a)
    if (child->list != LIST_forksp)
      survey(l, t, child);
}

void waiting_lines_find(lowering *l, thread **threads) {
  array_each (t, l->objects ? threads : NULL) {
    ast_each (s, (*t)->fork ? (*t)->first : (*t)->process, LIST_stmtsp)
      survey(l, *t, s);
    waiting_lines_find(l, (*t)->children);
  }
}

node_id waiting_line_join(lowering *l, const ast *s, node_id at_once, node_id ready) {
  waiting_line *line = find_line(l, objects_waiting_line(l, s));
  thread *t = l->run->thread;
  if (!line || !line->is_shared)
    return ready;
  if (!line->issued) {
    line->issued = variable_create(l, "$issued", NUMBER_WIDTH, s);
    line->served = variable_create(l, "$served", NUMBER_WIDTH, s);
    line->lowest = ones(l, NUMBER_WIDTH);
  }
  if (!t->number) {
    t->number = variable_create(l, "$number", NUMBER_WIDTH, s);
    t->called = variable_create(l, "$called", 1, s);
  }
  branch waits = branch_begin(l, invert(l, at_once));
  if (is_reached(l)) {
    write_variable(l, t->number, read_variable(l, line->issued));
    write_variable(l, line->issued, apply_number(l, OP_ADD, read_variable(l, line->issued), 1));
  }
  branch_end(l, &waits);
  node_id own = t->number->placeholder;
  ready = either(l, ready, t->called->placeholder);
  if (l->run->resuming)
    arrput(
        t->claims,
        ((claim){line, both(l, ready, apply_number(l, OP_EQ, t->point->placeholder, s->point))}));
  return both(l, ready, apply(l, OP_EQ, own, line->served->placeholder));
}

void waiting_line_commit(lowering *l, const thread *t) {
  node_id is_called = l->zero;
  array_each (c, t->claims) {
    is_called = either(l, is_called, c->is_ready);
    node_id own = t->number->placeholder, lowest = c->line->lowest;
    c->line->lowest = choose(l, both(l, c->is_ready, apply(l, OP_LTU, own, lowest)), own, lowest);
  }
  if (t->called)
    variable_drive(l, t->called, DRIVER_ACTIVE, is_called, invert(l, t->resumes));
}

void waiting_lines_serve(lowering *l) {
  array_each (line, l->waiting_lines)
    if (line->served)
      variable_drive(l, line->served, DRIVER_LOGIC, l->one, line->lowest);
  arrfree(l->waiting_lines);
}
