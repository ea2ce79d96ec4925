/* Loops. One is unrolled if it provably ends soon enough, whatever the data. Any other gets
 * FLAG_ITERATES, and its process is lowered again as a thread that makes one round in each delta
 * cycle. */
#include "sim/frontend/draft/prove.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/thread.h"

enum {
  MOST_UNKNOWN_TESTS = 300,  /* rounds whose test depends on data */
  MOST_VAIN_PROOFS = 8,      /* such rounds for which the prover gave up */
  MOST_EXITS = 4200,         /* flows that leave by `break` or `return` */
  MOST_STEPS = 1 << 20,      /* rounds of all the loops of a process */
  MOST_REFUSED_STEPS = 1000, /* after a refusal, unrolling only looks for further refusals */
  MOST_THREAD_NODES = 20000, /* a process that is a state machine anyway unrolls less */
  MOST_THREAD_WRITES = 64,
};

typedef struct {
  exit_target target; /* first, so that a test finds its loop */
  node_id going;      /* whether every test so far has passed */
  uint32_t unknown_tests, vain_proofs;
  bool tested; /* in this round */
} open_loop;

void execute_loop_test(lowering *l, ast *test) {
  execution *run = l->run;
  exit_target *target = target_find(l, run->targets, test);
  if (!target)
    return;
  open_loop *loop = (open_loop *)target;
  node_id passes = evaluate_condition(l, ast_child(test, LIST_condp));
  loop->tested = true;
  if (!is_constant(l, passes) && !ast_has(target->block, FLAG_WAITS)) {
    loop->unknown_tests++;
    loop->going = both(l, loop->going, passes);
    if (prove_always(l, invert(l, loop->going)))
      passes = l->zero;
    loop->vain_proofs += prove_gave_up(l);
  }
  target_arrive(l, target, flow_if(l, run->flow, invert(l, passes)));
  run->flow.condition = both(l, run->flow.condition, passes);
}

static void give_up(lowering *l, ast *s) {
  ast_set(s, FLAG_ITERATES, true);
  l->run->retry = true;
}

/* A loop with `<= #d` must be unrolled: at run time, its rounds would overflow the few entries that
 * hold that statement's pending writes. */
static bool posts_write(const ast *a) {
  return a->kind == AST_ASSIGNDLY && ast_child(a, LIST_timingControlp);
}

static void unroll(lowering *l, ast *s, open_loop *loop) {
  execution *run = l->run;
  uint32_t escapes = run->escapes;
  uint32_t nodes = array_count(l->draft->nodes);
  uint32_t writes = array_count(run->writes) + array_count(run->effects);
  bool may_iterate = run->process && !run->is_gathering && run->mode != MODE_COMBINATIONAL &&
                     !ast_any(s, posts_write);
  bool prefers_rounds = may_iterate && run->mode == MODE_THREAD && !ast_contains(s, AST_ASSIGNDLY);
  uint32_t stores = array_count(run->writes) + array_count(l->postings);
  if (ast_has(s, FLAG_LONG) && !run->is_gathering && is_reached(l))
    give_up(l, s);
  while (is_reached(l) && !run->retry) {
    loop->tested = false;
    execute_all(l, s, LIST_stmtsp);
    if (!loop->tested && run->escapes != escapes && is_reached(l)) {
      if (prove_always(l, invert(l, run->flow.condition)))
        flow_take(l);
      loop->vain_proofs += prefers_rounds && prove_gave_up(l);
    }
    if (arrlen(l->refusals) && run->steps > MOST_REFUSED_STEPS)
      flow_take(l);
    bool large = array_count(l->draft->nodes) - nodes > MOST_THREAD_NODES ||
                 array_count(run->writes) + array_count(run->effects) - writes > MOST_THREAD_WRITES;
    bool floods = array_count(run->writes) + array_count(l->postings) - stores >
                  (run->mode == MODE_THREAD ? MOST_THREAD_WRITES : MOST_UNROLLED_WRITES);
    bool endless = loop->unknown_tests > MOST_UNKNOWN_TESTS ||
                   loop->vain_proofs > MOST_VAIN_PROOFS || run->escapes - escapes > MOST_EXITS ||
                   ++run->steps > MOST_STEPS;
    if (is_reached(l) && !run->retry &&
        (endless || (prefers_rounds && large) || (may_iterate && floods)))
      give_up(l, s);
  }
}

/* A loop with a wait, as in `forever begin a; @(e); b; end`, is walked twice. The first walk takes
 * the flows that resume inside the body to its end (b). The second takes them, and the flow that
 * enters the loop, to their next wait (a). A flow that reaches the end again has not waited, and is
 * suspended at the head. */
static void iterate(lowering *l, ast *s) {
  execution *run = l->run;
  bool resuming = run->resuming;
  ast *rest = ast_child(s, LIST_stmtsp);
  if (resuming) {
    /* Each flow takes the test before they meet, so `repeat (3)` is known not to be skipped. */
    ast *test = rest && rest->kind == AST_LOOPTEST && !ast_has(rest, FLAG_WAITS) ? rest : NULL;
    rest = test ? ast_next(test) : rest;
    if (test)
      execute(l, test);
    flow from_above = flow_take(l);
    execute_all(l, s, LIST_stmtsp);
    if (ast_has(s, FLAG_ITERATES))
      thread_resume_at_head(l, s);
    if (test)
      execute(l, test);
    flow_add(l, from_above);
  }
  run->resuming = false;
  for (; rest; rest = ast_next(rest))
    execute(l, rest);
  run->resuming = resuming;
  if (run->retry || !is_reached(l))
    return;
  run->is_trial |= !ast_has(s, FLAG_ITERATES);
  ast_set(s, FLAG_ITERATES, true);
  thread_suspend_at_head(l, s);
}

void refuse_unbounded_loop(lowering *l, const ast *at) {
  lowering_refuse(l, at,
                  "a loop without a static bound or a call that needs the host, in a function that "
                  "is called from here");
}

void execute_loop(lowering *l, ast *s) {
  execution *run = l->run;
  if (ast_has(s, FLAG_PLAYED)) {
    thread_stop(l, s);
    return;
  }
  if (ast_has(s, FLAG_ITERATES) && !(run->thread && !run->is_gathering && ast_has(s, FLAG_WAITS))) {
    refuse_unbounded_loop(l, s);
    return;
  }
  open_loop loop = {.going = l->one};
  target_open(l, &loop.target, s);
  if (run->thread && ast_has(s, FLAG_WAITS))
    iterate(l, s);
  else
    unroll(l, s, &loop);
  if (run->retry)
    arrsetlen(loop.target.arrivals, 0);
  target_close(l, &loop.target);
}
