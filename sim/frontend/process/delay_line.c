#include "sim/frontend/process/delay_line.h"

#include "sim/frontend/draft/fold.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/execute/assign.h"

enum { MOST_WORDS = 1 << 20 };

/* A word's *distance* is counted from the entry, which is no part of the ring. At first each word
 * is at its own address, so set-up and loaded programs need not know of the ring. */
typedef struct delay_line {
  bool moves_down;  /* the entry is the last word */
  node_id filling;  /* NO_NODE if it is never filled */
  variable *turned; /* how far the ring has turned */
  variable *filled; /* how many words at the far end still count as `filling` */
} delay_line;

typedef enum { WRITES_OTHER, WRITES_WORD, SHIFTS, FILLS } write_kind;

typedef struct {
  write_kind kind;
  ast *statement;
  ast *start;      /* the assignment to the counter before its loop, or NULL */
  const ast *loop; /* its parent, if that is a loop */
  variable *array;
  bool moves_down;
  uint64_t lowest, highest; /* of the addresses that it writes */
  node_id filling;
} array_write;

static uint64_t depth_of(const lowering *l, const variable *v) {
  return l->draft->memories[v->memory].depth;
}

static bool is_impure(const ast *a) {
  return a->kind == AST_EXPRSTMT || a->kind == AST_CCALL || a->kind == AST_CMETHODHARD ||
         a->kind == AST_JUMPGO || a->kind == AST_FINISH || ast_draws(a);
}

/* `for (i = start; test; i = step)`. The last two are logic on the counter's placeholder. */
typedef struct {
  node_id counter, start, test, step;
} counted_loop;

static bool find_counting(lowering *l, const ast *before, const ast *loop, counted_loop *c) {
  const ast *test = ast_child(loop, LIST_stmtsp), *step = test;
  while (step && ast_next(step))
    step = ast_next(step);
  const variable *v =
      before && before->kind == AST_ASSIGN ? variable_named(l, ast_child(before, LIST_lhsp)) : NULL;
  if (!v || !v->placeholder || is_overlaid(v) || !test || test->kind != AST_LOOPTEST ||
      step->kind != AST_ASSIGN || variable_named(l, ast_child(step, LIST_lhsp)) != v ||
      ast_any(loop, is_impure) || ast_any(before, is_impure))
    return false;
  for (const ast *s = ast_next(test); s != step; s = ast_next(s)) {
    use *uses = find_uses(l, s);
    bool disturbs = hmget(uses, v->index) & USE_WRITTEN || s->kind == AST_LOOPTEST;
    hmfree(uses);
    if (disturbs)
      return false;
  }
  *c = (counted_loop){v->placeholder, resize(l, evaluate_child(l, before, LIST_rhsp), v->width),
                      any(l, evaluate_child(l, test, LIST_condp)),
                      resize(l, evaluate_child(l, step, LIST_rhsp), v->width)};
  return is_constant(l, c->start);
}

static bool is_word(const lowering *l, const variable *v, const place *p) {
  return p->memory == v->memory && p->words == 1 && !p->step_count && !p->shift && !p->mask &&
         p->width == l->draft->memories[v->memory].width;
}

/* Goes through the rounds. Each must write the word next to the last. */
static write_kind follow_rounds(lowering *l, counted_loop c, const place *to, const place *from,
                                array_write *w) {
  folder f = {.l = l};
  uint64_t rounds = 0, address = 0, source = 0;
  node_id goes_on = l->one;
  bool fits = true;
  for (node_id i = c.start; fits; fold_forget(&f), rounds++) {
    fold_assume(&f, c.counter, i);
    if ((goes_on = fold_value(&f, c.test)) != l->one)
      break;
    fits = fold_value(&f, to->valid) == l->one &&
           netlist_as_u64(l->draft, fold_value(&f, to->address), &address) &&
           address < depth_of(l, w->array) &&
           (!rounds || address == w->highest + 1 || address + 1 == w->lowest);
    if (fits && from)
      fits = fold_value(&f, from->valid) == l->one &&
             netlist_as_u64(l->draft, fold_value(&f, from->address), &source) &&
             source < depth_of(l, w->array) && (source == address + 1 || source + 1 == address) &&
             (!rounds || w->moves_down == (source > address));
    w->moves_down = source > address;
    w->lowest = rounds && w->lowest < address ? w->lowest : address;
    w->highest = rounds && w->highest > address ? w->highest : address;
    fits = fits && (i = fold_value(&f, c.step));
  }
  fold_forget(&f);
  return !fits || !goes_on || rounds + 1 < depth_of(l, w->array) ? WRITES_OTHER
         : from                                                  ? SHIFTS
                                                                 : FILLS;
}

