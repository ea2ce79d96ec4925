/* Each call of $strobe joins a queue, of which one entry prints in each delta cycle. A monitor
 * prints after those, if it has just been called or a value differs from the last that it printed.
 */
#include "sim/frontend/process/postponed.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/draft/restore.h"
#include "sim/frontend/process/process.h"

enum { QUEUE_BITS = 9, NUMBER_WIDTH = 16 };

typedef enum { STROBE, MONITOR, FILE_MONITOR, MONITOR_ON, MONITOR_OFF } postponed_kind;

typedef struct postponed {
  postponed_kind kind;
  ast *process, *guard; /* the IF whose statements print */
  uint32_t number;      /* from 1 */
  variable *active;     /* of an $fmonitor */
  variable *called;     /* of an $fmonitor: it has been called in this time step */
} postponed;

static ast *find_format(const ast *guard) {
  ast_each (s, guard, LIST_thensp)
    if (s->kind == AST_DISPLAY)
      return ast_child(s, LIST_fmtp);
  return NULL;
}

static bool take_mark(ast *format, const char *mark) {
  bool is_marked = starts_with(format->name, mark);
  format->name += is_marked ? strlen(mark) : 0;
  return is_marked;
}

void postponed_declare(lowering *l, ast *process) {
  ast *guard = ast_child(process, LIST_stmtsp);
  variable *flag = variable_under(l, ast_child(guard, LIST_condp));
  ast *format = find_format(guard);
  if (!flag || !format || arrlen(l->postponed) + 1 >= 1 << NUMBER_WIDTH) {
    lowering_refuse_node(l, process);
    return;
  }
  postponed *p = flag->postponed = arena_new(&l->arena, postponed, 1);
  arrput(l->postponed, p);
  *p = (postponed){STROBE, process, guard, array_count(l->postponed), NULL, NULL};
  if (take_mark(format, MARK_MONITOR_ON))
    p->kind = MONITOR_ON;
  else if (take_mark(format, MARK_MONITOR_OFF))
    p->kind = MONITOR_OFF;
  else if (take_mark(format, MARK_MONITOR))
    p->kind = format->next && format->next->list == LIST_filep ? FILE_MONITOR : MONITOR;
  if (p->kind == FILE_MONITOR) {
    p->active = variable_create(l, "$monitor.active", 1, process);
    p->called = variable_create(l, "$monitor.called", 1, process);
  }
}

static void add_strobe(lowering *l, const ast *s, const postponed *p) {
  bool is_first = !variable_has_global(l, GLOBAL_STROBE_TAIL);
  variable *tail = variable_global(l, GLOBAL_STROBE_TAIL);
  if (is_first)
    l->strobe_queue = variable_add_memory(l, tail, ".queue", NUMBER_WIDTH, 1 << QUEUE_BITS);
  node_id position = read_variable(l, tail);
  node_id waiting = apply(l, OP_SUB, position, variable_global(l, GLOBAL_STROBE_HEAD)->placeholder);
  fail_if(l, apply_number(l, OP_EQ, waiting, 1 << QUEUE_BITS), s,
          "more than 512 calls of $strobe in one time step");
  put_word(l, l->strobe_queue, resize(l, position, QUEUE_BITS), number(l, NUMBER_WIDTH, p->number));
  write_variable(l, tail, apply_number(l, OP_ADD, position, 1));
}

