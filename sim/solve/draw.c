/* Draws in the solver's own netlist, and copies what is needed of that into the caller's. */
#include "sim/solve/draw.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/solve/device/compose.h"
#include "sim/solve/problem.h"

typedef struct {
  constraint_problem problem;
  sketch sketch;
  attempt best;
  node_id *cone; /* of its values and its success */
} drawing;

struct draw_memo {
  struct {
    digest key; /* of the message's text */
    drawing *value;
  } * drawings;
};

static drawing *drawing_create(const char *text) {
  arena scratch = {0};
  const parsed_message *m = parsed_read(&scratch, text, &(taro_error){0});
  assert(m);
  drawing *d = memory_checked(calloc(1, sizeof *d));
  d->problem = problem_create();
  problem_add(&d->problem, m, NULL);
  problem_finish(&d->problem);
  node_id *unknowns = NULL;
  for (uint32_t i = 0; i < m->listed_count; i++)
    arrput(unknowns, d->problem.values[m->listed[i]]);
  d->sketch = sketch_create(&d->problem.terms);
  d->best = compose_draw(&d->sketch, d->problem.rules, unknowns);
  d->cone = attempt_cone(&d->sketch, &d->best);
  /* Tosses then take their bits in the order in which they were made. */
  qsort(d->cone, arrlenu(d->cone), sizeof *d->cone, array_compare_32);
  arrfree(unknowns);
  arena_free(&scratch);
  return d;
}

static void drawing_destroy(drawing *d) {
  arrfree(d->cone);
  sketch_destroy(&d->sketch);
  problem_destroy(&d->problem);
  free(d);
}

draw_memo *draw_memo_create(void) {
  return memory_checked(calloc(1, sizeof(draw_memo)));
}

void draw_memo_destroy(draw_memo *memo) {
  if (!memo)
    return;
  for (ptrdiff_t i = 0; i < hmlen(memo->drawings); i++)
    drawing_destroy(memo->drawings[i].value);
  hmfree(memo->drawings);
  free(memo);
}

/* ---- Copying ---- */

typedef struct {
  node_id word;
  uint32_t used;
} random_word;

/* The first word that has room gives the bits, or else a new one. */
static node_id cut_bits(draw_source *source, random_word **words, uint32_t width) {
  netlist *n = source->logic;
  if (width > 32) {
    uint32_t low_width = 32 * (limb_count(width) / 2);
    node_id low = cut_bits(source, words, low_width);
    return netlist_add_concat(n, cut_bits(source, words, width - low_width), low);
  }
  if (width == 32)
    return source->random(source);
  size_t at = 0;
  while (at < arrlenu(*words) && (*words)[at].used + width > 32)
    at++;
  if (at == arrlenu(*words))
    arrput(*words, ((random_word){.word = source->random(source)}));
  (*words)[at].used += width;
  return netlist_add_slice(n, (*words)[at].word, (*words)[at].used - width, width);
}

/* The widest parts of words go first, which leaves the fewest gaps. */
static void copy_tosses(draw_source *source, const drawing *d, node_id *copies) {
  const netlist *own = d->problem.terms.logic;
  random_word *words = NULL;
  for (uint32_t part = 32; part-- > 0;)
    array_each (id, d->cone)
      if (sketch_is_toss(&d->sketch, *id) && netlist_width(own, *id) % 32 == part)
        copies[*id] = cut_bits(source, &words, netlist_width(own, *id));
  arrfree(words);
}

static node_id copy_node(draw_source *source, const drawing *d, node_id id, const node_id *copies,
                         const node_id *arguments) {
  const term_store *t = &d->problem.terms;
  node x = t->logic->nodes[id];
  if (x.op == OP_CONST)
    return netlist_add_limbs(source->logic, x.width, netlist_constant(t->logic, id));
  if (x.op == OP_INPUT)
    return copies[id] ?: arguments[x.index];
  assert(x.op != OP_STATE);
  for (int i = 0; i < 3; i++)
    x.args[i] = copies[x.args[i]];
  if (x.op == OP_READ) {
    const uint32_t *table = d->sketch.tables[x.index];
    x.index = table ? source->table(source, table, array_count(table)) : t->sources[x.index];
  }
  return netlist_add(source->logic, x);
}

draw_outcome draw_solution(draw_source *source, const clause_list *list, node_id *values) {
  arena scratch = {0};
  node_id *arguments = NULL;
  const char *text = message_write_whole(&scratch, source->logic, list, &arguments);
  digest key = {0};
  digest_add(&key, text);
  drawing *d = source->memo ? hmget(source->memo->drawings, key) : NULL;
  d = d ?: drawing_create(text);
  node_id *copies = arena_new(&scratch, node_id, arrlenu(d->problem.terms.logic->nodes));
  copy_tosses(source, d, copies);
  array_each (id, d->cone)
    copies[*id] = copy_node(source, d, *id, copies, arguments);
  array_each (id, d->best.values)
    values[id - d->best.values] = copies[*id];
  draw_outcome outcome = {copies[d->best.succeeds], d->best.is_exact};
  if (source->memo)
    hmput(source->memo->drawings, key, d);
  else
    drawing_destroy(d);
  arrfree(arguments);
  arena_free(&scratch);
  return outcome;
}
