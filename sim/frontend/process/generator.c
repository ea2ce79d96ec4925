/* Recognises a process that only makes a free-running clock, by playing it for a few rounds. */
#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/process/thread.h"

enum { ROUNDS = 4, MOST_EDGES = 64 };

typedef struct {
  lowering *l;
  variable *clock;
  bool level, start; /* now, and at the end of time zero */
  uint64_t time;
  uint64_t edges[MOST_EDGES];
  uint32_t edge_count;
} player;

static bool take_clock(player *p, const ast *reference) {
  lowering *l = p->l;
  variable *v = variable_named(l, reference);
  if (!v || p->clock)
    return v && v == p->clock;
  if (!v->placeholder || v->width != 1 || v->drivers || v->forces || v->usage.run_time_writers != 1)
    return false;
  p->clock = v;
  p->start = p->level = v->start && v->start->items[0].value == l->one;
  return true;
}

static bool play_assignment(player *p, const ast *s) {
  lowering *l = p->l;
  const ast *source = ast_child(s, LIST_rhsp);
  if (!source || !take_clock(p, ast_child(s, LIST_lhsp)))
    return false;
  bool flips = (source->kind == AST_NOT || source->kind == AST_LOGNOT) &&
               take_clock(p, ast_child(source, LIST_lhsp));
  if (!flips && source->kind != AST_CONST)
    return false;
  bool level = flips ? !p->level : resize(l, constant_value(l, source), 1) == l->one;
  if (level == p->level)
    return true;
  p->level = level;
  if (p->time == 0)
    p->start = level;
  else if (p->edge_count == MOST_EDGES || (p->edge_count && p->edges[p->edge_count - 1] == p->time))
    return false;
  else
    p->edges[p->edge_count++] = p->time;
  return true;
}

static bool play_delay(player *p, ast *delay) {
  lowering *l = p->l;
  if (delay->kind != AST_DELAY || ast_contains(ast_child(delay, LIST_lhsp), AST_EXPRSTMT))
    return false;
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  uint64_t ticks = 0;
  bool constant = netlist_as_u64(l->draft, delay_ticks(l, delay), &ticks);
  execution_end(l);
  p->time += ticks;
  return constant && ticks > 0 && ticks < UINT64_C(1) << 48;
}

static bool play(player *p, ast *first) {
  bool ok = true;
  for (ast *s = first; s && ok; s = ast_next(s)) {
    ast *control = ast_child(s, LIST_timingControlp);
    if (s->kind == AST_DELAY)
      ok = play_delay(p, s) && play(p, ast_child(s, LIST_stmtsp));
    else if (s->kind == AST_ASSIGN)
      ok = (!control || play_delay(p, control)) && play_assignment(p, s);
    else
      ok = s->kind == AST_COMMENT || s->kind == AST_COVERINC;
  }
  return ok;
}

static bool play_rounds(player *p, ast *body) {
  uint32_t before_last = 0;
  for (int round = 0; round < ROUNDS; round++) {
    before_last = p->edge_count;
    if (!play(p, body))
      return false;
  }
  return p->edge_count > before_last && p->edge_count >= 3;
}

/* Plays `initial begin clk = 0; forever #5 clk = ~clk; end`: some statements, and then an endless
 * loop. */
static bool play_to_loop(player *p, ast *first) {
  for (ast *s = first; s; s = ast_next(s)) {
    if (s->kind == AST_LOOP)
      return play_rounds(p, ast_child(s, LIST_stmtsp));
    if (s->kind == AST_DELAY && !ast_next(s))
      return play_delay(p, s) && play_to_loop(p, ast_child(s, LIST_stmtsp));
    ast alone = *s;
    alone.next = NULL;
    if (!play(p, &alone))
      return false;
  }
  return false;
}

/* A generated clock runs no statements, so its coverage points count as hit once it has flipped.
 * Returns whether it met the loop, after which nothing is reached. */
static bool cover_played(lowering *l, const ast *first, node_id flipped) {
  for (const ast *s = first; s; s = ast_next(s)) {
    if (s->kind == AST_COVERINC)
      cover_while(l, s, flipped);
    if (cover_played(l, ast_child(s, LIST_stmtsp), flipped) || s->kind == AST_LOOP)
      return true;
  }
  return false;
}

bool lower_clock_generator(lowering *l, ast *first, bool repeats) {
  player p = {.l = l};
  if (!(repeats ? play_rounds(&p, first) : play_to_loop(&p, first)))
    return false;
  for (uint32_t i = 3; i < p.edge_count; i++)
    if (p.edges[i] - p.edges[i - 1] != p.edges[i - 2] - p.edges[i - 3])
      return false;
  uint64_t away = p.edges[1] - p.edges[0];
  uint64_t back = p.edges[2] - p.edges[1];
  variable *v = p.clock;
  waveform wave = {p.start, p.edges[0], p.start ? back : away, p.start ? away : back};
  arrput(l->draft->inputs, ((input_port){v->name, 1, true, wave, v->at}));
  arrput(l->input_starts, v->declared ? v->declared->items[0].value : l->zero);
  node_id level = netlist_add_leaf(l->draft, OP_INPUT, array_count(l->draft->inputs) - 1);
  variable_drive(l, v, DRIVER_LOGIC, l->one, level);
  cover_played(l, first, p.start ? invert(l, level) : level);
  return true;
}