void postponed_call(lowering *l, const ast *s) {
  const variable *flag = variable_under(l, ast_child(s, LIST_lhsp));
  const postponed *p = flag ? flag->postponed : NULL;
  ast *printed = p ? ast_child(find_format(p->guard), LIST_scopeNamep) : NULL;
  if (printed && ast_child(s, LIST_scopeNamep))
    printed->attributes = ast_child(s, LIST_scopeNamep)->attributes;
  if (!p) {
    lowering_refuse(l, s, "$strobe or $monitor here");
  } else if (p->kind == STROBE) {
    add_strobe(l, s, p);
  } else if (p->kind == FILE_MONITOR) {
    write_variable(l, p->active, l->one);
    write_variable(l, p->called, l->one);
  } else {
    if (p->kind == MONITOR)
      write_variable(l, variable_global(l, GLOBAL_MONITOR), number(l, NUMBER_WIDTH, p->number));
    else
      write_variable(l, variable_global(l, GLOBAL_MONITOR_OFF),
                     number(l, 1, p->kind == MONITOR_OFF));
    write_variable(l, variable_global(l, GLOBAL_MONITOR_CALLED), l->one);
  }
}

static void print_when(lowering *l, const postponed *p, node_id prints) {
  execution run;
  execution_begin(l, &run, MODE_TRIGGERED);
  run.process = p->process;
  execute_all(l, p->guard, LIST_thensp);
  if (run.retry)
    lowering_refuse(l, p->process, "a loop without a static bound, in $strobe or $monitor");
  process_commit(l, prints);
  execution_end(l);
}

static bool is_time(const ast *a) {
  while (a && (a->kind == AST_SFORMATARG || a->kind == AST_SEL || a->kind == AST_EXTEND))
    a = a->child;
  return a && (a->kind == AST_TIME || a->kind == AST_TIMED);
}

/* `watches` says when it may print, and `called` when it must. */
static void lower_monitor(lowering *l, const postponed *p, node_id watches, node_id called) {
  node_id changed = called;
  ast_each (argument, find_format(p->guard), LIST_exprsp) {
    node_id value = is_time(argument) || ast_draws(argument) ? l->zero : settled_value(l, argument);
    if (is_constant(l, value))
      continue;
    variable *last = variable_create(l, "$monitor.last", bits(l, value), argument);
    variable_drive(l, last, DRIVER_NONBLOCKING, watches, value);
    changed = either(l, changed, differs(l, value, last->placeholder));
  }
  print_when(l, p, both(l, watches, changed));
}

void postponed_lower_all(lowering *l) {
  node_id quiet = invert(l, l->busy);
  if (variable_has_global(l, GLOBAL_STROBE_TAIL)) {
    variable *head = variable_global(l, GLOBAL_STROBE_HEAD);
    node_id waits =
        differs(l, head->placeholder, variable_global(l, GLOBAL_STROBE_TAIL)->placeholder);
    node_id pops = both(l, quiet, waits);
    node_id next =
        netlist_add_read(l->draft, l->strobe_queue, resize(l, head->placeholder, QUEUE_BITS));
    variable_drive(l, head, DRIVER_NONBLOCKING, pops,
                   apply_number(l, OP_ADD, head->placeholder, 1));
    array_each (p, l->postponed)
      if ((*p)->kind == STROBE)
        print_when(l, *p, both(l, pops, apply_number(l, OP_EQ, next, (*p)->number)));
    quiet = both(l, quiet, invert(l, waits));
  }
  array_each (item, l->postponed) {
    const postponed *p = *item;
    if (p->kind == FILE_MONITOR) {
      lower_monitor(l, p, both(l, quiet, p->active->placeholder), p->called->placeholder);
      variable_drive(l, p->called, DRIVER_NONBLOCKING, quiet, l->zero);
    } else if (p->kind == MONITOR) {
      node_id chosen =
          apply_number(l, OP_EQ, variable_global(l, GLOBAL_MONITOR)->placeholder, p->number);
      node_id on = invert(l, variable_global(l, GLOBAL_MONITOR_OFF)->placeholder);
      lower_monitor(l, p, both(l, quiet, both(l, chosen, on)),
                    variable_global(l, GLOBAL_MONITOR_CALLED)->placeholder);
    }
  }
  if (variable_has_global(l, GLOBAL_MONITOR_CALLED))
    variable_drive(l, variable_global(l, GLOBAL_MONITOR_CALLED), DRIVER_NONBLOCKING, quiet,
                   l->zero);
}
