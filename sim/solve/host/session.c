#include "sim/solve/host/session.h"

#include <stdlib.h>

#include "sim/netlist/known.h"
#include "sim/solve/problem.h"

enum { LARGEST_PROBLEM = 1 << 22 };

#define EACH_ARRAY(DO)                                                                             \
  DO(log)                                                                                          \
  DO(arguments) DO(tiers) DO(kept) DO(refused) DO(size_limbs) DO(solution) DO(solution_limbs)

void session_copy(solver_session *to, const solver_session *from) {
  *to = *from;
#define COPY(array)                                                                                \
  to->array = NULL;                                                                                \
  array_each (item, from->array)                                                                   \
    arrput(to->array, *item);
  EACH_ARRAY(COPY)
}

void session_free(solver_session *s) {
#define FREE(array) arrfree(s->array);
  EACH_ARRAY(FREE)
  *s = (solver_session){0};
}

/* ---- Values ---- */

static int compare_names(const void *a, const void *b) {
  return memcmp(&((const named_value *)a)->name, &((const named_value *)b)->name, sizeof(digest));
}

void session_value(const solver_session *s, const parsed_message *m, node_id unknown_value,
                   const uint32_t *arguments, uint32_t *limbs) {
  named_value wanted = {.name = parsed_name(m, unknown_value, arguments)};
  const named_value *found = s->solution ? bsearch(&wanted, s->solution, arrlenu(s->solution),
                                                   sizeof wanted, compare_names)
                                         : NULL;
  chance c = chance_start(s->seed, ~wanted.name.low64);
  uint32_t width = m->values[unknown_value].width;
  for (uint32_t i = 0; i < limb_count(width); i++) {
    uint64_t limb = !found                         ? chance_word(&c)
                    : i < limb_count(found->width) ? s->solution_limbs[found->first + i]
                                                   : 0;
    limbs[i] = (uint32_t)(limb & low_mask(width - 32 * i));
  }
}

/* ---- Problems ---- */

/* One bit, or NO_NODE if the problem does not have that unknown. */
static node_id has_size(const solver_session *s, constraint_problem *p, const named_value *size) {
  netlist *n = p->terms.logic;
  node_id meaning = hmget(p->meanings, size->name);
  return meaning ? netlist_add_eq(n, netlist_add_resize(n, meaning, size->width, false),
                                  netlist_add_limbs(n, size->width, s->size_limbs + size->first))
                 : NO_NODE;
}

static void add_size_rules(const solver_session *s, constraint_problem *p, struct keep_tier end) {
  netlist *n = p->terms.logic;
  for (uint32_t i = 0; i < end.sizes; i++) {
    node_id holds = has_size(s, p, &s->kept[i]);
    if (holds)
      arrput(p->rules, ((rule){.holds = holds}));
  }
  node_id one = s->refused ? netlist_add_const(n, 1, 1) : NO_NODE, all = one;
  array_each (size, s->refused) {
    node_id same = size->width ? has_size(s, p, size) : NO_NODE;
    if (!size->width && all)
      arrput(p->rules, ((rule){.holds = netlist_add_not(n, all)}));
    all = !size->width ? one : all && same ? netlist_add_and(n, all, same) : NO_NODE;
  }
}

static constraint_problem replay(const solver_session *s, struct keep_tier end) {
  constraint_problem p = problem_create();
  for (uint32_t i = 0; i < end.messages; i++)
    problem_add(&p, s->log[i].message, s->arguments + s->log[i].first);
  problem_finish(&p);
  add_size_rules(s, &p, end);
  return p;
}

static struct keep_tier whole(const solver_session *s) {
  return (struct keep_tier){array_count(s->log), array_count(s->kept), s->size};
}

static void explain(const solver_session *s, constraint_solver *solver, struct keep_tier end,
                    session_reply *reply) {
  constraint_problem p = replay(s, end);
  solver_explain(solver, &p.terms, p.rules, &reply->conflict);
  problem_destroy(&p);
}

static solver_verdict solve(solver_session *s, constraint_solver *solver, struct keep_tier end) {
  constraint_problem p = replay(s, end);
  node_id *outputs = NULL;
  uint32_t first = 0;
  array_clear(s->solution);
  array_clear(s->solution_limbs);
  for (ptrdiff_t i = 0; i < hmlen(p.meanings); i++) {
    uint32_t width = netlist_width(p.terms.logic, p.meanings[i].value);
    arrput(outputs, p.meanings[i].value);
    arrput(s->solution, ((named_value){p.meanings[i].key, width, first}));
    first += limb_count(width);
  }
  chance c = chance_start(s->seed, s->solves++);
  solver_verdict verdict = solver_solve(solver, &p.terms, p.rules, outputs, &c, &s->solution_limbs);
  s->has_solution = verdict == SOLVED;
  if (!s->has_solution)
    array_clear(s->solution);
  else if (s->solution)
    qsort(s->solution, arrlenu(s->solution), sizeof *s->solution, compare_names);
  arrfree(outputs);
  problem_destroy(&p);
  return verdict;
}

