/* A mailbox serves the threads that wait for it in the order in which they came. Each takes a
 * number as it starts to wait. A message *calls* them all, and they resume one by one, the lowest
 * number first; those that find it gone wait again, and keep their numbers. Verilator wakes them
 * all too, so its model can follow our turns. A thread that is disabled holds nobody up.
 *
 * A semaphore keeps its own order, by tickets. That of a disabled thread is never handed back, so
 * a thread also goes on once no other waits for the same semaphore with a lower number. */
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/fork.h"

enum { NUMBER_WIDTH = 64 };

/* A thread that stands at a wait of a semaphore. */
typedef struct {
  thread *thread;
  node_id stands;
} holder;

typedef struct waiting_line {
  uint32_t key; /* see objects_waiting_line */
  const thread *first;
  bool is_shared; /* by several threads */
  bool has_branch;
  holder *holders; /* stb_ds */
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
  if (key && !line) {
    arrput(l->waiting_lines, ((waiting_line){key, .first = t}));
    line = &arrlast(l->waiting_lines);
  }
  if (line) {
    line->is_shared |= line->first != t;
    line->has_branch |= t->fork != NULL;
  }
  l->stops_threads |= fork_is_kill(a);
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

static void take_number(lowering *l, waiting_line *line, const ast *s, node_id takes) {
  thread *t = l->run->thread;
  if (!line->issued) {
    line->issued = variable_create(l, "$issued", NUMBER_WIDTH, s);
    line->served = variable_create(l, "$served", NUMBER_WIDTH, s);
    line->lowest = ones(l, NUMBER_WIDTH);
  }
  if (!t->number) {
    t->number = variable_create(l, "$number", NUMBER_WIDTH, s);
    t->called = variable_create(l, "$called", 1, s);
  }
  branch waits = branch_begin(l, takes);
  if (is_reached(l)) {
    write_variable(l, t->number, read_variable(l, line->issued));
    write_variable(l, line->issued, apply_number(l, OP_ADD, read_variable(l, line->issued), 1));
  }
  branch_end(l, &waits);
}

static node_id stands_at(lowering *l, const ast *s) {
  return apply_number(l, OP_EQ, l->run->thread->point->placeholder, s->point);
}

/* The wait for a ticket comes first, and is the one that does not test its condition again. */
static node_id join_semaphore(lowering *l, waiting_line *line, const ast *s, node_id ready) {
  thread *t = l->run->thread;
  if (!line->has_branch || !l->stops_threads)
    return ready;
  if (l->run->resuming)
    arrput(t->claims, ((claim){line, stands_at(l, s), .is_ticket = true}));
  if (ast_has(s, FLAG_REPEATS))
    return ready;
  take_number(l, line, s, l->one);
  if (!t->semaphore) {
    t->semaphore = variable_create(l, "$semaphore", HANDLE_WIDTH, s);
    t->is_first = variable_create(l, "$first", 1, s);
  }
  if (is_reached(l))
    write_variable(l, t->semaphore, evaluate(l, ast_child(s, LIST_exprp)));
  return either(l, ready, t->is_first->placeholder);
}

node_id waiting_line_join(lowering *l, const ast *s, node_id at_once, node_id ready) {
  waiting_line *line = find_line(l, objects_waiting_line(l, s));
  thread *t = l->run->thread;
  if (line && ast_child(s, LIST_exprp))
    return join_semaphore(l, line, s, ready);
  if (!line || !line->is_shared)
    return ready;
  take_number(l, line, s, invert(l, at_once));
  node_id own = t->number->placeholder;
  ready = either(l, ready, t->called->placeholder);
  if (l->run->resuming)
    arrput(t->claims, ((claim){line, .is_ready = both(l, ready, stands_at(l, s))}));
  return both(l, ready, apply(l, OP_EQ, own, line->served->placeholder));
}

static void add_holder(lowering *l, waiting_line *line, thread *t, node_id stands) {
  if (line->holders && arrlast(line->holders).thread == t)
    stands = either(l, stands, arrpop(line->holders).stands);
  arrput(line->holders, ((holder){t, stands}));
}

void waiting_line_commit(lowering *l, thread *t) {
  node_id is_called = l->zero;
  array_each (c, t->claims) {
    if (c->is_ticket) {
      add_holder(l, c->line, t, c->is_ready);
      continue;
    }
    is_called = either(l, is_called, c->is_ready);
    node_id own = t->number->placeholder, lowest = c->line->lowest;
    c->line->lowest = choose(l, both(l, c->is_ready, apply(l, OP_LTU, own, lowest)), own, lowest);
  }
  if (t->called)
    variable_drive(l, t->called, DRIVER_ACTIVE, is_called, invert(l, t->resumes));
}

static node_id is_first(lowering *l, const waiting_line *line, const holder *own) {
  const thread *t = own->thread;
  node_id found = own->stands;
  array_each (h, line->holders) {
    const thread *other = h->thread;
    if (other == t)
      continue;
    node_id is_ahead =
        both(l, apply(l, OP_LTU, other->number->placeholder, t->number->placeholder),
             apply(l, OP_EQ, other->semaphore->placeholder, t->semaphore->placeholder));
    found = both(l, found, invert(l, both(l, h->stands, is_ahead)));
  }
  return found;
}

void waiting_lines_serve(lowering *l) {
  array_each (line, l->waiting_lines) {
    if (line->served)
      variable_drive(l, line->served, DRIVER_LOGIC, l->one, line->lowest);
    array_each (h, line->holders)
      h->thread->leads = either(l, h->thread->leads ?: l->zero, is_first(l, line, h));
  }
  array_each (line, l->waiting_lines) {
    array_each (h, line->holders)
      if (!h->thread->is_first->drivers)
        variable_drive(l, h->thread->is_first, DRIVER_LOGIC, l->one, h->thread->leads);
    arrfree(line->holders);
  }
  arrfree(l->waiting_lines);
}