static write_kind classify(lowering *l, const ast *before, const ast *loop, array_write *w) {
  const variable *v = w->array;
  ast *target = ast_child(w->statement, LIST_lhsp), *source = ast_child(w->statement, LIST_rhsp);
  if (ast_child(w->statement, LIST_timingControlp) || !source || ast_any(target, is_impure))
    return WRITES_OTHER;
  if (assign_filling(l, source) && (target->kind == AST_VARREF || loop))
    w->filling = resize(l, constant_value(l, assign_filling(l, source)), v->width);
  w->highest = depth_of(l, v) - 1;
  if (target->kind == AST_VARREF)
    return w->filling ? FILLS : WRITES_OTHER;
  place to = place_find(l, target);
  if (to.words == 1 && netlist_as_u64(l->draft, to.address, &w->lowest))
    return WRITES_WORD;
  counted_loop c;
  if (!loop || !is_word(l, v, &to) || !find_counting(l, before, loop, &c))
    return WRITES_OTHER;
  if (w->filling)
    return follow_rounds(l, c, &to, NULL, w);
  place from = source->kind == AST_ARRAYSEL ? place_find(l, source) : place_nowhere(l, 1);
  return is_word(l, v, &from) ? follow_rounds(l, c, &to, &from, w) : WRITES_OTHER;
}

static variable *may_be_line(lowering *l, const ast *reference) {
  variable *v = ast_has(reference, FLAG_WRITTEN) ? variable_named(l, reference) : NULL;
  return v && v->memory != NO_INDEX && !v->container && !v->usage.blocking && !v->forces &&
                 v->usage.run_time_writers == 1 && !v->usage.set_in_final &&
                 v->type->element->kind == TYPE_BITS && depth_of(l, v) > 2 &&
                 depth_of(l, v) <= MOST_WORDS
             ? v
             : NULL;
}

/* `loop` is the parent of `a`, if that is a loop, and `before` the statement before the loop. */
static void list_writes(lowering *l, ast *a, ast *before, const ast *loop, array_write **writes) {
  const ast *target = a->kind == AST_ASSIGNDLY ? ast_child(a, LIST_lhsp) : NULL;
  array_write w = {.statement = a, .start = before, .loop = loop};
  w.array = may_be_line(l, target ? ast_root(target) : a);
  if (w.array) {
    w.kind = target ? classify(l, before, loop, &w) : WRITES_OTHER;
    arrput(*writes, w);
    return;
  }
  ast *previous = NULL;
  ast_each_child (child, a) {
    if (child->kind == AST_LOOP && (!previous || previous->list != child->list))
      previous = NULL;
    list_writes(l, child, a->kind == AST_LOOP && child->kind != AST_LOOP ? before : previous,
                a->kind == AST_LOOP ? a : NULL, writes);
    previous = child;
  }
}

static bool fits_line(const lowering *l, const array_write *w, const delay_line *line) {
  uint64_t last = depth_of(l, w->array) - 1;
  if (w->kind == WRITES_WORD)
    return w->lowest == (line->moves_down ? last : 0);
  if (w->kind == SHIFTS)
    return w->moves_down == line->moves_down;
  return w->kind == FILLS && w->filling == line->filling && w->lowest == 0 && w->highest == last;
}

static bool is_inside(const ast *a, const ast *outer) {
  return a == outer || ast_any_child(child, outer, is_inside(a, child));
}

/* Whether no other write in its loop sets the same words. A shift leaves the entry alone. */
static bool may_leave_loop(const array_write *w, const array_write *writes) {
  array_each (other, writes)
    if (w->loop && w->kind != WRITES_WORD && other != w && other->array == w->array &&
        (w->kind == FILLS || other->kind != WRITES_WORD) && is_inside(other->statement, w->loop))
      return false;
  return true;
}

/* The statement moves ahead of its loop, which is left to count. */
static void replace_write(lowering *l, const array_write *w) {
  ast *s = w->statement;
  ast moved = {.kind = w->kind == SHIFTS ? AST_SHIFTLINE : AST_FILLLINE,
               .name = "",
               .next = s->next,
               .list = s->list,
               .file = s->file,
               .line = s->line};
  moved.child = arena_copy(&l->arena, ast_root(ast_child(s, LIST_lhsp)), sizeof(ast));
  moved.child->next = NULL;
  if (ast_child(s, LIST_lhsp)->kind == AST_VARREF) {
    *s = moved;
    return;
  }
  *s = (ast){.kind = AST_COMMENT, .next = s->next, .name = "", .list = s->list};
  moved.next = w->start->next;
  moved.list = w->start->list;
  w->start->next = arena_copy(&l->arena, &moved, sizeof moved);
}