/* ---- Sizes ---- */

static void keep(solver_session *s, const parsed_message *m, const uint32_t *arguments) {
  if (!s->is_keeping)
    arrput(s->tiers, whole(s));
  s->is_keeping = true;
  for (uint32_t i = 0; i < m->listed_count && s->size <= LARGEST_PROBLEM; i++) {
    uint32_t width = m->values[m->listed[i]].width;
    arrput(s->kept, ((named_value){parsed_name(m, m->listed[i], arguments), width,
                                   array_count(s->size_limbs)}));
    session_value(s, m, m->listed[i], arguments, arraddnptr(s->size_limbs, limb_count(width)));
    s->size += limb_count(width);
  }
}

static void drop_tiers(solver_session *s) {
  struct keep_tier first = s->tiers[0];
  if (first.messages < array_count(s->log))
    arrsetlen(s->arguments, s->log[first.messages].first);
  arrsetlen(s->log, first.messages);
  s->size = first.size;
  array_clear(s->kept);
  array_clear(s->tiers);
}

/* Goes back one tier at a time, so that outer sizes stay for as long as inner ones can change. */
static solver_verdict try_other_sizes(solver_session *s, constraint_solver *solver,
                                      session_reply *reply) {
  size_t refused_before = arrlenu(s->refused);
  solver_verdict verdict = SOLVED_NONE;
  uint32_t sizes = array_count(s->kept);
  for (size_t tier = arrlenu(s->tiers); verdict == SOLVED_NONE && tier-- > 0;) {
    for (uint32_t i = 0; i < sizes; i++)
      arrput(s->refused, s->kept[i]);
    arrput(s->refused, (named_value){0});
    sizes = s->tiers[tier].sizes;
    verdict = solve(s, solver, s->tiers[tier]);
  }
  if (verdict == SOLVED_NONE) { /* what bounds the sizes, and then what fails with the last ones */
    explain(s, solver, s->tiers[0], reply);
    arrsetlen(s->refused, refused_before);
    explain(s, solver, whole(s), reply);
  }
  drop_tiers(s);
  return verdict;
}

/* ---- Messages ---- */

static const char *failure_of(const solver_session *s, solver_verdict verdict) {
  return verdict == SOLVED_TOO_HARD ? "its constraints are too hard: the search for a solution has "
                                      "reached its limit"
         : verdict == SOLVED_READ   ? "a constraint has a random index into an array of more than "
                                      "1024 elements"
         : s->rounds > SESSION_MOST_ROUNDS
             ? "none of 1000 choices of array sizes lets the elements meet their constraints; "
               "constrain the sizes further"
             : NULL;
}

static session_reply take_solve(solver_session *s, constraint_solver *solver) {
  session_reply reply = {.status = STATUS_SOLVED};
  s->is_keeping = false;
  if (s->size > LARGEST_PROBLEM)
    return (session_reply){.failure = "its constraints have more than four million terms"};
  solver_verdict verdict = solve(s, solver, whole(s));
  if (verdict == SOLVED_NONE && arrlenu(s->tiers)) {
    verdict = try_other_sizes(s, solver, &reply);
    reply.status = STATUS_OTHER_SIZES;
    s->rounds += verdict == SOLVED;
  } else if (verdict == SOLVED_NONE) {
    explain(s, solver, whole(s), &reply);
  }
  reply.failure = failure_of(s, verdict);
  reply.warns = verdict == SOLVED_NONE;
  reply.status = verdict == SOLVED && !reply.failure ? reply.status : STATUS_NO_SOLUTION;
  return reply;
}

static void add_to_log(solver_session *s, const parsed_message *m, const uint32_t *arguments) {
  s->size += m->clause_count;
  for (node_id id = 1; id < m->value_count; id++)
    s->size += limb_count(m->values[id].width);
  if (s->size > LARGEST_PROBLEM)
    return;
  arrput(s->log, ((struct logged_message){m, array_count(s->arguments)}));
  arrsetcap(s->arguments, 1); /* so that it is never NULL */
  for (uint32_t i = 0; i < m->argument_limbs; i++)
    arrput(s->arguments, arguments[i]);
}

session_reply session_take(solver_session *s, constraint_solver *solver, const parsed_message *m,
                           const uint32_t *arguments) {
  if (m->seed) {
    const uint32_t *seed = parsed_limbs(m, m->seed, arguments);
    session_free(s);
    s->seed = (uint64_t)seed[1] << 32 | seed[0];
  }
  if (m->clause_count || m->order == ORDER_SOLVE)
    add_to_log(s, m, arguments);
  if (m->order == ORDER_SOLVE)
    return take_solve(s, solver);
  session_reply reply = {s->has_solution, .warns = m->order == ORDER_EXPLAIN};
  if (m->order == ORDER_KEEP)
    keep(s, m, arguments);
  else if (m->order == ORDER_EXPLAIN && s->size <= LARGEST_PROBLEM)
    explain(s, solver, whole(s), &reply);
  return reply;
}