static void try_line(lowering *l, variable *v, const array_write *writes) {
  delay_line line = {0};
  array_each (w, writes) {
    line.moves_down = w->array == v && w->kind == SHIFTS ? w->moves_down : line.moves_down;
    line.filling = w->array == v && w->kind == FILLS ? w->filling : line.filling;
  }
  array_each (w, writes)
    if (w->array == v && !(fits_line(l, w, &line) && may_leave_loop(w, writes)))
      return;
  uint32_t width = width_for(depth_of(l, v));
  line.turned = variable_create(l, "$turned", width, v->declaration);
  line.filled = variable_create(l, "$filled", width, v->declaration);
  v->delay_line = arena_copy(&l->arena, &line, sizeof line);
  l->draft->memories[v->memory].origin = ORIGIN_CONTAINER;
  array_each (w, writes)
    if (w->array == v && w->kind != WRITES_WORD)
      replace_write(l, w);
}

static bool may_shift(lowering *l, const ast *a) {
  const ast *source = a->kind == AST_ASSIGNDLY ? ast_child(a, LIST_rhsp) : NULL;
  const ast *target = source ? ast_child(a, LIST_lhsp) : NULL;
  const variable *v = target ? may_be_line(l, ast_root(target)) : NULL;
  return (v && variable_under(l, source) == v) || ast_any_child(child, a, may_shift(l, child));
}

void delay_line_find_all(lowering *l, ast *process) {
  if (!may_shift(l, process) || ast_contains(process, AST_CCALL))
    return;
  array_write *writes = NULL;
  execution run;
  execution_begin(l, &run, MODE_TRIGGERED);
  run.process = process;
  list_writes(l, process, NULL, NULL, &writes);
  execution_end(l);
  array_each (w, writes)
    if (w->kind == SHIFTS && !w->array->delay_line)
      try_line(l, w->array, writes);
  arrfree(writes);
}

/* From an address to a distance, and back. */
static node_id flip(lowering *l, const variable *v, node_id at) {
  return v->delay_line->moves_down ? apply(l, OP_SUB, number(l, 32, depth_of(l, v) - 1), at) : at;
}

/* `distance` is above 0. */
static node_id address_in_ring(lowering *l, const variable *v, node_id distance, node_id turned) {
  uint64_t size = depth_of(l, v) - 1;
  node_id sum = apply(l, OP_ADD, distance, resize(l, turned, 32));
  return flip(l, v,
              choose(l, netlist_add_below(l->draft, sum, size + 1), sum,
                     apply_number(l, OP_SUB, sum, size)));
}

node_id delay_line_read(lowering *l, const variable *v, node_id address) {
  const delay_line *line = v->delay_line;
  node_id distance = flip(l, v, resize(l, address, 32));
  node_id in_ring = both(l, netlist_add_below(l->draft, address, depth_of(l, v)), any(l, distance));
  node_id moved = address_in_ring(l, v, distance, line->turned->placeholder);
  uint32_t width = max_u32(32, bits(l, address));
  node_id word = netlist_add_read(
      l->draft, v->memory, choose(l, in_ring, resize(l, moved, width), resize(l, address, width)));
  node_id reach = apply(l, OP_ADD, distance, resize(l, line->filled->placeholder, 32));
  node_id is_filled =
      both(l, in_ring, invert(l, netlist_add_below(l->draft, reach, depth_of(l, v))));
  return line->filling ? choose(l, is_filled, line->filling, word) : word;
}

static void defer_value(lowering *l, variable *v, node_id value) {
  const store **s = &l->run->flow.store;
  *s = store_write(l, *s, v, LAYER_NONBLOCKING, 0, value, l->one);
}

static void defer_word(lowering *l, const ast *s, const variable *v, node_id address,
                       node_id word) {
  place p = place_in_memory(l, v->memory, address, l->one);
  if (l->run->mode == MODE_THREAD && !v->write_log)
    posting_add(l, s, &p, word, (postponement){0});
  else
    place_write(l, &p, word, LAYER_NONBLOCKING);
}

void delay_line_execute(lowering *l, const ast *s) {
  const variable *v = variable_named(l, s->child);
  const delay_line *line = v->delay_line;
  node_id entry = flip(l, v, number(l, 32, 0));
  node_id size = number(l, line->turned->width, depth_of(l, v) - 1);
  if (s->kind == AST_FILLLINE) {
    defer_word(l, s, v, entry, line->filling);
    defer_value(l, line->filled, size);
    return;
  }
  node_id turned = line->turned->placeholder, filled = line->filled->placeholder;
  turned = apply_number(l, OP_SUB, choose(l, any(l, turned), turned, size), 1);
  defer_word(l, s, v, address_in_ring(l, v, number(l, 32, 1), turned),
             netlist_add_read(l->draft, v->memory, entry));
  defer_value(l, line->turned, turned);
  defer_value(l, line->filled,
              apply(l, OP_SUB, filled, resize(l, any(l, filled), bits(l, filled))));
}

node_id delay_line_state(lowering *l, const variable *v) {
  return join(l, v->delay_line->turned->placeholder, v->delay_line->filled->placeholder);
}
